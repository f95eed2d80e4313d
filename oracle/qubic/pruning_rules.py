"""What the prover can tell about a position without searching below it.

Every rule that prunes is exact, and rests on one fact: an extra mark never hurts its owner. The chain
searches are cut short, so only a chain that is found is used; one that is missed is left to the proof search.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ...engine.games.qubic.chain_search import FOUND, THREAT, UNLIMITED, search, zone
from ...engine.games.qubic.tally import (
    ZERO,
    Tally,
    Word,
    blank,
    both,
    covered,
    lowest,
    ones,
    size,
    through,
    twos,
    untouched,
    with_mark,
)
from ...engine.kernels.bits import popcount
from .pairings import can_pair
from .proof_table import HOLD, WIN

_CHAIN_NODES = 200
_MOST_LINES_THROUGH = 7
# In 64ths of a doubling. The columns: a constant; blank lines; the mover's lines of one and of two marks;
# the opponent's; empty cells.
_WEIGHTS = np.array(
    [
        [[294, 9, -24, -37, 9, 53, -2], [177, 10, 14, 42, -2, -36, 3]],  # To win: proof, disproof.
        [[-64, 10, 3, -45, 28, 78, -3], [384, 4, 7, 35, -11, -41, -1]],  # To hold.
    ]
)
_POWERS = np.array([step << doublings for doublings in range(16) for step in (8, 9, 10, 11, 12, 13, 14, 15)])


@register_jitable
def estimate(own: Tally, enemy: Tally, empty: Word, goal: int) -> tuple[int, int]:
    """Return the first proof and disproof numbers, which steer the search and prove nothing.

    Each is 2 to the power of a weighted count of lines. The weights were fitted to make proofs of positions
    from play small. All is in integers, so that every machine searches alike.
    """
    counts = (
        1,
        size(blank(own, enemy)),
        size(ones(own, enemy)),
        size(twos(own, enemy)),
        size(ones(enemy, own)),
        size(twos(enemy, own)),
        popcount(empty),
    )
    proof = disproof = 0
    for column in range(7):
        proof += _WEIGHTS[goal - 1, 0, column] * counts[column]
        disproof += _WEIGHTS[goal - 1, 1, column] * counts[column]
    last = len(_POWERS) - 1
    return _POWERS[min(max(proof >> 3, 0), last)], _POWERS[min(max(disproof >> 3, 0), last)]


@register_jitable
def _undominated(own: Tally, enemy: Tally, empty: Word) -> Word:
    """Return the moves worth making.

    A cell on just one open line is no better than any other cell of that line.
    """
    mine, theirs = untouched(enemy), untouched(own)
    lines = mine[0] | theirs[0], mine[1] | theirs[1]
    useful, moves = covered(lines, empty)
    rest = useful ^ moves
    while rest:
        cell = lowest(rest)
        line = covered(both(lines, through(cell)), empty)[0]
        moves |= ZERO if line & moves else cell
        rest &= ~line
    return moves


@register_jitable
def _move_to_a_pairing(own: Tally, empty: Word, moves: Word, scratch: Any) -> Word:
    """Return a move after which a pairing stops every enemy line, if there is one."""
    lines = untouched(own)
    if 2 * (size(lines) - _MOST_LINES_THROUGH) >= popcount(empty):
        return ZERO
    while moves:
        cell = lowest(moves)
        moves ^= cell
        first, last = through(cell)
        if can_pair(both(lines, (~first, ~last)), empty ^ cell, scratch):
            return cell
    return ZERO


@register_jitable
def _defences(mine: Word, theirs: Word, own: Tally, enemy: Tally, moves: Word, path: Any, memo: Any) -> Word:
    """Drop moves that lose to a chain.

    It tries a pass first, and then each move that makes no threat. A chain found after any of them also beats
    every move outside its zone.
    """
    untried, cell, after = ~covered(twos(own, enemy), moves)[0], ZERO, own
    while True:
        status, depth, _ = search(
            theirs, mine | cell, enemy, after, UNLIMITED, False, _CHAIN_NODES, 0, path, memo
        )
        if status == FOUND:
            moves &= zone(theirs, mine | cell, enemy, after, depth, path) & ~cell
        elif not cell:
            return moves
        if not untried & moves:
            return moves
        cell = lowest(untried & moves)
        untried, after = untried ^ cell, with_mark(own, cell)


@register_jitable
def prune(
    mine: Word,
    theirs: Word,
    own: Tally,
    enemy: Tally,
    goal: int,
    calm: bool,
    path: Any,
    memo: Any,
    scratch: Any,
) -> tuple[bool, Word]:
    """Return True and a move that reaches the mover's goal, or False and the only moves that might.

    Neither side may have a threat. `calm` says that a look for the mover's own chain has just failed.
    """
    empty = ~(mine | theirs)
    if goal == WIN and can_pair(untouched(enemy), empty, scratch):
        return False, ZERO
    moves = _undominated(own, enemy, empty)
    if not moves:
        # No line is open. A mover out to win has been answered above.
        return True, lowest(empty)
    cell = _move_to_a_pairing(own, empty, moves, scratch) if goal == HOLD else ZERO
    if cell:
        return True, cell
    if (
        not calm
        and search(mine, theirs, own, enemy, UNLIMITED, False, _CHAIN_NODES, 0, path, memo)[0] == FOUND
    ):
        return True, path[0, THREAT]
    return False, _defences(mine, theirs, own, enemy, moves, path, memo)
