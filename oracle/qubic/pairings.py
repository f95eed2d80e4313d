"""Proof that a side can never make a line: a pairing.

Give each of its open lines two empty cells, no cell to two lines. Whenever it takes one cell of a pair, the
defender takes the other. Finding the pairs is a bipartite matching.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ...engine.games.qubic.tally import LINE_CELLS, ONE, ZERO, Lines, Word, covered, lowest, size
from ...engine.kernels.bits import popcount, trailing_zeros

_OWNER, _QUEUE, _FROM = range(3)


def new_scratch() -> Any:
    return np.zeros((3, 64), np.uint64)


@register_jitable
def _claim(line: Word, free: Word, crowded: Word, scratch: Any) -> Word:
    """Give a line one more cell, moving other lines along if need be. Returns the free cell used up, if any.

    A line is known here by its empty cells.
    """
    seen, wanted, head, tail, came = ZERO, line, 0, 0, -1
    while not wanted & free:
        fresh = wanted & ~seen
        seen |= fresh
        while fresh:
            scratch[_QUEUE, tail], scratch[_FROM, tail] = trailing_zeros(fresh), came + 1
            fresh, tail = fresh & fresh - ONE, tail + 1
        if head == tail:
            return ZERO
        wanted, came, head = scratch[_OWNER, scratch[_QUEUE, head]], head, head + 1
    private = wanted & free & ~crowded
    taken = lowest(private if private else wanted & free)
    cell = trailing_zeros(taken)
    while came >= 0:
        given_up = np.int64(scratch[_QUEUE, came])
        scratch[_OWNER, cell] = scratch[_OWNER, given_up]
        cell, came = given_up, np.int64(scratch[_FROM, came]) - 1
    scratch[_OWNER, cell] = line
    return taken


@register_jitable
def can_pair(lines: Lines, empty: Word, scratch: Any) -> bool:
    """Return whether the lines, each with two or more empty cells, have a pairing."""
    if 2 * size(lines) > popcount(empty):
        return False
    free, crowded = covered(lines, empty)
    if 2 * size(lines) > popcount(free):
        return False
    for half in range(2):
        rest = lines[half]
        while rest:
            line = LINE_CELLS[64 * half + trailing_zeros(rest)] & empty
            rest &= rest - ONE
            for _ in range(2):
                taken = _claim(line, free, crowded, scratch)
                if not taken:
                    return False
                free ^= taken
    return True
