"""The shipped balanced suites: fair by construction, and true by a second opinion."""

import random
import sys
from collections import Counter
from dataclasses import replace

import pytest

from plymark.engine import load_game
from plymark.oracle import load_oracle
from plymark.oracle.connect_four import oracle as connect_four_oracle
from plymark.oracle.connect_four.book import NO_BOOK
from plymark.oracle.connect_four.build_balanced import find_triples
from plymark.oracle.connect_four.scores import BALANCED as CONNECT_FOUR
from plymark.oracle.qubic import build_balanced
from plymark.oracle.qubic.oracle import QubicOracle
from plymark.oracle.qubic.suite import BALANCED as QUBIC

from reference import connect_four, qubic

VALUES = {1: "win", 0: "draw", -1: "loss"}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def threes(shipped):
    solutions = shipped.suite.solutions
    return [solutions[at : at + 3] for at in range(0, len(solutions), 3)]


def marks(solution):
    return 64 - len(solution.moves)


@pytest.mark.parametrize(("name", "fewest"), [("connect-four", 3000), ("qubic", 1400)])
def test_the_positions_are_proved_distinct_under_symmetry_and_of_every_stage(name, fewest):
    game, solutions = load_game(name), load_oracle(name).shipped_suite("balanced").solutions
    positions = [game.read(each.position) for each in solutions]
    assert len({game.canonical(position) for position in positions}) == len(solutions) >= fewest
    assert {game.stage(position) for position in positions} == set(game.stages)
    assert all(each.proved for each in solutions)
    assert [list(each.moves) for each in solutions] == [list(position.moves()) for position in positions]


@pytest.mark.parametrize(
    ("shipped", "giveaways"),
    [
        (CONNECT_FOUR, lambda each: (len(each.position), len(each.moves))),
        (QUBIC, lambda each: (marks(each), any(plies == 2 for _, plies in each.moves.values()))),
    ],
)
def test_each_three_has_every_value_and_nothing_plain_to_tell_them_apart(shipped, giveaways):
    for three in threes(shipped):
        assert [each.value for each in three] == list(VALUES.values())
        assert len({giveaways(each) for each in three}) == 1


def test_connect_four_has_every_distance_and_every_early_ply():
    decided = [each for each in CONNECT_FOUR.suite.solutions if each.value != "draw"]
    distances = Counter(each.plies for each in decided)
    assert set(distances) >= set(range(1, 36)) and None not in distances
    assert max(distances.values()) < len(decided) / 8
    assert {len(each.position) for each in decided} == set(range(1, 39))


@pytest.mark.parametrize("fewest_discs", [34, slow(30)])
def test_connect_fours_endings_are_what_plain_minimax_finds(fewest_discs):
    late = [each for each in CONNECT_FOUR.suite.solutions if len(each.position) >= fewest_discs]
    assert len(late) > 500
    for each in late:
        truth = connect_four.verdicts(each.position).items()
        assert each.moves == {move: (VALUES[end], plies if end else None) for move, (end, plies) in truth}


@pytest.mark.parametrize("step", [29, slow(1)])
def test_connect_fours_proofs_are_what_the_book_gives(step):
    pytest.importorskip("bitbully_databases")
    game, oracle = load_game("connect-four"), connect_four_oracle.ConnectFourOracle(sys.maxsize)
    for each in CONNECT_FOUR.suite.solutions[::step]:
        assert oracle.solve(game.read(each.position)) == each


def test_perfect_play_on_the_first_plies_needs_no_book(monkeypatch):
    monkeypatch.setattr(connect_four_oracle, "load_book", lambda: NO_BOOK)
    game = load_game("connect-four")
    for each in CONNECT_FOUR.suite.solutions[:60]:
        best = connect_four_oracle.ConnectFourOracle(budget=1).best_moves(game.read(each.position))
        assert best.proved and best.moves
        assert {each.moves[move] for move in best.moves} == {(each.value, each.plies)}


@pytest.mark.slow
@pytest.mark.parametrize("discs", [11, 20, 33])
def test_the_connect_four_builder_gives_the_shipped_rows(discs):
    shipped = [each for each in CONNECT_FOUR.suite.solutions if len(each.position) == discs]
    assert [CONNECT_FOUR.solution(row) for row in find_triples(range(discs, discs + 1), 100).rows] == shipped


def test_the_qubic_builder_gives_the_shipped_rows():
    shipped = [each for each in QUBIC.suite.solutions if marks(each) >= 8]
    assert [QUBIC.solution(row) for row in build_balanced.from_standard().rows] == shipped


@pytest.mark.parametrize("count", [10, slow(200)])
def test_qubics_losses_are_proved_afresh(count):
    game, losses = load_game("qubic"), [three[2] for three in threes(QUBIC)]
    pool = losses if count > 10 else [each for each in losses if marks(each) >= 24]
    for each in random.Random(0).sample(pool, count):
        fresh = QubicOracle(5_000_000, cached=False).solve(game.read(each.position))
        assert replace(fresh, line=()) == each


@pytest.mark.parametrize("count", [1, slow(30)])
def test_qubics_quickest_losses_take_as_long_as_a_plain_search_finds(count):
    losses, most = [three[2] for three in threes(QUBIC) if marks(three[2]) >= 32 and three[2].plies == 4], 4
    assert losses
    for each in losses[:count]:
        mine, theirs = qubic.read(each.position)
        for move, (_, plies) in each.moves.items():
            assert qubic.plies(mine, theirs, move, most) == (plies if plies and plies <= most else None)
