"""`plymark run`."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from ..engine.errors import PlymarkError
from . import options
from .options import option
from .output import emit_stored


class Breakdown(StrEnum):
    DISTANCE = "distance"
    KIND = "kind"
    STAGE = "stage"
    SIDE = "side"


def _taking_strays(context: typer.Context, sweep: list[str] | None) -> list[str] | None:
    """Allow extra words after a sweep, so that `run` can say that the shell expanded a glob."""
    context.allow_extra_args = bool(sweep)
    return sweep


@options.passing_on({"batch": options.Batch, "calls": options.CallLimit} | options.COUNTED)
def run(
    context: typer.Context,
    game: options.GameName,
    agents: options.AgentSpecs = None,
    sweep: Annotated[
        list[str] | None,
        option(
            "OPTION=VALUES",
            'Try each value of an option: sims=10,50,250 or "ckpt=nets/*.pt". Repeatable.',
            callback=_taking_strays,
        ),
    ] = None,
    positions: options.PositionsOption = None,
    listed: Annotated[
        list[str] | None, option("TEXT", "Play just this position. Repeatable.", "--position")
    ] = None,
    sample: options.Sample = None,
    play_out: Annotated[
        bool | None,
        typer.Option(
            "--play-out/--no-play-out",
            help="Also play the won and drawn positions to the end, against the best known defence.",
            show_default=False,
        ),
    ] = None,
    rate: Annotated[
        bool | None,
        typer.Option(
            "--rate/--no-rate",
            help="Rate the agents in whole games. It is the default where the oracle reaches only endgames.",
            show_default=False,
        ),
    ] = None,
    out: options.Out = None,
    resume: options.Resume = False,
    by: Annotated[
        list[Breakdown] | None,
        options.choice(Breakdown, "Also show the rates in groups, and ratings by stage. Repeatable."),
    ] = None,
    format: options.FormatOption = options.Format.TABLE,
    **settings: Any,
) -> None:
    """Grade agents' moves against the oracle, and time them."""
    from ..bench.commands.run.command import run as study
    from ..reports.run.tables import run_blocks

    if context.args:
        raise PlymarkError(
            f"{context.args[0]} belongs to no option. If the shell expanded a glob, put the whole sweep in "
            'quotes: --sweep "ckpt=nets/*.pt".'
        )
    if listed and positions:
        raise PlymarkError("Give --position or --positions, not both.")
    with options.out_folder(out, game, resume) as folder:
        result = study(
            game,
            agents or None,
            sweep=sweep,
            positions=listed or positions,
            sample=sample,
            play_out=play_out,
            rate=rate,
            by_stage=Breakdown.STAGE in (by or ()),
            out=folder,
            resume=resume,
            **settings,
        )
    emit_stored(format, result, lambda: run_blocks(result, by))
    if folder:
        from ..reports.run.folder_chart import save_run_chart

        save_run_chart(result, folder)
