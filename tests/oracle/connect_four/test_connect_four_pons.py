"""Pascal Pons's six test sets, of 1,000 positions each."""

import sys

import pytest

from plymark.bench.inputs.positions import read_positions
from plymark.engine import load_game
from plymark.oracle import Value
from plymark.oracle.connect_four.oracle import ConnectFourOracle

GAME = load_game("connect-four")


def slow(name):
    return pytest.param(name, marks=pytest.mark.slow)


def wrong_lines(folder, name, ask):
    path = folder / "connect-four" / f"Test_{name}"
    scores = map(int, path.read_text().split()[1::2])
    pairs = zip(read_positions(path, GAME), scores, strict=True)
    return [position for position, score in pairs if pons_score(position.played, ask(position)) != score]


def pons_score(played, answer):
    """22 less the winner's discs at the end; negative for a loss."""
    if answer.value == Value.DRAW:
        return 0
    winners_discs = (len(played) + answer.plies + 1) // 2
    return {Value.WIN: 1, Value.LOSS: -1}[answer.value] * (22 - winners_discs)


@pytest.mark.parametrize("name", ["L3_R1", "L2_R1", "L2_R2", "L1_R1", slow("L1_R2"), slow("L1_R3")])
def test_the_search_alone_finds_every_score(shared_data, name):
    assert wrong_lines(shared_data, name, ConnectFourOracle(sys.maxsize, use_book=False).verdict) == []


@pytest.mark.parametrize("name", ["L3_R1", "L2_R1", *map(slow, ["L2_R2", "L1_R1", "L1_R2", "L1_R3"])])
def test_the_default_budget_proves_every_move_with_the_book(shared_data, name):
    pytest.importorskip("bitbully_databases")

    def solve(position):
        solution = ConnectFourOracle().solve(position)
        assert all(value == Value.DRAW or plies for value, plies in solution.moves.values())
        assert (solution.value, solution.plies) in solution.moves.values()
        return solution

    assert wrong_lines(shared_data, name, solve) == []


def test_a_set_is_read_as_it_is_even_where_a_line_looks_like_two_moves(shared_data):
    path = shared_data / "connect-four" / "Test_L1_R3"
    positions = list(map(str, read_positions(path, GAME)))
    assert positions == path.read_text().split()[::2]
    assert (len(positions), min(map(len, positions))) == (1000, 1)
