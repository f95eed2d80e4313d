"""`plymark review`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.feedback import log
from . import options
from .options import Format, option, switch
from .output import emit_stored


@options.passing_on(options.SETTINGS)
def review(
    game: options.GameName,
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE",
            help="A game a line, CSV, JSON Lines, PGN, SGF, GGF, Kaggle episodes or a match's folder.",
        ),
    ],
    fit: Annotated[bool, switch("--fit", "Find the agent that explains the players' moves best.")] = False,
    players: Annotated[
        list[str] | None, option("NAME", "Whose moves to fit. Repeatable. [default: all]", "--player")
    ] = None,
    first: Annotated[
        str | None, option("black|white", "Which colour moves first, if the game does not say.", "--first")
    ] = None,
    show: Annotated[int, option("N", "How many games to print move by move.", min=0)] = 3,
    out: options.Out = None,
    resume: options.Resume = False,
    format: options.FormatOption = Format.TABLE,
    **settings: Any,
) -> None:
    """Find every mistake in games that were played elsewhere."""
    from ..bench.commands.review.command import review as grade
    from ..reports.review.tables import review_blocks, skipped_sentences

    with options.out_folder(out, f"{game}-review", resume) as folder:
        result = grade(
            game, files, fit=fit, players=players, first=first, out=folder, resume=resume, **settings
        )
    emit_stored(format, result, lambda: review_blocks(result, show))
    if format in (Format.JSON, Format.CSV) and result.manifest.skipped:
        log.warning("\n".join(skipped_sentences(result.manifest.skipped)))
