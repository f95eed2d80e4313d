"""`plymark report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..engine.errors import PlymarkError
from . import options
from .output import write


class Image(StrEnum):
    PNG = "png"
    SVG = "svg"
    PDF = "pdf"


class Theme(StrEnum):
    LIGHT = "light"
    DARK = "dark"


def report(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR", help="The folders of stored results; earlier runs first."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where to write. [default: DIR if one is given, else a new folder in runs/]"
        ),
    ] = None,
    images: Annotated[
        list[Image] | None,
        options.choice(Image, "The charts' format. Repeatable. [default: png]", "--image"),
    ] = None,
    themes: Annotated[
        list[Theme] | None,
        options.choice(Theme, "The charts' colours. Repeatable. [default: light]", "--theme"),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A heading for the report.")] = None,
) -> None:
    """Make charts, tables and one HTML page from stored results."""
    from ..reports.report_files import report as write_report

    with options.out_folder(out or (folders[0] if len(folders) == 1 else None), "report") as folder:
        if folder is None:
            raise PlymarkError("There is nowhere to write the report. Give --out.")
        page = write_report(
            folders, folder, images=images or [Image.PNG], themes=themes or [Theme.LIGHT], title=title
        )
    write(f"{page}\n")
