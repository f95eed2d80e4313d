from collections import Counter
from itertools import pairwise

import pytest

from plymark.bench import run
from plymark.engine import load_game
from plymark.oracle import load_oracle
from plymark.oracle.connect_four.build_suite import move_scores, suite_positions
from plymark.oracle.connect_four.suite import read_suite, write_suite

GAME = load_game("connect-four")


@pytest.fixture(scope="module")
def solutions():
    return load_oracle(GAME).standard_suite().solutions


def test_the_suite_has_as_many_distinct_proved_positions_in_each_stage(solutions):
    positions = {GAME.parse(solution.position) for solution in solutions}
    assert Counter(map(GAME.stage, positions)) == dict.fromkeys(GAME.stages, GAME.study.positions / 3)
    assert all(solution.proved for solution in solutions)


@pytest.mark.parametrize("step", [7, pytest.param(1, marks=pytest.mark.slow)])
def test_the_stored_verdicts_are_what_the_oracle_finds_with_the_book(solutions, step):
    pytest.importorskip("bitbully_databases")
    for solution in solutions[::step]:
        assert load_oracle(GAME).solve(GAME.parse(solution.position)) == solution


def test_a_rebuilt_row_reads_back_as_the_shipped_one(solutions, tmp_path):
    late = solutions[-20:]
    write_suite(
        [(row.position, move_scores(GAME.parse(row.position))) for row in late], tmp_path / "suite.csv"
    )
    assert read_suite(tmp_path / "suite.csv").solutions == late


@pytest.mark.parametrize("count", [400, pytest.param(900, marks=pytest.mark.slow)])
def test_the_builder_picks_the_shipped_positions(solutions, count):
    for solution, position in zip(solutions[:count], suite_positions(), strict=False):
        assert solution.position == str(position)


def test_the_suite_tells_the_presets_apart():
    agents = run(GAME, ["random", *GAME.presets], jobs=1, timeout=600).to_dict()["agents"]
    for weaker, stronger in pairwise(agent["decisive"] for agent in agents):
        assert weaker["high"] < stronger["low"]
