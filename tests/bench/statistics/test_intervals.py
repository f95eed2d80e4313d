"""The intervals of scores and of ratings, on made-up matches whose truth is known."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from plymark.bench.measure.games import GameRow
from plymark.bench.statistics.intervals import mean_interval, wilson
from plymark.bench.statistics.ratings import sampled_ratings

ELO = 400 / np.log(10)
SCORES = np.linspace(0, 1, 5)
SHAPES = {
    "even": [0.2, 0.2, 0.2, 0.2, 0.2],
    "drawish": [0.02, 0.1, 0.7, 0.15, 0.03],
    "skewed": [0, 0, 0.8, 0, 0.2],
    "lopsided": [0, 0.01, 0.04, 0.1, 0.85],
}
# Whether the openings are drawn at random, how many there are, and how often each is played.
DESIGNS = [(1, 2, 20), (1, 4, 50), (1, 30, 1), (1, 100, 2), (0, 1, 100), (0, 4, 20), (0, 30, 1), (0, 30, 2)]


def coverage(shape, has_luck, drawn, openings, rounds, matches):
    rng, usual, held = np.random.default_rng(0), np.array(shape), 0
    for _ in range(matches):
        chances = (
            rng.dirichlet(3 * usual + 1e-9, openings) if has_luck else rng.multinomial(1, usual, openings)
        )
        scores = SCORES[(rng.random((rounds, openings, 1)) > chances.cumsum(1)).sum(2).clip(0, 4)].ravel()
        low, high = mean_interval(scores, np.tile(np.arange(openings), rounds), drawn)
        assert low <= scores.mean() <= high and low < high
        held += low - 1e-9 <= (usual @ SCORES if drawn else (chances @ SCORES).mean()) <= high + 1e-9
    return held / matches


@pytest.mark.parametrize(("matches", "least"), [(75, 0.92), pytest.param(500, 0.94, marks=pytest.mark.slow)])
@pytest.mark.parametrize("has_luck", [True, False])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_interval_of_a_score_holds_the_truth(design, has_luck, matches, least):
    found = [coverage(shape, has_luck, *design, matches) for shape in SHAPES.values()]
    assert np.mean(found) >= least and min(found) >= least - 0.03


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (3, 10), (10, 10), (994, 1000)])
def test_wins_and_losses_from_one_opening_get_wilsons_interval(wins, games):
    found = mean_interval(np.arange(games) < wins, ["start"] * games, drawn=False)
    assert found == pytest.approx(wilson(wins, games))


def test_with_many_pairs_the_interval_is_the_usual_one():
    scores = np.repeat(SCORES, [10, 80, 600, 250, 60])
    low, high = mean_interval(scores, np.arange(1000), drawn=True)
    assert (high - low) / 2 == pytest.approx(1.96 * scores.std() / 1000**0.5, rel=0.02)


def seating(first, second, scores, openings):
    results = {0: "second", 0.5: "draw", 1: "first"}
    rest = "played", 0, "", "unknown", "", None, "", "", "", "", ""
    return [
        GameRow(first, second, at, str(at % openings), results[each], *rest) for at, each in enumerate(scores)
    ]


def tournament(rng, elos, advantage, openings, rounds):
    """An opening decides its games, so that its repeats tell nothing more."""
    for first, second in itertools.permutations(elos, 2):
        expected = expit((elos[first] - elos[second] + advantage) / ELO)
        draws, luck = 0.6 * min(expected, 1 - expected), rng.random(openings)
        scores = ((luck < expected - draws / 2).astype(float) + (luck < expected + draws / 2)) / 2
        yield seating(first, second, np.tile(scores, rounds), openings)


def test_ratings_are_the_likeliest_and_find_the_first_seats_advantage():
    elos = {"a": 150, "b": -50, "c": 0, "d": -100}
    played = list(tournament(np.random.default_rng(0), elos, 80, 700, 1))

    def misfit(guess):
        rated, total = dict(zip(elos, [*guess[:3], -guess[:3].sum()], strict=True)), 0
        for rows in played:
            expected = expit(rated[rows[0].first] - rated[rows[0].second] + guess[3])
            score = sum(row.score for row in rows) / len(rows)
            total -= score * np.log(expected) + (1 - score) * np.log(1 - expected)
        return total

    *likeliest, advantage = minimize(misfit, np.zeros(4)).x * ELO
    ratings, first_move = sampled_ratings(list(elos), played, drawn=True)
    assert [each.agent for each in ratings] == ["a", "c", "b", "d"]
    assert [each.elo for each in sorted(ratings, key=lambda each: each.agent)[:3]] == pytest.approx(
        likeliest, abs=0.5
    )
    assert first_move.elo == pytest.approx(advantage, abs=0.5) and first_move.low < 80 < first_move.high


@pytest.mark.parametrize(("matches", "least"), [(12, 0.85), pytest.param(400, 0.935, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("openings", "rounds"), [(4, 10), (15, 3), (100, 1)])
def test_the_intervals_of_ratings_hold_the_truth(openings, rounds, matches, least):
    rng, elos = np.random.default_rng(0), {"a": 200, "b": -50, "c": -150}
    held = [
        each.low <= elos[each.agent] <= each.high
        for _ in range(matches)
        for each in sampled_ratings(
            list(elos), list(tournament(rng, elos, 60, openings, rounds)), True
        ).agents
    ]
    assert np.mean(held) >= least


@pytest.mark.parametrize("games", [1, 50])
def test_ratings_are_finite_after_a_shut_out(games):
    played = [seating(*seats, [seats[0] < seats[1]] * games, 1) for seats in itertools.permutations("abc", 2)]
    ratings = sampled_ratings(list("abc"), played, drawn=False).agents
    assert [each.agent for each in ratings] == list("abc")
    assert all(-9999 < each.low < each.elo < each.high < 9999 for each in ratings)
    assert ratings[1].behind == (games == 50)
