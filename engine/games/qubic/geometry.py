"""The cube's cells, lines and symmetries.

A cell is `16 * layer + 4 * row + column`, each counted from 0, and a set of cells is a word with those bits.
"""

import functools
import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_POINTS = list(itertools.product(range(4), repeat=3))

MOVES = tuple("".join(str(part + 1) for part in point) for point in _POINTS)
"""The name of each cell."""
CELL = {move: cell for cell, move in enumerate(MOVES)}
FULL = (1 << 64) - 1


def cells(word: int) -> Iterator[int]:
    """Yield the members of a set of cells, lowest first."""
    while word:
        yield (word & -word).bit_length() - 1
        word &= word - 1


def _lines() -> tuple[int, ...]:
    # Along a line each coordinate stays, rises or falls.
    courses = [(at,) * 4 for at in range(4)] + [(0, 1, 2, 3), (3, 2, 1, 0)]
    runs = {frozenset(zip(*course, strict=True)) for course in itertools.product(courses, repeat=3)}
    return tuple(sorted(sum(1 << _POINTS.index(point) for point in run) for run in runs if len(run) == 4))


LINES = _lines()
LINES_THROUGH = tuple(tuple(line for line in LINES if line >> cell & 1) for cell in range(64))


@functools.cache
def symmetries() -> NDArray[np.int64]:
    """Return a row for each map of the cube that takes lines to lines: where each cell goes."""
    # Any renumbering that commutes with reversal keeps the diagonals, if all three axes share it.
    orders = [order for order in itertools.permutations(range(4)) if order[0] + order[3] == 3]
    points = np.array(_POINTS)
    maps = {
        tuple(abs(np.array(flips) - np.array(order)[points[:, axes]]) @ (16, 4, 1))
        for order in orders
        for axes in itertools.permutations(range(3))
        for flips in itertools.product((0, 3), repeat=3)
    }
    return np.array(sorted(maps), np.int64)


@functools.cache
def cell_images() -> NDArray[np.uint64]:
    """Return a row for each cell: its bit under each symmetry."""
    return np.ascontiguousarray(np.uint64(1) << symmetries().T.astype(np.uint64))


def images(word: int) -> NDArray[np.uint64]:
    """Return a set of cells under each symmetry."""
    return cell_images()[list(cells(word))].sum(axis=0, dtype=np.uint64)


def canonical(first: int, second: int) -> tuple[int, int, list[int]]:
    """Return the least image of two sets of cells, and where it takes each cell.

    Cells that the position's own symmetries make alike are all taken to the least of them.
    """
    firsts, seconds = images(first), images(second)
    least = firsts == firsts.min()
    least &= seconds == seconds[least].min()
    return int(firsts[least][0]), int(seconds[least][0]), symmetries()[least].min(axis=0).tolist()
