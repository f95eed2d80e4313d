"""`plymark tune`."""

from pathlib import Path
from typing import Annotated, Any

from ..engine.errors import PlymarkError
from . import options
from .options import option
from .output import emit_stored, say


@options.passing_on(options.SETTINGS)
def tune(
    game: options.GameName,
    target: Annotated[
        list[str] | None,
        option("NAME=VALUE", "A preset and its strength, such as easy=0.75 or hard=max. Repeatable."),
    ] = None,
    vary: Annotated[
        list[str] | None,
        option("OPTION=VALUES", "An option to search for a target of max: LOW..HIGH or A,B,C. Repeatable."),
    ] = None,
    levels: Annotated[
        int | None, option("N", "In place of targets: N presets, in even steps up to the strongest.")
    ] = None,
    agents: Annotated[
        list[str] | None,
        option(
            "SPEC",
            "The candidates, such as bot.py:choose:depth=1..6, or the agents to audit. Repeatable.",
            "--agent",
            "-a",
        ),
    ] = None,
    metric: Annotated[
        str | None,
        option(
            "optimal|decisive|score|rating",
            "What strength means: a rate of right moves, the mean score against --versus, or Elo. "
            "[default: optimal, or rating where the oracle reaches only endgames]",
        ),
    ] = None,
    versus: Annotated[
        str | None,
        option("SPEC", "The opponent in whole games. --metric score needs it."),
    ] = None,
    weaken: Annotated[
        str, option("noise|temperature|none", "How an agent is brought down to a target.")
    ] = "noise",
    tolerance: Annotated[
        float | None, option("X", "How far from its target a preset may lie. [default: 0.005, or 70 Elo]")
    ] = None,
    max_p95_ms: Annotated[float | None, option("MS", "Leave out agents whose p95 latency is higher.")] = None,
    max_blunders: Annotated[
        list[str] | None,
        option("[NAME=]SHARE", "A limit on missed wins and blocks, for all presets or one. Repeatable."),
    ] = None,
    save: Annotated[Path | None, option("FILE", "Add the presets to this .toml or .json file.")] = None,
    positions: Annotated[
        str | None,
        option("N|all|FILE", "Positions to search on, with as many again held out. [default: 3000]"),
    ] = None,
    sample: options.Sample = None,
    games: Annotated[
        int | None,
        option("N", "Games a seat for a score [default: 200], or in all for max [default: 2000]."),
    ] = None,
    out: options.Out = None,
    resume: options.Resume = False,
    format: options.FormatOption = options.Format.TABLE,
    **settings: Any,
) -> None:
    """Find the cheapest presets of given strengths, or the strongest settings, or audit today's.

    With no --target and no --levels, it audits the game's presets and the agents of plymark.toml.
    """
    from ..bench.commands.tune.command import tune as find_presets
    from ..reports.tune.tables import out_of_reach, tuning_blocks

    with options.out_folder(out, f"{game}-tune", resume) as folder:
        result = find_presets(
            game,
            target,
            agents=agents or None,
            vary=vary,
            levels=levels,
            metric=metric,
            versus=versus,
            weaken=weaken,
            tolerance=tolerance,
            max_p95_ms=max_p95_ms,
            max_blunders=max_blunders,
            positions=positions,
            sample=sample,
            games=games,
            save=save,
            out=folder,
            resume=resume,
            **settings,
        )
    emit_stored(format, result, lambda: tuning_blocks(result))
    if save and result.specs:
        say(f"Saved {', '.join(result.specs)} in {save}")
    if missed := list(out_of_reach(result)):
        goal = "target, the ceiling" if max_blunders else "target"
        remedy = f"Change the {goal}, or the agents to search (-a, --weaken)."
        raise PlymarkError(" ".join([*missed, remedy]))
