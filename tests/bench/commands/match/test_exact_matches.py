from pathlib import Path

import pytest

from plymark.agents.registry import resolve_agents
from plymark.bench import match
from plymark.bench.measure.matches.scores import mean_score
from plymark.bench.settings import Settings
from plymark.engine import PlymarkError, load_game

from reference import whole_games
from reference.any_game import best_moves

SMALL = Path(__file__).parents[3] / "games" / "small.py"


def rates(pairing):
    return pairing["first_win_rate"], pairing["draw_rate"], pairing["second_win_rate"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("random", "random", (0.515451, 0.011378, 0.473172)),
        ("easy", "perfect", (0.129048, 0.016765, 0.854187)),
        ("easy", "easy", (0.628257, 0.019326, 0.352417)),
        ("negamax:depth=2", "perfect", (0, 0.166667, 0.833333)),
        ("medium", "hard", (1, 0, 0)),
        ("hard", "medium", (1, 0, 0)),
    ],
)
def test_shift_three_has_its_known_odds_to_six_places(first, second, expected):
    pairing = match("shift-three", [first, second], exact=True).to_dict()["pairings"][0]
    assert (pairing["first"], pairing["second"], pairing["games"]) == (first, second, None)
    assert rates(pairing) == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize(
    ("name", "openings", "max_plies"),
    [
        (f"{SMALL}:Maze", ["start"], 40),
        (f"{SMALL}:Maze", ["start", "a, b"], 3),
        (f"{SMALL}:CappedMaze", ["start", "a, b"], 1000),
        ("shift-three", [".../o../xxo rcr x 56", ".../.../.x. ccc o 57"], 1000),
    ],
)
def test_the_odds_are_those_of_following_every_line(name, openings, max_plies):
    game = load_game(name)
    deep = whole_games.player(lambda position: best_moves(position, 3), noise=0.2)
    shallow = whole_games.player(lambda position: best_moves(position, 1), noise=0.5)
    agents = ["negamax:depth=3,noise=0.2", "negamax:depth=1,noise=0.5"]
    result = match(game, agents, exact=True, openings=openings, max_plies=max_plies).to_dict()
    for pairing, seats in zip(result["pairings"], [(deep, shallow), (shallow, deep)], strict=True):
        each = [whole_games.odds(game.parse(text), 0, *seats, max_plies) for text in openings]
        assert rates(pairing) == pytest.approx([sum(odds) / len(each) for odds in zip(*each, strict=True)])
        assert bool(pairing["cut_off_rate"]) == (max_plies < 1000)


@pytest.mark.parametrize("name", ["shift-three", f"{SMALL}:Maze", f"{SMALL}:CappedMaze"])
@pytest.mark.slow
def test_sampled_games_agree_with_the_odds(name):
    agents, games = ["negamax:depth=2,temperature=3", "negamax:depth=4,noise=0.4"], 600
    exact = match(name, agents, exact=True, openings=3).to_dict()["pairings"]
    sampled = match(name, agents, games=games, openings=3, review=False, jobs=1).to_dict()["pairings"]
    for truth, seen in zip(exact, sampled, strict=True):
        for chance, share in zip(rates(truth), rates(seen), strict=True):
            assert abs(share - chance) <= 4 * (chance * (1 - chance) / games) ** 0.5 + 1e-9


def test_a_certain_win_is_exactly_1():
    assert rates(match("shift-three", ["perfect", "easy"], exact=True).to_dict()["pairings"][0]) == (1, 0, 0)


def test_a_mean_score_is_exact_where_it_can_be_and_else_that_of_a_match():
    game = load_game("shift-three")
    easy, perfect, budgeted = resolve_agents(["easy", "perfect", "negamax:nodes=30"], game)
    exact = mean_score(game, Settings(), (easy, perfect))
    assert exact.exact and exact.low == exact.high == pytest.approx((0.129048 + 0.016765 / 2) / 2, abs=1e-6)
    sampled = mean_score(game, Settings(seed=4, jobs=1), (budgeted, easy), 30)
    (pair,) = match(game, [budgeted, easy], games=30, seed=4, jobs=1).to_dict()["pairs"]
    assert (sampled.exact, sampled.games) == (False, 60)
    assert (sampled.score, sampled.low, sampled.high) == (pair["score"], pair["low"], pair["high"])


def test_a_match_that_cannot_be_exact_says_why():
    with pytest.raises(PlymarkError, match=r"cannot be exact: .*budget.*--games"):
        match("shift-three", ["easy", "negamax:ms=5"], exact=True)
