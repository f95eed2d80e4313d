import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from plymark.engine import load_game
from plymark.engine.errors import OutOfTimeError
from plymark.oracle import Value, Verdict, load_oracle
from plymark.oracle.connect_four.oracle import ConnectFourOracle

from reference import connect_four as reference

GAME = load_game("connect-four")
VALUES = {1: Value.WIN, 0: Value.DRAW, -1: Value.LOSS}
MIDDLE_GAMES = ["54577547243", "11131311233422", "74542115422454", "1565566656"]


def as_verdict(result, plies):
    return Verdict(VALUES[result], plies if result else None)


def test_every_move_has_the_value_and_distance_that_plain_minimax_gives(endings):
    oracle = load_oracle(GAME)
    for played, truth in endings.items():
        position, best = GAME.parse(played), max(truth.values(), key=reference.merit)
        solution = oracle.solve(position)
        assert list(solution.moves.items()) == [(move, as_verdict(*truth[move])) for move in truth]
        assert (solution.value, solution.plies) == oracle.verdict(position) == as_verdict(*best)
        assert (solution.position, solution.hint) == (played, "")


def test_the_best_moves_are_the_quickest_wins_or_the_slowest_losses(endings):
    for played, truth in endings.items():
        best = max(map(reference.merit, truth.values()))
        expected = [move for move in truth if reference.merit(truth[move]) == best]
        assert load_oracle(GAME).best_moves(GAME.parse(played)) == (expected, True)


def test_a_finished_game_has_a_value_and_no_moves():
    solution = load_oracle(GAME).solve(GAME.parse("1212121"))
    assert (solution.value, solution.plies, solution.moves) == (Value.LOSS, 0, {})


@pytest.mark.parametrize("played", MIDDLE_GAMES)
def test_a_small_budget_says_less_but_nothing_false(played):
    position = GAME.parse(played)
    truth = ConnectFourOracle(use_book=False).solve(position)
    assert truth.proved
    assert not ConnectFourOracle(1, use_book=False).solve(position).proved
    for budget in (3**power for power in range(12)):
        oracle = ConnectFourOracle(budget, use_book=False)
        solution, best = oracle.solve(position), oracle.best_moves(position)
        claims = [(solution.moves[move], truth.moves[move]) for move in truth.moves]
        whole = Verdict(truth.value, truth.plies)
        claims += [(Verdict(solution.value, solution.plies), whole), (oracle.verdict(position), whole)]
        for claim, fact in claims:
            assert claim in (fact, Verdict(fact.value), Verdict(Value.UNKNOWN))
        assert best.moves
        assert not best.proved or set(best.moves) <= set(truth.optimal)


def test_a_hard_move_does_not_hide_the_easy_ones():
    solution = ConnectFourOracle(10_000, use_book=False).solve(GAME.parse("4455"))
    assert (solution.value, solution.plies, solution.optimal) == (Value.WIN, 3, ["3", "6"])
    assert not solution.proved


def test_without_a_proof_the_best_moves_avoid_the_proved_losses():
    oracle = ConnectFourOracle(10_000, use_book=False)
    assert oracle.best_moves(GAME.start()) == (list("1234567"), False)
    assert oracle.best_moves(GAME.parse("445")) == (["3", "6"], False)
    assert oracle.best_moves(GAME.parse("41414")) == (["4"], False)


def test_a_budgeted_answer_does_not_depend_on_other_work():
    oracle, positions = ConnectFourOracle(40_000, use_book=False), list(map(GAME.parse, MIDDLE_GAMES))
    alone = list(map(oracle.solve, positions))
    assert not all(solution.proved for solution in alone)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(oracle.solve, positions[::-1] * 3)) == alone[::-1] * 3


@pytest.mark.parametrize("question", ["solve", "verdict", "best_moves"])
def test_a_deadline_stops_a_search_under_way(question):
    ask = getattr(ConnectFourOracle(10**12, use_book=False), question)
    with pytest.raises(OutOfTimeError):
        ask(GAME.start(), time.perf_counter() + 0.05)
