import random
from collections import Counter
from dataclasses import replace

import pytest

from plymark.engine import load_game
from plymark.engine.games.qubic.geometry import canonical
from plymark.oracle.qubic import build_suite
from plymark.oracle.qubic.analysis import all_known
from plymark.oracle.qubic.oracle import DEFAULT_BUDGET, QubicOracle
from plymark.oracle.qubic.suite import DEFENCE, QUIET_WIN, STUDIED, SUITE

GAME = load_game("qubic")


def nodes(solution):
    return int(SUITE.rows[solution.position]["nodes"])


def test_the_suite_is_distinct_under_symmetry():
    solutions = SUITE.suite.solutions
    boards = [GAME.parse(solution.position) for solution in solutions]
    assert len({canonical(board.mine, board.theirs)[:2] for board in boards}) == len(solutions)


def test_the_suite_spreads_over_stages_kinds_and_difficulty():
    solutions = SUITE.suite.solutions
    stages = Counter(GAME.stage(GAME.parse(solution.position)) for solution in solutions)
    kinds = Counter(solution.kind for solution in solutions)
    assert (set(stages), set(kinds)) == (set(GAME.stages[1:]), set(STUDIED))
    assert min(*stages.values(), *kinds.values()) >= 300
    assert sum(nodes(solution) > DEFAULT_BUDGET for solution in solutions) >= 50


@pytest.mark.parametrize(
    ("each", "most_nodes"), [(6, 100_000), pytest.param(40, build_suite.BUDGET, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("kind", STUDIED)
def test_a_sample_of_the_suite_is_proved_afresh(kind, each, most_nodes):
    pool = [entry for entry in SUITE.suite.solutions if entry.kind == kind and nodes(entry) <= most_nodes]
    for stored in random.Random(0).sample(pool, each):
        fresh = QubicOracle(max(1, nodes(stored)), cached=False).solve(GAME.parse(stored.position))
        assert replace(fresh, line=()) == stored


def test_perfect_play_on_the_suite_needs_no_budget():
    for stored in random.Random(0).sample(SUITE.suite.solutions, 100):
        best = QubicOracle(1, cached=False).best_moves(GAME.parse(stored.position))
        assert best.proved
        assert set() < set(best.moves) <= set(stored.optimal)


def test_a_build_is_repeatable_and_its_rows_hold_what_the_oracle_finds():
    found, again = (
        build_suite.find_positions(range(28, 32), (QUIET_WIN, DEFENCE), 2, 50_000) for _ in range(2)
    )
    assert found == again
    assert found.rows
    for row in found.rows:
        oracle, position = QubicOracle(cached=False), GAME.parse(row["position"])
        assert SUITE.solution(row) == oracle.solve(position)
        assert oracle.bound_moves(position, all_known)[1] == row["nodes"]
