"""A score holds value and distance in one small number, which is the same whatever line led there.

0 is a draw. A win is 22 less the number of discs that the winner has played when the game ends, so a
quicker win scores more; a loss is the negative of that. This is the scale of Pascal Pons's test sets.
"""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from numba.extending import register_jitable

from ...engine.games.connect_four.bitboard import BOARD, CELLS, has_four, playable, threats
from ...engine.games.connect_four.position import MOVES, ConnectFour
from ..protocol import BY_OUTCOME, Solution, Value, Verdict
from ..suite_file import Row, SuiteFile

UNBOUNDED = 31
"""This is larger than any score."""


@register_jitable
def win_with(disc: int) -> int:
    """Return the winner's score if the game ends with disc number `disc`, or 0 past the last disc."""
    return (CELLS + 2 - disc) >> 1


def sign(score: int) -> int:
    return (score > 0) - (score < 0)


@dataclass(slots=True)
class Bounds:
    """What is proved so far about the score of a position, for its side to move."""

    mine: int
    filled: int
    low: int
    high: int

    @classmethod
    def of(cls, mine: int, filled: int) -> Self:
        """Return the bounds that need no search. They are exact in a finished game, and for a win in one."""
        discs = filled.bit_count()
        if has_four(mine ^ filled):
            low = high = -win_with(discs)
        elif filled == BOARD:
            low = high = 0
        elif threats(mine, filled) & playable(filled):
            low = high = win_with(discs + 1)
        else:
            low, high = -win_with(discs + 2), win_with(discs + 3)
        return cls(mine, filled, low, high)

    @property
    def discs(self) -> int:
        return self.filled.bit_count()

    @property
    def exact(self) -> bool:
        return self.low == self.high

    @property
    def has_value(self) -> bool:
        """Return whether win, draw or loss is settled."""
        return sign(self.low) == sign(self.high)


def verdict_between(low: int, high: int, discs: int) -> Verdict:
    """Return what bounds on a score say, for the side to move with `discs` on the board."""
    if sign(low) != sign(high):
        return Verdict(Value.UNKNOWN)
    if low != high or low == 0:
        return Verdict(BY_OUTCOME[sign(low)])
    # Two neighbouring discs share a score, and one of them is the winner's.
    plies = CELLS + 2 - 2 * abs(low) - discs
    return Verdict(BY_OUTCOME[sign(low)], plies - (plies + (low > 0)) % 2)


def solution_from(text: str, root: Bounds, after: Mapping[str, Bounds]) -> Solution:
    """Build a solution from the bounds on a position, and on the position after each move."""
    moves = {move: verdict_between(-child.high, -child.low, root.discs) for move, child in after.items()}
    return Solution(text, *verdict_between(root.low, root.high, root.discs), moves)


def _solution(row: Row) -> Solution:
    position = ConnectFour.parse(row["position"])
    scores = {move: int(row[move]) for move in position.moves()}
    discs, best = len(position.played), max(scores.values())
    moves = {move: _exactly(score, discs) for move, score in scores.items()}
    return Solution(str(position), *_exactly(best, discs), moves)


@functools.cache
def _exactly(score: int, discs: int) -> Verdict:
    return verdict_between(score, score, discs)


SUITE = SuiteFile(Path(__file__).with_name("suite.csv"), ("position", *MOVES), _solution)
"""A row has the score of a move in each column."""
BALANCED = replace(SUITE, path=Path(__file__).with_name("balanced.csv"))
