import random

import numpy as np
import pytest

from plymark.engine.games.connect_four.bitboard import threats
from plymark.engine.games.connect_four.position import ConnectFour
from plymark.engine.kernels.compiler import kernel
from plymark.oracle.connect_four import table
from plymark.oracle.connect_four.book import NO_BOOK
from plymark.oracle.connect_four.oracle import Solver
from plymark.oracle.connect_four.scores import UNBOUNDED, Bounds
from plymark.oracle.connect_four.search import (
    BEST,
    FILLED,
    FINISHED,
    FRAMES_SHAPE,
    MINE,
    TARGET,
    ceiling,
    search,
)

from reference import connect_four as reference

# A change in these counts means that the search changed, not only its speed.
SIGNATURE = {
    "24335477": (-4, 506296),
    "54577547243": (5, 30792),
    "11131311233422": (0, 60455),
    "4344233317425454553": (2, 2123),
}


def settled(played, budget=10**9):
    position = ConnectFour.parse(played)
    bounds, solver = Bounds.of(position.mine, position.filled), Solver(budget, NO_BOOK)
    solver.settle(bounds)
    return bounds, solver.nodes


def searched(played, target, entries, limit):
    """The result of one search and its nodes, with a table of `entries` and slices of `limit` nodes."""
    position, frames = ConnectFour.parse(played), np.empty(FRAMES_SHAPE, np.int64)
    discs = root = len(played)
    frames[root, [MINE, FILLED, TARGET]] = position.mine, position.filled, target
    memory, total = np.zeros(entries, np.int64), 0
    while discs != FINISHED:
        discs, nodes = search(frames, memory, NO_BOOK, root, discs, limit)
        total += nodes
    return frames[root, BEST], total


@pytest.mark.parametrize("played", SIGNATURE)
def test_the_node_counts_are_pinned(played):
    bounds, nodes = settled(played)
    assert (bounds.low, nodes) == SIGNATURE[played]


def test_the_budget_is_spent_to_the_node():
    assert settled("44", budget=12_345)[1] == 12_345


def test_slices_change_nothing():
    assert len({searched("11131311233422", 1, 1024, limit) for limit in (1, 7, 10**9)}) == 1


def test_the_smallest_table_gives_the_same_scores():
    played = "11131311233422"
    score = SIGNATURE[played][0]
    for target in (score, score + 1):
        assert searched(played, target, table.SMALLEST, 10**9)[0] == score


def _store(memory, key, low, high):
    table.store(memory, key, 20, low, high)


def _look_up(memory, key):
    return table.look_up(memory, key)


def test_keys_that_differ_in_any_one_bit_are_told_apart_as_the_table_grows():
    store, look_up = kernel(_store), kernel(_look_up)
    small, large = np.zeros(table.SMALLEST, np.int64), np.zeros(table.SMALLEST * 64, np.int64)
    key = random.Random(3).getrandbits(49)
    store(small, key, -18, 18)
    store(small, key, -2, UNBOUNDED)
    table.move_entries(small, large)
    for memory in (small, large):
        assert look_up(memory, key) == (-2, 18)
        assert {look_up(memory, key ^ 1 << bit) for bit in range(49)} == {(-UNBOUNDED, UNBOUNDED)}


def _ceiling(mine, filled, discs):
    return ceiling(mine, filled, threats(mine ^ filled, filled), discs)


def test_a_pairing_never_claims_more_than_plain_minimax_finds(endings):
    bound, claims = kernel(_ceiling), set()
    lines = [played + move for played in endings for move in reference.moves(played)]
    for played in filter(reference.moves, [*endings, *lines]):
        position = ConnectFour.parse(played)
        most = bound(position.mine, position.filled, len(played))
        assert max(result for result, _ in reference.verdicts(played).values()) <= most
        claims.add((position.player, most))
    assert claims == {(player, most) for player in (0, 1) for most in (-1, 0, UNBOUNDED)}
