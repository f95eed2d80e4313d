import collections
import math
import random
import time

import numpy as np
import pytest
from scipy import stats

from plymark.agents.builtin import negamax
from plymark.agents.builtin.negamax import search as search_module
from plymark.engine import load_game
from plymark.engine.errors import OutOfTimeError
from plymark.oracle import load_oracle

from reference import minimax

GAME = load_game("shift-three")


def chooser(game=GAME, scored=False, **options):
    search = negamax.build(game, options, scored)
    return lambda position, seed=0: search(position, np.random.default_rng(seed), math.inf)


def hard_positions(count):
    """Drawn, or far from the end: where a search has most room to go wrong."""
    oracle = load_oracle(GAME)
    live = oracle.table.reachable_live
    hard = live[(oracle.plies[live] == 0) | (oracle.plies[live] > 4)]
    return [oracle.table.position(index) for index in random.Random(0).sample(hard.tolist(), count)]


@pytest.fixture(scope="module")
def minimax_by_depth():
    """Plain minimax of every position at once: row d holds the scores with d plies to go."""
    table = GAME.table()
    live = np.flatnonzero(np.diff(table.first))
    rows = [
        np.where(np.diff(table.first) > 0, table.evaluation, table.outcome.astype(np.int64) * minimax.WIN)
    ]
    edges = [None]
    for _ in range(20):
        scores = -rows[-1][table.successor]
        edges.append(scores - np.sign(scores) * (abs(scores) > minimax.WIN / 2))
        rows.append(rows[0].copy())
        rows[-1][live] = np.maximum.reduceat(edges[-1], table.first[live])

    def move_scores(position, depth):
        index = table.index(position)
        scores = edges[depth][table.first[index] : table.first[index + 1]].tolist()
        return dict(zip(position.moves(), scores, strict=True))

    return move_scores


def best_of(scores):
    return {move for move, score in scores.items() if score == max(scores.values())}


def test_the_minimax_on_arrays_is_plain_minimax(minimax_by_depth):
    for position in hard_positions(20):
        assert minimax_by_depth(position, 4) == minimax.move_scores(position, 4, {})


@pytest.mark.parametrize("depth", range(1, 21))
def test_it_scores_and_picks_as_plain_minimax_at_exactly_that_depth(depth, minimax_by_depth):
    plain, scored = chooser(depth=depth), chooser(depth=depth, scored=True)
    for position in hard_positions(80):
        expected = minimax_by_depth(position, depth)
        assert scored(position).scores == expected
        assert {plain(position, seed).move for seed in range(3)} <= best_of(expected)


@pytest.mark.parametrize(
    ("depth", "overall", "decisive"),
    [
        (2, 0.95457, 0.9327),
        (6, 0.98643, 0.9799),
        (8, 0.99380, 0.9908),
        (12, 0.99926, 0.9989),
        (16, 1, 1),
        (20, 1, 1),
    ],
)
def test_the_exact_rates_of_the_study(depth, overall, decisive, minimax_by_depth, census):
    shares = []
    for position, solution in census:
        best = best_of(minimax_by_depth(position, depth))
        shares.append(len(best.intersection(solution.optimal)) / len(best))
    assert np.mean(shares) == pytest.approx(overall, abs=5e-6)
    assert np.mean(shares, where=[solution.decisive for _, solution in census]) == pytest.approx(
        decisive, abs=5e-5
    )


@pytest.fixture(scope="module")
def census():
    oracle = load_oracle(GAME)
    positions = map(oracle.table.position, oracle.table.reachable_live.tolist())
    return [(position, oracle.solve(position)) for position in positions]


@pytest.mark.parametrize("options", [{"depth": 3}, {"depth": 4}, {"depth": 20}, {"depth": 6, "nodes": 10**9}])
def test_the_move_cap_ends_the_search(options):
    plain, scored = chooser(**options), chooser(scored=True, **options)
    for number, clockless in enumerate(hard_positions(25)):
        position = GAME.parse(f"{clockless} {55 + number % 5}")
        expected = minimax.move_scores(position, options["depth"], {})
        assert scored(position).scores == expected
        assert plain(position).move in best_of(expected)


@pytest.mark.parametrize("options", [{"depth": 6}, {"depth": 6, "nodes": 10**9}])
def test_ties_are_broken_uniformly(options, minimax_by_depth):
    choose = chooser(**options)
    tied = [each for each in hard_positions(600) if len(best_of(minimax_by_depth(each, 6))) >= 3][:4]
    assert len(tied) == 4
    for position in tied:
        counts = collections.Counter(choose(position, seed).move for seed in range(600))
        assert set(counts) == best_of(minimax_by_depth(position, 6))
        assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_under_a_budget_it_plays_as_minimax_at_the_depth_that_it_reports(minimax_by_depth):
    choose = chooser(depth=20, nodes=400)
    replies = {position: choose(position) for position in hard_positions(200)}
    for position, reply in replies.items():
        assert reply.nodes <= 400
        assert reply.move in best_of(minimax_by_depth(position, reply.depth))
    assert len({reply.depth for reply in replies.values()}) > 2


def test_the_smallest_budget_still_gives_a_depth_1_move(minimax_by_depth):
    reply = chooser(nodes=1)(GAME.start())
    assert reply.depth == 1
    assert reply.move in best_of(minimax_by_depth(GAME.start(), 1))


def test_nothing_is_carried_over_and_pausing_changes_nothing(monkeypatch):
    positions, warm = hard_positions(30), chooser(depth=12)
    forwards = [warm(position) for position in positions]
    assert [warm(position) for position in reversed(positions)] == forwards[::-1]
    monkeypatch.setattr(search_module, "_SLICE_NODES", 7)
    assert [chooser(depth=12)(position) for position in positions] == forwards


def test_the_node_signature():
    """A change that keeps these counts has not touched the search."""
    positions = hard_positions(20)
    assert {depth: sum(chooser(depth=depth)(each).nodes for each in positions) for depth in (2, 8, 20)} == {
        2: 273,
        8: 11637,
        20: 37260,
    }


@pytest.mark.parametrize(("name", "depth", "plies"), [("connect-four", 4, 30), ("qubic", 2, 40)])
def test_the_same_search_is_minimax_on_the_other_games(name, depth, plies):
    game, rng = load_game(name), random.Random(2)
    scored = chooser(game, depth=depth, scored=True)
    for _ in range(10):
        position = game.start()
        for _ in range(rng.randrange(plies)):
            position = rng.choice(
                [p for m in position.moves() if (p := position.play(m)).moves()] or [position]
            )
        assert scored(position).scores == minimax.move_scores(position, depth, {})


def test_a_search_that_cannot_finish_meets_the_deadline_or_its_time_budget():
    qubic, rng = load_game("qubic"), np.random.default_rng(0)
    with pytest.raises(OutOfTimeError):
        negamax.build(qubic, {"depth": 20}, False)(qubic.start(), rng, time.perf_counter() + 0.05)
    assert 1 <= chooser(qubic, depth=20, ms=20)(qubic.start()).depth < 20
