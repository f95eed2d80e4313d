"""`plymark check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..bench.commands.check.limits import LIMITS
from ..engine.errors import PlymarkError
from ..engine.private_paths import without_private_folders
from . import options
from .options import option, switch
from .output import emit

FAULT_FOUND = 1

_LIMITS = {
    name: Annotated[
        (str if not kind.numbers else int if kind.numbers.whole else float) | None,
        option(kind.metavar, kind.help),
    ]
    for name, kind in LIMITS.items()
}
_GATE = {
    "margin": Annotated[float | None, option("SHARE", "The drop that a pass rules out. [default: 0.01]")],
    "strict": Annotated[bool | None, switch("--strict/--no-strict", "Fail on an inconclusive verdict too.")],
    "versus": Annotated[str | None, option("SPEC", "The opponent for --min-score and --sprt.")],
    "games": Annotated[
        int | None, option("N", "Games in each seat. [default: 200, or up to 5000 with --sprt]")
    ],
    "calls": Annotated[int | None, option("N", "The most calls of a bot for --unbeatable. [default: 20000]")],
    "reference": Annotated[str | None, option("SPEC", "The agent timed in turn for --max-time-ratio.")],
    "positions": options.PositionsOption,
    "sample": options.Sample,
    "probes": Annotated[int | None, option("N", "The most probes in a new baseline. [default: 600]")],
    "baseline_games": Annotated[
        int | None, option("N", "Whole games in each seat in a new baseline. [default: 100]")
    ],
    "opponent": Annotated[str | None, option("SPEC", "The built-in agent that those games are against.")],
}


@options.passing_on(_LIMITS | _GATE | options.COUNTED)
def check(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="The game. [default: every game in plymark.toml]")
    ] = None,
    agents: options.AgentSpecs = None,
    baseline: Annotated[
        Path | None, option("PATH", "A baseline file or a run folder. [default: baselines/GAME.json]")
    ] = None,
    no_baseline: Annotated[bool, switch("--no-baseline", "Check only the floors and limits.")] = False,
    update: Annotated[bool, switch("--update", "Record today's agents as the baseline.")] = False,
    partial: Annotated[
        bool, switch("--partial", "Leave out those of the baseline's agents that are not given.")
    ] = False,
    junit: Annotated[Path | None, option("FILE", "Also write the result as JUnit XML.")] = None,
    summary: Annotated[Path | None, option("FILE", "Also add the report to this file, as Markdown.")] = None,
    out: Annotated[Path | None, option("DIR", "Store the agents' answers, so that it can resume.")] = None,
    resume: options.Resume = False,
    format: options.FormatOption = options.Format.TABLE,
    **settings: Any,
) -> None:
    """Exit 1 if an agent has become weaker, or breaks a limit."""
    from ..bench.commands.check.command import check as gate
    from ..reports.check.junit import error_to_junit, to_junit
    from ..reports.check.tables import check_blocks, check_rows
    from ..reports.tables import to_markdown

    if baseline and no_baseline:
        raise PlymarkError("Give --baseline or --no-baseline, not both.")
    _refuse_overwriting([junit, summary], [baseline, settings["config"]])
    # Written first, so that a bad path is found at once, and a killed job leaves no earlier pass behind.
    _write(junit, "w", error_to_junit("The check did not finish."))
    _write(summary, "a", "")
    try:
        settings |= {"baseline": False if no_baseline else baseline, "partial": partial or None}
        result = gate(game, agents or None, update=update, out=out, resume=resume, **settings)
    except PlymarkError as error:
        cause = without_private_folders(str(error), str(Path.cwd()))
        _write(junit, "w", error_to_junit(cause))
        _write(summary, "a", to_markdown([f"The check could not be made. {cause}"]) + "\n")
        raise
    blocks = check_blocks(result)
    _write(junit, "w", to_junit(result))
    _write(summary, "a", to_markdown(blocks) + "\n")
    emit(format, data=result.to_dict, rows=lambda: check_rows(result), blocks=lambda: blocks)
    if not result.passed:
        raise typer.Exit(FAULT_FOUND)


def _refuse_overwriting(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    paths = [path.resolve() for path in (*outputs, *inputs) if path]
    for output in filter(None, outputs):
        if paths.count(output.resolve()) > 1:
            raise PlymarkError(
                f"{output} is named twice. --junit and --summary each need a file of their own."
            )


def _write(path: Path | None, mode: str, text: str) -> None:
    if path is None:
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode, encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise PlymarkError(f"Cannot write {path}: {error.strerror}.") from None
