"""A value and its distance as one number, for the side to move.

A win in n plies scores WIN - n, a loss in n plies the negative of that, and a draw 0. So a lower bound of
WIN - 5 says "wins within five plies", and bounds that meet give the exact distance.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ..protocol import Value, Verdict

WIN = 10**9


class Bounds(NamedTuple):
    """What is proved of a score. With nothing proved, a live position at best wins with its next move."""

    lower: int = 1 - WIN
    upper: int = WIN - 1

    @property
    def value(self) -> Value:
        if self.lower > 0:
            return Value.WIN
        if self.upper < 0:
            return Value.LOSS
        return Value.DRAW if self.lower == self.upper else Value.UNKNOWN

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.value, WIN - abs(self.lower) if self.lower == self.upper != 0 else None)

    def decides(self, need: int) -> bool:
        """Return whether the bounds tell if the score is at least `need`."""
        return self.lower >= need or self.upper < need


def best_of(moves: Iterable[Bounds]) -> Bounds:
    """Return the bounds of a position, from those of its moves."""
    lowers, uppers = zip(*moves, strict=True)
    return Bounds(max(lowers), max(uppers))
