"""The prover's table. A row holds a whole position, so a collision loses work and never makes a proof.

The four words of a row are the mover's cells, the opponent's, the moves still worth a look (once proved, the
move that proves it), and, from the lowest bit: the proof number (24 bits), the disproof number (24), the
goal (2; zero in a free row) and the nodes spent, up to 14 bits.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ...engine.games.qubic.tally import ONE, ZERO, Word, scramble
from ...engine.kernels.compiler import kernel

WIN = 1
HOLD = 2
"""The mover's goal: to win, or not to lose. The opponent's is the other one."""
INFINITE = (1 << 24) - 1
MINE, THEIRS, MOVES, FIGURES = range(4)
_PROBES = 8
_MOST_WORK = (1 << 13) - 1


def new_table(rows: int) -> Any:
    """Return an empty table. `rows` must be a power of two."""
    return np.zeros((rows, 4), np.uint64)


@register_jitable
def figures(table: Any, row: Word) -> tuple[int, int, int, int]:
    """Return the proof number, disproof number, goal and work of a row."""
    packed: Any = np.int64(table[row, FIGURES])
    return packed & INFINITE, packed >> 24 & INFINITE, packed >> 48 & 3, packed >> 50


@register_jitable
def locate(table: Any, mine: Word, theirs: Word, goal: int) -> tuple[Word, bool]:
    """Return the row of a position and True, or else the row that it may take and False."""
    last = np.uint64(len(table) - 1)
    row = scramble(mine, theirs) & last
    cheapest, least = row, _MOST_WORK + 1
    for _ in range(_PROBES):
        _, _, held, work = figures(table, row)
        if held == 0:
            return row, False
        if table[row, MINE] == mine and table[row, THEIRS] == theirs and held == goal:
            return row, True
        if work < least:
            cheapest, least = row, work
        row = row + ONE & last
    return cheapest, False


@register_jitable
def store(
    table: Any, mine: Word, theirs: Word, goal: int, moves: Word, proof: int, disproof: int, work: int
) -> None:
    row, known = locate(table, mine, theirs, goal)
    work = min(work + (figures(table, row)[3] if known else 0), _MOST_WORK)
    table[row, MINE], table[row, THEIRS], table[row, MOVES] = mine, theirs, moves
    table[row, FIGURES] = proof | disproof << 24 | goal << 48 | work << 50


def _copy_rows(table: Any, larger: Any) -> None:
    for old in range(len(table)):
        if table[old, FIGURES] != ZERO:
            row, _ = locate(larger, table[old, MINE], table[old, THEIRS], figures(table, np.uint64(old))[2])
            for column in range(4):
                larger[row, column] = table[old, column]


copy_rows = kernel(_copy_rows, allocates=False)
