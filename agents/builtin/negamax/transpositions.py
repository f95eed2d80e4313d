"""The transposition table: one 64-byte row a position.

    a | b | stamp and best move | decided | four words of bounds

The whole state is the key, so there are no false hits. Rows with another search's stamp are empty.

Bounds hold only at the very depth that they were found at: a deeper score is a different score. A position
can recur at several depths, so a row has room for four. What does carry over is `decided`: a win within n
plies is one at every depth from n on, and so is a loss.

The search counts a win's distance from the root. The table counts it from the row's own position.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....engine.kernels.compiled_rules import EVALUATION_LIMIT
from ....engine.kernels.compiler import inlined
from .limits import WIN

INFINITY = WIN + 1
NO_MOVE = (1 << 24) - 1

_A, _B, _STAMP, _DECIDED, _BOUNDS = range(5)
# A word of bounds is: 8 bits of depth tag, 27 of lower bound, 27 of upper, each bound raised by _BIAS.
_BIAS = 1 << 26
_BOUND_MASK = (1 << 27) - 1


def empty_table(rows: int) -> NDArray[np.int64]:
    """Return a table of `rows` rows, a power of two. Its memory is touched now, and not during a move."""
    words = np.full(8 * rows + 8, -1, np.int64)
    skip = -words.ctypes.data % 64 // 8
    return words[skip : skip + 8 * rows].reshape(rows, 8)


@inlined
def _row(table: Any, a: int, b: int) -> int:
    mixed = (a + (b ^ (b >> 29)) * 0x2545F4914F6CDD1D) * 0x5851F42D4C957F2D
    return ((mixed ^ (mixed >> 32)) * 0x2545F4914F6CDD1D >> 40) & (len(table) - 1)


@inlined
def _nearer(score: int, plies: int) -> int:
    """Return the score of the same win or loss, counted from `plies` nearer to it."""
    if score >= EVALUATION_LIMIT:
        return score + plies
    return score - plies if score <= -EVALUATION_LIMIT else score


@inlined
def _word(depth: int) -> int:
    # Depths at one position mostly differ by an even number.
    return _BOUNDS + ((depth >> 1) & 3)


@inlined
def probe(table: Any, stamp: int, a: int, b: int, depth: int, capped: int, ply: int) -> tuple[int, int, int]:
    """Return a live position's lower and upper bound at this depth, and the move to try first."""
    # Nothing is quicker than a win, or a loss, in one.
    lower, upper, move = 1 - WIN, WIN - 1, NO_MOVE
    row = _row(table, a, b)
    if table[row, _A] == a and table[row, _B] == b and table[row, _STAMP] >> 24 == stamp:
        move = table[row, _STAMP] & NO_MOVE
        word = table[row, _word(depth)]
        if word >> 54 == 2 * depth + capped:
            lower, upper = ((word >> 27) & _BOUND_MASK) - _BIAS, (word & _BOUND_MASK) - _BIAS
        decided = table[row, _DECIDED]
        if decided >= WIN - depth:
            lower = max(lower, decided)
        elif decided <= depth - WIN:
            upper = min(upper, decided)
    return _nearer(lower, -ply), _nearer(upper, -ply), move


@inlined
def store(
    table: Any, stamp: int, a: int, b: int, depth: int, capped: int, ply: int, low: int, high: int, move: int
) -> None:
    lower, upper = _nearer(low, ply), _nearer(high, ply)
    row = _row(table, a, b)
    if table[row, _A] != a or table[row, _B] != b or table[row, _STAMP] >> 24 != stamp:
        table[row, _A], table[row, _B] = a, b
        for column in range(_DECIDED, 8):
            table[row, column] = 0
    table[row, _STAMP] = (stamp << 24) | move
    table[row, _word(depth)] = ((2 * depth + capped) << 54) | ((lower + _BIAS) << 27) | (upper + _BIAS)
    if lower >= EVALUATION_LIMIT:
        table[row, _DECIDED] = max(table[row, _DECIDED], lower)
    elif upper <= -EVALUATION_LIMIT:
        table[row, _DECIDED] = min(table[row, _DECIDED], upper)
