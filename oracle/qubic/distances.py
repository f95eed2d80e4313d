"""Exact distances, for the moves that end the game soon.

A shortest chain is not a distance, since a quiet move may win sooner. These are by full search, a function
for each number of plies, each about the side to move: `own` is its tally.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ...engine.games.qubic.geometry import cells
from ...engine.games.qubic.position import Qubic
from ...engine.games.qubic.tally import Tally, Word, covered, lowest, tally_of, twos, winning_cells, with_mark
from ...engine.kernels.bits import popcount, trailing_zeros
from ...engine.kernels.compiler import kernel


def distances(position: Qubic) -> dict[int, int]:
    """Return the plies to the end for each move that wins within 7 (odd) or loses within 6 (even)."""
    plies = np.zeros(64, np.int64)
    _measure(np.uint64(position.mine), np.uint64(position.theirs), plies)
    listed = plies.tolist()
    return {cell: listed[cell] for cell in cells(position.empty) if listed[cell]}


@register_jitable
def _moves_to_try(own: Tally, enemy: Tally, empty: Word) -> Word:
    """Return the forced block if there is one, and otherwise every move."""
    forced = winning_cells(enemy, own, empty)
    return lowest(forced) if forced else empty


@register_jitable
def _wins_in_3(own: Tally, enemy: Tally, empty: Word) -> bool:
    if winning_cells(own, enemy, empty):
        return True
    forced, doubles = winning_cells(enemy, own, empty), covered(twos(own, enemy), empty)[1]
    return popcount(doubles & forced if forced else doubles) > 0 and popcount(forced) < 2


@register_jitable
def _every_reply(opponent_ends: Any, own: Tally, enemy: Tally, empty: Word, answer: bool) -> bool:
    """Return whether there is a move, and `opponent_ends` gives `answer` after each."""
    moves = _moves_to_try(own, enemy, empty)
    while moves:
        cell = lowest(moves)
        moves ^= cell
        if opponent_ends(enemy, with_mark(own, cell), empty ^ cell) != answer:
            return False
    return popcount(empty) > 0


@register_jitable
def _lost_in_4(own: Tally, enemy: Tally, empty: Word) -> bool:
    return not winning_cells(own, enemy, empty) and _every_reply(_wins_in_3, own, enemy, empty, True)


@register_jitable
def _wins_in_5(own: Tally, enemy: Tally, empty: Word) -> bool:
    if _wins_in_3(own, enemy, empty):
        return True
    return popcount(empty) > 0 and not _every_reply(_lost_in_4, own, enemy, empty, False)


@register_jitable
def _lost_in_6(own: Tally, enemy: Tally, empty: Word) -> bool:
    return not winning_cells(own, enemy, empty) and _every_reply(_wins_in_5, own, enemy, empty, True)


@register_jitable
def _plies_left(own: Tally, enemy: Tally, empty: Word) -> int:
    """Return the plies to the end of the game if they are at most 6, and otherwise -1."""
    if winning_cells(own, enemy, empty):
        return 1
    if popcount(winning_cells(enemy, own, empty)) > 1:
        return 2
    if _wins_in_3(own, enemy, empty):
        return 3
    if _lost_in_4(own, enemy, empty):
        return 4
    if _wins_in_5(own, enemy, empty):
        return 5
    return 6 if _lost_in_6(own, enemy, empty) else -1


def _each_move(mine: Word, theirs: Word, plies: Any) -> None:
    own, enemy, empty = tally_of(mine), tally_of(theirs), ~(mine | theirs)
    moves, wins = empty, winning_cells(own, enemy, empty)
    while moves:
        cell = lowest(moves)
        moves ^= cell
        left = 0 if cell & wins else _plies_left(enemy, with_mark(own, cell), empty ^ cell)
        plies[trailing_zeros(cell)] = left + 1


_measure = kernel(_each_move, allocates=False)
