"""Our search against easyAI's, and our solver against one in plain Python."""

import collections
import importlib
import math
import sys
from pathlib import Path
from typing import Any

import easyAI
import numpy as np
from scoreboard import figure, seconds

from plymark.agents.builtin import negamax
from plymark.bench.settings import Settings
from plymark.bench.suites.request import SuiteRequest
from plymark.bench.suites.samples import build_suite
from plymark.engine import load_game
from plymark.engine.games.shift_three import boards
from plymark.engine.games.shift_three.table import build_table
from plymark.engine.kernels.compiled_rules import LIVE
from plymark.oracle.retrograde import RetrogradeOracle

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from reference import shift_three as naive

GAME = load_game("shift-three")
TABLE = GAME.table()
WIN = 1000
SUCCESSORS = [TABLE.successors(index) for index in range(len(TABLE))]
SCORES = np.where(TABLE.outcome == LIVE, TABLE.evaluation, TABLE.outcome.astype(int) * WIN).tolist()


class Peer(easyAI.TwoPlayerGame):
    """Our move table and evaluation, as lists. A move is the position that it leads to."""

    def __init__(self, index: int) -> None:
        self.line = [index]

    def possible_moves(self) -> list[int]:
        return list(SUCCESSORS[self.line[-1]])

    def make_move(self, move: int) -> None:
        self.line.append(move)

    def unmake_move(self, move: int) -> None:
        self.line.pop()

    def switch_player(self) -> None:
        """Do nothing, since the position's number holds the side to move."""

    def is_over(self) -> bool:
        return not SUCCESSORS[self.line[-1]]

    def scoring(self) -> int:
        return SCORES[self.line[-1]]

    def ttentry(self) -> int:
        return self.line[-1]


def compare_searches(depth: int, target: int) -> None:
    positions = [
        GAME.read(solution.position)
        for solution in build_suite(GAME, Settings(), SuiteRequest(300)).solutions
    ]
    search, rng = negamax.build(GAME, {"depth": depth}, scored=False), np.random.default_rng(0)

    def theirs(**settings: int) -> None:
        for position in positions:
            # A new table for each position, since ours carries nothing over either.
            easyAI.Negamax(depth, tt=easyAI.TranspositionTable(), **settings)(Peer(TABLE.index(position)))

    ours, peer = seconds(lambda: [search(each, rng, math.inf) for each in positions], 5), seconds(theirs)
    figure(f"depth {depth}, 300 positions: ours", 1000 * ours, "ms")
    figure(f"depth {depth}, 300 positions: easyAI", 1000 * peer, "ms")
    figure(f"depth {depth}: times faster than easyAI", peer / ours, "x", at_least=target)
    # Told the score of a win, easyAI stops at the first that it finds, and no longer seeks the quickest.
    figure(
        f"depth {depth}: the same, easyAI taking any win", seconds(lambda: theirs(win_score=WIN)) / ours, "x"
    )


def plain_solve() -> dict[Any, tuple[int, int]]:
    """Solve the game by retrograde analysis with a queue, on the tests' naive rules."""
    parents, unrefuted, known = collections.defaultdict(list), {}, {}
    for state in naive.all_states():
        moves = naive.moves(state)
        unrefuted[state] = len(moves)
        for move in moves:
            parents[naive.play(state, move)].append(state)
        if not moves and (outcome := naive.outcome(state)):
            known[state] = (outcome, 0)
    queue = collections.deque(known)
    while queue:
        value, plies = known[state := queue.popleft()]
        for parent in parents[state]:
            unrefuted[parent] -= 1
            if parent not in known and (value < 0 or not unrefuted[parent]):
                known[parent] = (-value, plies + 1)
                queue.append(parent)
    return known


def compare_solvers() -> None:
    def solve() -> RetrogradeOracle:
        # The rules are worked out on import, which is part of building the table.
        importlib.reload(boards)
        return RetrogradeOracle(build_table())

    decided = np.count_nonzero(solve().values)
    ours, peer = seconds(solve, 5), seconds(lambda: same_count(len(plain_solve()), decided))
    figure("table and solve: ours", 1000 * ours, "ms")
    figure("table and solve: plain Python", 1000 * peer, "ms")
    figure("table and solve: times faster than plain Python", peer / ours, "x", at_least=10)


def same_count(theirs: int, ours: int) -> None:
    if theirs != ours:
        sys.exit(f"The solvers disagree: {theirs} decided positions against {ours}.")


if __name__ == "__main__":
    compare_searches(12, target=40)
    compare_searches(20, target=150)
    compare_solvers()
