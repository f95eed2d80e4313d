"""The standard suite: the kinds of position that results are broken down by, and the rows of its file.

A row's `moves` has a letter for each empty cell, in order: `w`, `d` or `l` for a win, a draw or a loss, or a
digit for the plies of a win (odd) or a loss (even) whose distance is known. `nodes` is what the proof took.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...engine.games.qubic.geometry import MOVES
from ..protocol import Solution, Value, Verdict
from ..suite_file import Row, SuiteFile

CHAINS = {
    "chain 3-5": range(3, 6),
    "chain 7-11": range(7, 12),
    "chain 13-19": range(13, 20),
    "chain 21+": range(21, 65),
}
"""The kinds of won position, by the plies of the shortest chain."""
QUIET_WIN = "quiet win"
DEFENCE = "defence"
FORCED_BLOCK = "forced block"
LOSS = "loss"
STUDIED = (*CHAINS, QUIET_WIN, DEFENCE)
"""The kinds in the standard suite. The others are trivial, or leave no room for a mistake."""
_VERDICTS = {
    **{value[0]: Verdict(value) for value in (Value.WIN, Value.DRAW, Value.LOSS)},
    **{str(plies): Verdict(Value.WIN if plies % 2 else Value.LOSS, plies) for plies in range(1, 10)},
}
_LETTERS = {verdict: letter for letter, verdict in _VERDICTS.items()}


def chain_kind(plies: int) -> str:
    return next((kind for kind, lengths in CHAINS.items() if plies in lengths), "win in one")


def kind_of(value: Value, chain_plies: int, must_block: bool, decisive: bool) -> str:
    if chain_plies == 1:
        return chain_kind(1)
    if value == Value.LOSS:
        return LOSS
    if must_block:
        return FORCED_BLOCK
    if chain_plies:
        return chain_kind(chain_plies)
    if value == Value.DRAW:
        return DEFENCE if decisive else "draw"
    return QUIET_WIN if value == Value.WIN else ""


def best_verdict(value: Value, moves: Iterable[Verdict]) -> Verdict:
    """Return a position's verdict from those of its moves.

    All short distances are known, so the least known win is exact; a loss needs the distance of every move.
    """
    lengths = [verdict.plies for verdict in moves if verdict.value == value]
    known = [plies for plies in lengths if plies is not None]
    if value == Value.WIN:
        return Verdict(value, min(known, default=None))
    return Verdict(value, max(known) if known and len(known) == len(lengths) else None)


def suite_row(solution: Solution, nodes: int) -> Row:
    letters = "".join(_LETTERS[verdict] for verdict in solution.moves.values())
    return {"position": solution.position, "kind": solution.kind, "moves": letters, "nodes": nodes}


def _solution(row: Row) -> Solution:
    legal = [move for move, mark in zip(MOVES, row["position"].replace("/", ""), strict=True) if mark == "."]
    moves = {move: _VERDICTS[letter] for move, letter in zip(legal, row["moves"], strict=True)}
    values = {verdict.value for verdict in moves.values()}
    value = next(value for value in Value if value in values)
    return Solution(row["position"], *best_verdict(value, moves.values()), moves, row["kind"])


SUITE = SuiteFile(
    Path(__file__).with_name("suite.csv"), ("position", "kind", "moves", "nodes"), _solution, STUDIED
)
BALANCED = replace(SUITE, path=Path(__file__).with_name("balanced.csv"), kinds=(*STUDIED, FORCED_BLOCK, LOSS))
