"""The result of exploring a game, as plain arrays that hold no position objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import PlymarkError
from ..kernels.compiled_rules import EVALUATION_LIMIT
from ..move_table import MoveArrays
from ..position import Position

_MAX_EVALUATION = 1e300
_MAX_KEPT_POSITIONS = 50_000
# Of each line played, keep its last positions, whose other children come next, and a few on the way.
_KEPT_LAST_PLIES = 8
_KEPT_EVERY_PLIES = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph(MoveArrays):
    """Positions are numbered breadth first, from 0 for the start."""

    levels: NDArray[np.float64]
    """What `evaluation` stands for: see `ranked`."""
    parent: NDArray[np.int32]
    """The position from which each was first reached."""
    fingerprints: NDArray[np.int64]
    """Two words for each position."""
    texts: NDArray[np.int64]
    """Two words for each position's text, in a capped game with no `parse`. Otherwise it is empty."""
    move_sums: NDArray[np.uint32]
    """A checksum of each position's moves, in order: see `Rules.move_sum`."""
    cut_short: bool
    """Whether some position is first reached just as the move cap ends the game."""
    prints_vary: bool = False
    """Whether equal positions were seen to print differently."""


def ranked(values: Sequence[Any]) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Return evaluations as small integers in the same order, even once negated, and the size of each rank.

    Whole numbers that are small already stay as they are, with no sizes.
    """
    distinct = set(values)
    if all(abs(value) < EVALUATION_LIMIT and value == int(value) for value in distinct):
        return np.array(values, np.int32), np.empty(0)
    sizes = sorted({0, *map(abs, distinct)})
    if len(sizes) > EVALUATION_LIMIT:
        raise PlymarkError(f"evaluate() gives more than {EVALUATION_LIMIT:,} different values. Round them.")
    ranks = {size: rank for rank, size in enumerate(sizes)}
    codes = (ranks[value] if value >= 0 else -ranks[-value] for value in values)
    return np.fromiter(codes, np.int32, len(values)), np.array([finite(size) for size in sizes])


def finite(evaluation: Any) -> float:
    """Return an evaluation as a float that is small enough to add and subtract."""
    value = evaluation if isinstance(evaluation, int) else float(evaluation)
    return float(max(-_MAX_EVALUATION, min(value, _MAX_EVALUATION)))


def words(digests: bytes | bytearray) -> NDArray[np.int64]:
    return np.frombuffer(digests, "<i8").reshape(-1, 2)


class Replayer:
    """Makes a numbered position again, by playing the line that first reached it.

    The three arrays are a Graph's, and may still be growing.
    """

    def __init__(self, start: Position, parent: Any, first: Any, successor: Any) -> None:
        self._start = start
        self._parent, self._first, self._successor = parent, first, successor
        self._kept = {0: start}

    def position(self, index: int) -> Position:
        if len(self._kept) > _MAX_KEPT_POSITIONS:
            # The newer half holds the parents of what comes next.
            self._kept = {0: self._start} | dict(list(self._kept.items())[_MAX_KEPT_POSITIONS // 2 :])
        kept, path = self._kept, []
        while index not in kept:
            path.append(index)
            index = int(self._parent[index])
        position = kept[index]
        for left, (step, _, reached) in zip(range(len(path), 0, -1), self._play(position, path), strict=True):
            position = reached
            if left <= _KEPT_LAST_PLIES or left % _KEPT_EVERY_PLIES == 0:
                kept[step] = position
        return position

    def line(self, index: int) -> tuple[str, ...]:
        path = []
        while index:
            path.append(index)
            index = int(self._parent[index])
        return tuple(move for _, move, _ in self._play(self._start, path))

    def _play(self, position: Position, path: list[int]) -> Iterator[tuple[int, str, Position]]:
        for step in reversed(path):
            at = begin = self._first[self._parent[step]]
            while self._successor[at] != step:
                at += 1
            move = position.moves()[int(at - begin)]
            position = position.play(move)
            yield step, move, position
