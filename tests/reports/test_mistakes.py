from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from plymark.bench import run
from plymark.bench.commands.run.mistakes import Mistake, find_mistakes
from plymark.engine import load_game
from plymark.oracle.protocol import Solution, Value, Verdict

from reference.minimax import WIN, move_scores


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_a_mistake_is_within_depth_just_where_minimax_rules_it_out_whatever_its_evaluation(study, depth):
    game, memo, seen = load_game("shift-three"), {}, set()
    for solution in study.suite.solutions[:150]:
        scores = move_scores(game.parse(solution.position), depth, memo)
        proved = {move: round(score / WIN) for move, score in scores.items()}
        for move in solution.moves.keys() - solution.optimal:
            mistake = Mistake("a", 0, solution, move, depth)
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
        ({}, np.nan, 8),
        ({}, 5, 5),
        ({}, 30, 8),
        ({}, 0, None),
        ({"noise": 0.1}, 8, None),
        ({"temperature": 2}, 8, None),
        ({"options": {"depth": 8, "attempts": 3, "section": 1}}, np.nan, 8),
        ({"options": {}}, 6, 6),
        ({"kind": "ugi", "options": {"go": "depth 8"}}, 8, None),
    ],
)
def test_the_depth_is_the_stated_one_or_a_lesser_reported_one(hostile, changed, reported, expected):
    spec = structs.replace(hostile.manifest.specs[0], **{"options": {"depth": 8}} | changed)
    moves = replace(hostile.played[0], depth=np.full(len(hostile.suite), reported, float))
    one = replace(hostile, manifest=structs.replace(hostile.manifest, specs=[spec]), played=[moves])
    assert {mistake.depth for mistake in find_mistakes(one)[spec.agent]} == {expected}


def test_an_unknown_distance_is_neither_within_nor_beyond_depth():
    moves = {"a": Verdict(Value.WIN), "b": Verdict(Value.DRAW), "c": Verdict(Value.LOSS, 4)}
    solution = Solution("p", Value.WIN, None, moves)
    drew, lost = (Mistake("a", 0, solution, move, 20) for move in "bc")
    assert not drew.within_depth and not drew.beyond_depth
    assert lost.within_depth and lost.horizon == 4


def test_failed_moves_are_not_among_the_mistakes(hostile):
    found = find_mistakes(hostile)
    assert found["dead"] == []
    for agent in hostile.agents:
        assert len(found[agent.agent]) + agent.failures + agent.optimal.count + agent.not_asked == 80


def test_the_random_floor_is_near_the_known_rate_of_all_positions(study):
    assert study.suite.random_rate == pytest.approx(0.5973, abs=0.04)
