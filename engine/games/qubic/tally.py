"""This module counts marks on all 76 lines at once, for compiled code.

A set of lines is a pair of words: lines 0-63, then 64-75. A side's tally is two such sets, the low and the
high bit of its count on each line; in a live position no count passes 3. So adding a mark is a two-bit
addition, done on every line through the cell in four instructions.

Words are unsigned throughout: Numba turns a mix of signed and unsigned into a float.
"""

from typing import Any, TypeAlias

import numpy as np
from numba.extending import register_jitable

from ...kernels.bits import popcount, trailing_zeros
from .geometry import FULL, LINES
from .position import LINE_SCORES

Word: TypeAlias = Any
Lines: TypeAlias = tuple[Word, Word]
Tally: TypeAlias = tuple[Word, Word, Word, Word]

ZERO: Word = np.uint64(0)
ONE: Word = np.uint64(1)
LINE_CELLS = np.array(LINES, np.uint64)

_LAST_LINES = np.uint64((1 << len(LINES) - 64) - 1)
_SETS = [sum(1 << number for number, line in enumerate(LINES) if line >> cell & 1) for cell in range(64)]
_THROUGH = np.array([(lines & FULL, lines >> 64) for lines in _SETS], np.uint64)
_MIX_MINE = np.uint64(0x9E3779B97F4A7C15)
_MIX_THEIRS = np.uint64(0xC2B2AE3D27D4EB4F)
_HALF = np.uint64(32)
_, _ONE_MARK, _TWO_MARKS, _THREE_MARKS, _ = LINE_SCORES


@register_jitable
def lowest(word: Word) -> Word:
    """Return the lowest member of a set, as a set."""
    return word & ~(word - ONE)


@register_jitable
def scramble(mine: Word, theirs: Word) -> Word:
    """Return where to look for a position in a table. The table itself holds the whole position."""
    mixed = (mine ^ mine >> _HALF) * _MIX_MINE + theirs
    return (mixed ^ mixed >> _HALF) * _MIX_THEIRS >> _HALF


@register_jitable
def through(cell: Word) -> Lines:
    """Return the lines through a set of one cell."""
    at = trailing_zeros(cell)
    return _THROUGH[at, 0], _THROUGH[at, 1]


@register_jitable
def with_mark(tally: Tally, cell: Word) -> Tally:
    first, last = through(cell)
    return tally[0] ^ first, tally[1] ^ last, tally[2] ^ tally[0] & first, tally[3] ^ tally[1] & last


@register_jitable
def without_mark(tally: Tally, cell: Word) -> Tally:
    first, last = through(cell)
    return tally[0] ^ first, tally[1] ^ last, tally[2] ^ ~tally[0] & first, tally[3] ^ ~tally[1] & last


@register_jitable
def tally_of(marks: Word) -> Tally:
    tally = ZERO, ZERO, ZERO, ZERO
    while marks:
        tally = with_mark(tally, marks)
        marks &= marks - ONE
    return tally


@register_jitable
def untouched(tally: Tally) -> Lines:
    """Return the lines with none of a side's marks: those on which the other side can still win."""
    return ~(tally[0] | tally[2]), ~(tally[1] | tally[3]) & _LAST_LINES


@register_jitable
def ones(own: Tally, enemy: Tally) -> Lines:
    """Return the lines with one of a side's marks and none of the enemy's. Likewise `twos` and `threes`."""
    return own[0] & ~(own[2] | enemy[0] | enemy[2]), own[1] & ~(own[3] | enemy[1] | enemy[3])


@register_jitable
def twos(own: Tally, enemy: Tally) -> Lines:
    return own[2] & ~(own[0] | enemy[0] | enemy[2]), own[3] & ~(own[1] | enemy[1] | enemy[3])


@register_jitable
def threes(own: Tally, enemy: Tally) -> Lines:
    return own[0] & own[2] & ~(enemy[0] | enemy[2]), own[1] & own[3] & ~(enemy[1] | enemy[3])


@register_jitable
def blank(own: Tally, enemy: Tally) -> Lines:
    return both(untouched(own), untouched(enemy))


@register_jitable
def both(some: Lines, others: Lines) -> Lines:
    return some[0] & others[0], some[1] & others[1]


@register_jitable
def size(lines: Lines) -> int:
    return popcount(lines[0]) + popcount(lines[1])


@register_jitable
def covered(lines: Lines, empty: Word) -> tuple[Word, Word]:
    """Return the empty cells that lie on one or more of the lines, and those that lie on two or more."""
    once = twice = ZERO
    first, last = lines
    while first:
        line = LINE_CELLS[trailing_zeros(first)]
        once, twice, first = once | line, twice | once & line, first & first - ONE
    while last:
        line = LINE_CELLS[64 + trailing_zeros(last)]
        once, twice, last = once | line, twice | once & line, last & last - ONE
    return once & empty, twice & empty


@register_jitable
def winning_cells(own: Tally, enemy: Tally, empty: Word) -> Word:
    """Return where a side would make four."""
    return covered(threes(own, enemy), empty)[0]


@register_jitable
def open_lines(own: Tally, enemy: Tally) -> int:
    """Return the evaluation, for the side whose tally is `own`."""
    return (
        _ONE_MARK * (size(ones(own, enemy)) - size(ones(enemy, own)))
        + _TWO_MARKS * (size(twos(own, enemy)) - size(twos(enemy, own)))
        + _THREE_MARKS * (size(threes(own, enemy)) - size(threes(enemy, own)))
    )


@register_jitable
def gain(own: Tally, enemy: Tally, cell: Word) -> int:
    """Return what a move that does not win adds to the evaluation."""
    lines = through(cell)
    return (
        _ONE_MARK * (size(both(lines, blank(own, enemy))) + size(both(lines, ones(enemy, own))))
        + (_TWO_MARKS - _ONE_MARK) * size(both(lines, ones(own, enemy)))
        + (_THREE_MARKS - _TWO_MARKS) * size(both(lines, twos(own, enemy)))
        + _TWO_MARKS * size(both(lines, twos(enemy, own)))
        + _THREE_MARKS * size(both(lines, threes(enemy, own)))
    )
