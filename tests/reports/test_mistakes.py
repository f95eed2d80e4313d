import pytest

from plymark.bench import run
from plymark.engine import load_game
from plymark.oracle.protocol import Solution, Value, Verdict
from plymark.reports.mistakes import Mistake, _searched_depth, find_mistakes, random_rate

from reference.minimax import WIN, move_scores


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_a_mistake_is_within_depth_just_where_minimax_rules_it_out_whatever_its_evaluation(study, depth):
    game, memo, seen = load_game("shift-three"), {}, set()
    for solution in study.suite.solutions[:150]:
        scores = move_scores(game.parse(solution.position), depth, memo)
        proved = {move: round(score / WIN) for move, score in scores.items()}
        for move in solution.moves.keys() - solution.optimal:
            mistake = Mistake(0, solution, move, depth)
            assert mistake.within_depth == (proved[move] < max(proved.values()))
            assert mistake.beyond_depth != mistake.within_depth
            seen.add((mistake.within_depth, solution.value))
    assert seen >= {(True, "win"), (False, "win"), (False, "draw"), (depth > 1, "draw")}


def test_a_sound_search_is_never_accused():
    agents = ["negamax:depth=1..9", "negamax:nodes=200", "negamax:depth=20,nodes=2000"]
    found = find_mistakes(run("shift-three", agents, positions=400, sample="deep", jobs=1))
    assert all(found.values())
    assert all(mistake.beyond_depth for made in found.values() for mistake in made)


@pytest.mark.parametrize(
    ("changed", "reported", "expected"),
    [
        ({}, None, 8),
        ({}, 5, 5),
        ({}, 30, 8),
        ({"noise": 0.1}, 8, None),
        ({"temperature": 2}, 8, None),
        ({"options": {"depth": 8, "max_ms": 50}}, None, None),
        ({"options": {"depth": 8, "nodes": 50}}, 8, None),
        ({"options": {"depth": 8, "epsilon": 0.1}}, None, None),
        ({"options": {"depth": 8, "epsilon": 0, "items": 3}}, None, 8),
        ({"options": {"go": "depth 8"}}, 8, None),
        ({"source": "negamax", "options": {"depth": 20, "nodes": 50}}, 3, 3),
    ],
)
def test_only_a_depth_searched_in_full_and_without_chance_counts(changed, reported, expected):
    spec = {"source": "bot.py", "options": {"depth": 8}, "noise": 0, "temperature": 0} | changed
    assert _searched_depth(spec, reported) == expected


def test_an_unknown_distance_is_neither_within_nor_beyond_depth():
    moves = {"a": Verdict(Value.WIN), "b": Verdict(Value.DRAW), "c": Verdict(Value.LOSS, 4)}
    solution = Solution("p", Value.WIN, None, moves)
    drew, lost = (Mistake(0, solution, move, 20) for move in "bc")
    assert not drew.within_depth and not drew.beyond_depth
    assert lost.within_depth and lost.oversight == "walked into a loss in 4 plies"


def test_failed_moves_are_not_among_the_mistakes(hostile):
    found = find_mistakes(hostile)
    assert found["dead"] == []
    for agent in hostile.agents:
        assert len(found[agent["agent"]]) + agent["failures"] + agent["optimal"]["count"] == 80


def test_the_random_floor_is_near_the_known_rate_of_all_positions(study):
    assert random_rate(study.suite) == pytest.approx(0.5973, abs=0.04)
