"""The compiled search for a forcing chain: a run of threats that ends in two at once.

`path` has a row for each threat: the cells still to try there, the threat made and its block. The search
keeps all its state in it, so it can stop after any number of nodes and go on later. `memo` has a row for
each position known to have no chain: the whole position, and the most threats for which that holds.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from .tally import (
    ONE,
    ZERO,
    Tally,
    Word,
    both,
    covered,
    lowest,
    ones,
    scramble,
    through,
    twos,
    winning_cells,
    with_mark,
    without_mark,
)

UNLIMITED = 64
"""This is more threats than any chain has."""
FOUND = 1
NONE = 0
PAUSED = -1
SHARP, FERTILE, BARREN, THREAT, BLOCK = range(5)
"""The columns of `path`. The first three are as in `_sort_threats`."""


def new_path() -> Any:
    return np.zeros((33, 5), np.uint64)


def new_memo(rows: int) -> Any:
    """Return an empty memo. `rows` must be a power of two."""
    return np.zeros((rows, 3), np.uint64)


@register_jitable
def _sort_threats(threats: Word, every: Word, own: Tally, enemy: Tally, empty: Word) -> tuple[Word, Word]:
    """Return the sharp threats, which prepare a double one, and the fertile ones, which prepare any."""
    sharp = fertile = ZERO
    singles = ones(own, enemy)
    while threats:
        cell = lowest(threats)
        threats ^= cell
        opened = covered(both(singles, through(cell)), empty ^ cell)[0]
        sharp |= cell if opened & every else ZERO
        fertile |= cell if opened else ZERO
    return sharp, fertile ^ sharp


@register_jitable
def search(
    mine: Word,
    theirs: Word,
    own: Tally,
    enemy: Tally,
    most: int,
    thorough: bool,
    nodes: int,
    depth: int,
    path: Any,
    memo: Any,
) -> tuple[int, int, int]:
    """Look for a chain of at most `most` threats (1 or more), for a mover with no win in one.

    Returns FOUND, NONE or PAUSED, the depth, and the nodes used. After FOUND, `path[:depth + 1]` is the
    chain, and its last block is a pair of cells. After PAUSED, call again with the depth to go on.
    A search that is not `thorough` skips barren threats, so only what it finds can be trusted.
    """
    for level in range(depth):
        threat, block = path[level, THREAT], path[level, BLOCK]
        mine, theirs = mine | threat, theirs | block
        own, enemy = with_mark(own, threat), with_mark(enemy, block)
    slots = np.uint64(len(memo) - 1)
    for used in range(1, nodes + 1):
        empty = ~(mine | theirs)
        every, doubles = covered(twos(own, enemy), empty)
        threats = every
        forced = winning_cells(enemy, own, empty)
        if forced:
            threats &= ZERO if forced & forced - ONE else forced
        if threats & doubles:
            threat = lowest(threats & doubles)
            path[depth, THREAT] = threat
            path[depth, BLOCK] = covered(both(twos(own, enemy), through(threat)), empty ^ threat)[0]
            return FOUND, depth, used

        sharp = fertile = barren = ZERO
        left = UNLIMITED if most == UNLIMITED else most - depth
        if threats and left > 1:
            slot = scramble(mine, theirs) & slots
            if memo[slot, 0] != mine or memo[slot, 1] != theirs or np.int64(memo[slot, 2]) < left:
                sharp, fertile = _sort_threats(threats, every, own, enemy, empty)
                if left == 2 and not forced:
                    fertile = ZERO
                elif thorough or forced:
                    barren = threats ^ sharp ^ fertile

        while not sharp | fertile | barren:
            if depth == 0:
                return NONE, 0, used
            depth -= 1
            sharp, fertile, barren = path[depth, SHARP], path[depth, FERTILE], path[depth, BARREN]
            threat, block = path[depth, THREAT], path[depth, BLOCK]
            mine, theirs = mine ^ threat, theirs ^ block
            own, enemy = without_mark(own, threat), without_mark(enemy, block)
            if not sharp | fertile | barren:
                slot = scramble(mine, theirs) & slots
                memo[slot, 0], memo[slot, 1] = mine, theirs
                memo[slot, 2] = UNLIMITED if most == UNLIMITED else most - depth

        threat = lowest(sharp if sharp else fertile if fertile else barren)
        block = covered(both(twos(own, enemy), through(threat)), ~(mine | theirs | threat))[0]
        path[depth, SHARP], path[depth, FERTILE] = sharp & ~threat, fertile & ~threat
        path[depth, BARREN], path[depth, THREAT], path[depth, BLOCK] = barren & ~threat, threat, block
        mine, theirs = mine | threat, theirs | block
        own, enemy = with_mark(own, threat), with_mark(enemy, block)
        depth += 1
    return PAUSED, depth, nodes


@register_jitable
def zone(mine: Word, theirs: Word, own: Tally, enemy: Tally, depth: int, path: Any) -> Word:
    """Return the cells where one more enemy mark could spoil the chain just found.

    They are the chain's own cells, and those where the mark would give the enemy a threat on the way.
    """
    cells = ZERO
    for level in range(depth + 1):
        threat, block = path[level, THREAT], path[level, BLOCK]
        own = with_mark(own, threat)
        cells |= threat | block | covered(twos(enemy, own), ~(mine | theirs))[0]
        enemy = with_mark(enemy, block)
    return cells
