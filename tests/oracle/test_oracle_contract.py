"""What every oracle promises, on every sort of game. A new oracle or game is one more line in CASES."""

import functools
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from plymark.engine import load_game
from plymark.engine.errors import OutOfTimeError
from plymark.oracle import Value, Verdict, load_oracle
from plymark.oracle.connect_four.oracle import ConnectFourOracle
from plymark.oracle.qubic.oracle import QubicOracle
from plymark.oracle.search.oracle import SearchOracle

from reference import any_game, connect_four, qubic_samples

ROOT = Path(__file__).parents[2]
AMPLE = 10**9
OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win"}


@dataclass(frozen=True)
class Case:
    spec: str
    roots: Sequence[str] = ("start",)
    """Positions from which so little can be reached that the naive solver does it all."""
    load: Callable = load_oracle
    """From a game and a budget to the oracle."""
    every_distance: bool = True
    hard: Sequence[str] = ()
    """Positions that a budget of 1 does not prove, and AMPLE does in a moment."""
    too_hard: str = ""
    """A position that takes seconds at the least."""
    max_positions: int | None = None


SHIFT_THREE = [".../.../.xo lcc x 55", "..o/..x/..x lcc o 56", ".../x.o/oxx crc o 55"]
CONNECT_FOUR = {
    "roots": [connect_four.long_game(random.Random(seed), 33) for seed in range(12)],
    "load": lambda game, budget: ConnectFourOracle(budget, use_book=False),
    "hard": ["54577547243", "11131311233422", "74542115422454", "1565566656"],
    "too_hard": "start",
}
QUBIC = {
    "roots": qubic_samples.positions(56, 8),
    "load": lambda game, budget: QubicOracle(budget, cached=False),
    "hard": ["...x...o..o.x..x/.....xo...o...../x....oo..xo....o/o...x.....x.xo.x"],
    "too_hard": "112 113 124",
}
OTHELLO_ENDS = [
    "-OOOOOOO-XOOOOXO-XXOXXXOXXOXXOXOXXXOXOXOXXXXOXXO-XXXXOXO--XXXXX- X",
    "--XXXXX-XOOOXXOOXOOOXXOXXOXOXOXXOXXXOXXXOOXOXOXX-XXXOOO--OOOOOO- O",
]
OTHELLO_HARD = "--XXXXX--OOOXXOOXOOOXXOXXOXOXOXXOXXXOXXXO-XOXOXX-XXXOOO--OOOOO-- X"
SUPER_ENDS = [
    "xxx...... xxx...... oo.xx.x.o ooo...... ooo...... xo.ox..o. xoxxoooxx xoxxoooxx xoxxoooxx x 3",
    "xxx...... xxx...... ox.xo.xo. ooo...... ooo...... xo.ox.ox. xoxxoooxx xoxxoooxx xoxxoooxx o -",
]
SEARCHED = {"load": lambda game, budget: SearchOracle(game, budget, cached=False), "every_distance": False}
CASES = {
    "shift-three": Case("shift-three", SHIFT_THREE),
    "connect-four": Case("connect-four", **CONNECT_FOUR),
    "qubic": Case("qubic", **QUBIC, every_distance=False),
    "python": Case(f"{ROOT}/examples/games/nim.py:Nim", ["d7 c4"]),
    "javascript": Case(f"{ROOT}/examples/games/morris.js"),
    "cap": Case(f"{ROOT}/tests/games/small.py:CappedMaze"),
    "cycles": Case(f"{ROOT}/tests/games/small.py:Maze"),
    "search": Case(
        f"{ROOT}/examples/games/othello.py",
        OTHELLO_ENDS,
        **SEARCHED,
        hard=[OTHELLO_HARD],
        too_hard="start",
        max_positions=1,
    ),
    "search in Node": Case(
        f"{ROOT}/examples/games/super_tic_tac_toe.js", SUPER_ENDS, **SEARCHED, max_positions=1
    ),
    "search with a cap": Case(f"{ROOT}/tests/games/small.py:CappedMaze", **SEARCHED, max_positions=1),
    "search in OpenSpiel": Case("openspiel:hex(board_size=3)", ["a1 b1"], **SEARCHED, max_positions=1),
}


def cases(having="spec"):
    return pytest.mark.parametrize("name", [name for name, case in CASES.items() if getattr(case, having)])


def game_of(name):
    return load_game(CASES[name].spec, max_positions=CASES[name].max_positions)


def oracle_of(name, budget=AMPLE):
    return CASES[name].load(game_of(name), budget)


def parsed(name, texts):
    return list(map(game_of(name).parse, texts))


@functools.cache
def naive(name):
    """Some positions of each value, live and finished, each with its verdict and those of its moves."""
    truth = {}
    for root in parsed(name, CASES[name].roots):
        truth |= any_game.solve(root)

    def of_move(position, move):
        value, plies = truth[after := position.play(move)]
        return value if after.player == position.player else OPPOSITE[
            value
        ], None if plies is None else plies + 1

    sorts, rng = {}, random.Random(0)
    for position, verdict in truth.items():
        sorts.setdefault((verdict, bool(position.moves())), []).append(position)
    assert {value for (value, _), live in sorts if live} >= {"win", "loss"}
    assert not all(live for _, live in sorts)
    sample = [each for sort in sorts.values() for each in rng.sample(sort, min(len(sort), 20))]
    return [(each, truth[each], {move: of_move(each, move) for move in each.moves()}) for each in sample]


def accepted(name, verdict):
    return [verdict] if CASES[name].every_distance else [verdict, (verdict[0], None)]


@cases()
def test_a_position_and_its_moves_have_the_verdicts_of_a_naive_solver(name):
    oracle = oracle_of(name)
    for position, verdict, moves in naive(name):
        solution = oracle.solve(position)
        assert oracle.verdict(position) in accepted(name, verdict)
        assert (solution.value, solution.plies) in accepted(name, verdict)
        assert (solution.position, list(solution.moves), solution.hint) == (str(position), list(moves), "")
        assert all(solution.moves[move] in accepted(name, moves[move]) for move in moves)
        assert solution.proved
        assert solution.optimal == [move for move in moves if moves[move][0] == verdict[0]]
        assert solution.decisive == any(value != verdict[0] for value, _ in moves.values())


@cases()
def test_the_best_moves_are_the_quickest_wins_or_the_slowest_losses(name):
    oracle = oracle_of(name)
    for position, verdict, moves in naive(name):
        best, known = oracle.best_moves(position), oracle.verdict(position)
        assert (best.proved, bool(best.moves)) == (True, True) if moves else not best.moves
        assert all(moves[move][0] == verdict[0] for move in best.moves)
        if known == verdict:
            assert sorted(best.moves) == sorted(move for move in moves if moves[move] == verdict)


@cases()
def test_best_moves_turn_a_won_position_into_a_win(name):
    oracle, rng = oracle_of(name), random.Random(0)
    for position in [position for position, (value, _), _ in naive(name) if value == "win"][::3]:
        winner = position.player
        for _ in range(200):
            if moves := position.moves():
                moves = oracle.best_moves(position).moves if position.player == winner else moves
                position = position.play(rng.choice(moves))
        assert position.outcome() == (1 if position.player == winner else -1)


@cases("hard")
def test_a_small_budget_says_less_but_nothing_false(name):
    for position in parsed(name, CASES[name].hard):
        truth = oracle_of(name).solve(position)
        whole = Verdict(truth.value, truth.plies)
        assert truth.proved
        assert not oracle_of(name, 1).solve(position).proved
        for oracle in (oracle_of(name, 3**power) for power in range(10)):
            solution, best = oracle.solve(position), oracle.best_moves(position)
            claims = [(solution.moves[move], truth.moves[move]) for move in truth.moves]
            claims += [(Verdict(solution.value, solution.plies), whole), (oracle.verdict(position), whole)]
            for claim, fact in claims:
                assert claim in (fact, Verdict(fact.value), Verdict(Value.UNKNOWN))
            assert set(solution.optimal) <= set(truth.optimal)
            assert truth.decisive or not solution.decisive
            assert best.moves
            assert not best.proved or set(best.moves) <= set(truth.optimal)


@cases()
def test_an_answer_depends_on_no_other_work(name):
    oracle = oracle_of(name, 2000)
    positions = parsed(name, CASES[name].hard) + [position for position, _, _ in naive(name)[::10]]
    alone = list(map(oracle.solve, positions))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(oracle.solve, positions[::-1] * 3)) == alone[::-1] * 3


@cases("too_hard")
@pytest.mark.parametrize("question", ["solve", "verdict", "best_moves"])
def test_a_deadline_stops_a_search_under_way(name, question):
    ask, (position,) = getattr(oracle_of(name), question), parsed(name, [CASES[name].too_hard])
    with pytest.raises(OutOfTimeError):
        ask(position, time.perf_counter() + 0.05)


@cases()
def test_a_game_that_studies_a_standard_suite_has_one_of_distinct_proved_decisive_positions(name):
    game = game_of(name)
    suite = load_oracle(game).shipped_suite("standard")
    assert (suite is not None) == (game.study.sample == "standard")
    if suite:
        assert len({game.parse(each.position) for each in suite.solutions}) == len(suite.solutions) >= 3000
        assert all(each.proved and each.decisive for each in suite.solutions)
        assert {each.kind for each in suite.solutions} == set(suite.kinds or [""])
