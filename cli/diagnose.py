"""`plymark diagnose`."""

from typing import Annotated, Any

import typer

from . import options
from .check import FAULT_FOUND
from .options import option
from .output import emit, say


@options.passing_on(options.COUNTED)
def diagnose(
    game: options.GameName,
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="SPEC", help="The bots, such as bot.py:choose:depth=4."),
    ] = None,
    more_agents: Annotated[list[str] | None, option("SPEC", "", "--agent", "-a", hidden=True)] = None,
    against: Annotated[str | None, option("SPEC", "Another version, which should answer alike.")] = None,
    listed: Annotated[
        list[str] | None,
        option(
            "TEXT", "Ask about just this position, and play it out if it is won. Repeatable.", "--position"
        ),
    ] = None,
    calls: Annotated[int | None, option("N", "The most calls of each bot. [default: 5000]")] = None,
    noisy: Annotated[
        bool, typer.Option("--noisy", help="The bot is meant to play some moves at random.")
    ] = False,
    out: options.Out = None,
    resume: options.Resume = False,
    format: options.FormatOption = options.Format.TABLE,
    **settings: Any,
) -> None:
    """Find what is wrong with a bot. Exits 1 on a bug."""
    from ..bench.commands.diagnose.command import diagnose as examine
    from ..reports.diagnose.tables import diagnosis_blocks, diagnosis_dict, diagnosis_rows

    with options.out_folder(out, f"{game}-diagnosis", resume) as folder:
        result = examine(
            game,
            [*(agents or ()), *(more_agents or ())] or None,
            against=against,
            positions=listed,
            calls=calls,
            noisy=noisy,
            out=folder,
            resume=resume,
            **settings,
        )
    emit(
        format,
        data=lambda: diagnosis_dict(result),
        rows=lambda: diagnosis_rows(result),
        blocks=lambda: diagnosis_blocks(result),
    )
    if folder:
        say(f"Stored in {folder}")
    if not result.passed:
        raise typer.Exit(FAULT_FOUND)
