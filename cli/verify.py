"""`plymark verify`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from ..engine.notation import write_line
from . import options
from .output import emit

if TYPE_CHECKING:
    from ..bench.commands.verify.command import Verification
    from ..reports.tables import Block


def verify(
    game: options.GameName,
    against: Annotated[
        str | None,
        typer.Option("--against", metavar="GAME", help="Other rules that must play the same game."),
    ] = None,
    by_order: Annotated[
        bool, typer.Option("--by-order", help="Pair the two games' moves by their order, not by their names.")
    ] = False,
    games: Annotated[
        int | None, typer.Option("--games", metavar="N", help="Random games to check as well. [default: 200]")
    ] = None,
    seed: options.Seed = None,
    max_positions: options.MaxPositions = None,
    format: options.FormatOption = options.Format.TABLE,
) -> None:
    """Check a game's rules, alone or against others. Exits 1 on a fault."""
    from ..bench.commands.verify import command as verification

    result = verification.verify(
        game,
        against,
        by_order=by_order,
        games=verification.GAMES if games is None else games,
        seed=seed or 0,
        max_positions=max_positions,
    )
    emit(format, data=result.to_dict, rows=lambda: _rows(result), blocks=lambda: _blocks(result))
    if not result.passed:
        raise typer.Exit(1)


def _rows(result: Verification) -> list[list[object]]:
    row = result.to_dict()
    fault = row.pop("fault") or dict.fromkeys(("kind", "problem", "line", "shortest"))
    row |= fault | {"line": write_line(fault["line"] or ())}
    return [list(row), [int(value) if isinstance(value, bool) else value for value in row.values()]]


def _blocks(result: Verification) -> list[Block]:
    from ..reports.tables import Verbatim

    if (fault := result.fault) is None:
        verdict = (
            f"{result.game} plays as {result.against} does" if result.against else f"{result.game} is sound"
        )
        games = f"{result.games:,} random games"
        if result.exhaustive:
            return [f"Passed: {verdict} in all {result.positions:,} reachable positions, and in {games}."]
        return [
            f"Passed: {verdict} in the {result.positions:,} positions nearest the start, and in {games}.",
            "The game is too large to walk through, so this is a sample. --games makes it larger.",
        ]
    subject = f"{result.game} against {result.against}" if result.against else result.game
    if not fault.line:
        return [f"Failed: {subject}, at the start: {fault.problem}"]
    moves = "1 move" if len(fault.line) == 1 else f"{len(fault.line):,} moves"
    return [
        f"Failed: {subject}, after {moves}: {fault.problem}",
        "The shortest line to it:" if result.shortest else "The shortest line found:",
        Verbatim(write_line(fault.line)),
    ]
