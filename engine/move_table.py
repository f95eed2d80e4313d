"""Every position of a small game, and where each move leads, as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels.compiled_rules import LIVE, CompiledRules
from .position import Position


@dataclass(frozen=True, eq=False, kw_only=True)
class MoveArrays:
    """Positions are numbered without their clock.

    The moves of position `i` are the edges `first[i]` up to `first[i + 1]`, in the order of its `moves()`.
    """

    first: NDArray[np.int32]
    successor: NDArray[np.int32]
    """For each edge, the position that it leads to."""
    player: NDArray[np.int8]
    outcome: NDArray[np.int8]
    """+1, 0 or -1 for `player`, or LIVE. The move cap plays no part in it."""
    evaluation: NDArray[np.int32]


@dataclass(frozen=True, eq=False, kw_only=True)
class MoveTable(MoveArrays):
    start: int
    index: Callable[[Any], int]
    """Returns the number of a position."""
    position: Callable[[int], Position]
    """Returns the position with a given number."""
    unscale: Callable[[int], float] = float
    """Turns an entry of `evaluation` back into the game's own units."""

    def __len__(self) -> int:
        return len(self.outcome)

    def edges(self, positions: NDArray[np.integer]) -> NDArray[np.int64]:
        """Return the edges of all these positions, in order."""
        counts = self.first[positions + 1] - self.first[positions]
        before = np.cumsum(counts, dtype=np.int64) - counts
        return np.repeat(self.first[positions] - before, counts) + np.arange(counts.sum())

    def successors(self, index: int) -> Sequence[int]:
        return self.successor[self.first[index] : self.first[index + 1]].tolist()

    @cached_property
    def ply(self) -> NDArray[np.int32]:
        """Return the fewest plies from the start to each position, or -1 if play cannot reach it."""
        ply = np.full(len(self), -1, np.int32)
        frontier, depth = np.array([self.start]), 0
        while len(frontier):
            ply[frontier] = depth
            reached = self.successor[self.edges(frontier)]
            fresh = np.sort(reached[ply[reached] < 0])  # Several times quicker than np.unique.
            frontier, depth = fresh[np.diff(fresh, prepend=-1) > 0], depth + 1
        return ply

    @cached_property
    def reachable_live(self) -> NDArray[np.intp]:
        """Return the unfinished positions that play can reach. A study samples from these."""
        return np.flatnonzero((self.ply >= 0) & (self.outcome == LIVE))

    @cached_property
    def compiled(self) -> CompiledRules:
        from .kernels.table_rules import table_rules  # It loads Numba.

        arrays = self.first, self.successor, self.player, self.outcome, self.evaluation
        return table_rules(arrays, self.index, self.unscale)
