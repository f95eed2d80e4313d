"""Connect Four for the compiled negamax. The state is `mine` and `filled`; a move is a column from 0."""

import numpy as np
from numba.extending import register_jitable

from ...kernels.bits import popcount
from ...kernels.compiled_rules import LIVE, CompiledRules
from . import bitboard
from .bitboard import BOARD, COLUMNS, STEPS, column_cells, has_four, open_lines, playable, safe_moves, threats
from .position import LINE_SCORES, ConnectFour

bitboard.register_with_numba()

CENTRE_FIRST = np.array([3, 2, 4, 1, 5, 0, 6])
_SORTING_DEPTH = 3
"""With fewer plies to go, sorting the moves costs more than it saves."""
_COLUMN_BITS = 3


@register_jitable
def _worth_searching(mine: int, filled: int, depth: int) -> int:
    moves = playable(filled)
    deciding = moves & threats(mine, filled)
    if not deciding and depth > 1:
        safe = safe_moves(filled, threats(mine ^ filled, filled))
        if safe:
            return safe
        deciding = moves
    # All wins in one score alike, and so do all losses in two.
    return deciding & -deciding if deciding else moves


@register_jitable
def candidates(order: np.ndarray, mine: int, filled: int, depth: int, out: np.ndarray, at: int) -> int:
    moves = _worth_searching(mine, filled, depth)
    end = at
    for index in range(COLUMNS):
        cell = moves & column_cells(order[index])
        if not cell:
            continue
        # An insertion sort by threats made, with the count held above the column for now.
        made = popcount(threats(mine | cell, filled | cell)) if depth >= _SORTING_DEPTH else 0
        place = end
        while place > at and out[place - 1] >> _COLUMN_BITS < made:
            out[place] = out[place - 1]
            place -= 1
        out[place] = made << _COLUMN_BITS | order[index]
        end += 1
    for place in range(at, end):
        out[place] &= (1 << _COLUMN_BITS) - 1
    return end - at


@register_jitable
def play(order: np.ndarray, mine: int, filled: int, move: int) -> tuple[int, int, bool]:
    return mine ^ filled, filled | playable(filled) & column_cells(move), False


@register_jitable
def outcome(order: np.ndarray, mine: int, filled: int) -> int:
    if has_four(mine ^ filled):
        return -1
    return 0 if filled == BOARD else LIVE


@register_jitable
def _line_total(discs: int, enemy: int) -> int:
    total = 0
    for step in STEPS:
        one, two, three = open_lines(discs, enemy, step)
        total += LINE_SCORES[0] * popcount(one) + LINE_SCORES[1] * popcount(two)
        total += LINE_SCORES[2] * popcount(three)
    return total


@register_jitable
def evaluate(order: np.ndarray, mine: int, filled: int) -> int:
    return _line_total(mine, mine ^ filled) - _line_total(mine ^ filled, mine)


def encode(position: ConnectFour) -> tuple[int, int, list[int]]:
    return position.mine, position.filled, [int(move) - 1 for move in position.moves()]


RULES = CompiledRules(
    name="connect_four",
    data=CENTRE_FIRST,
    candidates=candidates,
    play=play,
    outcome=outcome,
    evaluate=evaluate,
    encode=encode,
    max_moves=COLUMNS,
)
