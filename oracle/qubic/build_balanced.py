"""Builds the balanced suite, mostly from the proofs of the standard one. Proved draws are what limits it."""

import collections
import random
from functools import partial

from ...engine.games.qubic.chains import ChainFinder
from ...engine.games.qubic.geometry import CELL, MOVES, canonical
from ...engine.games.qubic.position import Qubic
from ..protocol import Solution, Value, Verdict
from ..suite_file import Row, SuitePart, build_command, grouped, in_turn
from .analysis import DRAWS, LOSES, WINS, all_known, overall
from .build_suite import BUDGET
from .distances import distances
from .oracle import QubicOracle
from .suite import BALANCED, LOSS, SUITE, suite_row

_EARLY_MARKS = 6, 7
_QUICK_BUDGET_NODES = 20_000
_MAX_BUDGETS_SPENT = 20


def _has_threat(position: Qubic) -> bool:
    return ChainFinder().find(position.theirs, position.mine, 0) is not None


def _lost_after(won: Solution, rng: random.Random) -> Row | None:
    """Return the row of a lost position that follows a winning move.

    That move must make no threat, or a network could tell losses by the threat alone.
    """
    before = Qubic.parse(won.position)
    for move in sorted(won.optimal, key=lambda _: rng.random()):
        if not _has_threat(after := before.play(move)):
            plies = distances(after)
            moves = {reply: Verdict(Value.LOSS, plies.get(CELL[reply])) for reply in after.moves()}
            return suite_row(Solution(str(after), Value.LOSS, None, moves, LOSS), 0)
    return None


def from_standard(*_: int) -> SuitePart:
    """Match each standard draw with a win and a loss of as many marks, all from different games."""
    rng, found = random.Random(0), SuitePart()
    pools: dict[tuple[int, Value], list[Solution]] = collections.defaultdict(list)
    for each in sorted(SUITE.suite.solutions, key=lambda _: rng.random()):
        pools[Qubic.parse(each.position).marks, each.value].append(each)
    for marks in reversed(range(max(pools)[0] + 1)):
        draws, losses, unused = pools[marks, Value.DRAW], [], []
        wins = list(in_turn(grouped(pools[marks, Value.WIN], lambda each: each.kind)))
        for each in pools[marks - 1, Value.WIN]:
            if len(losses) < min(len(draws), len(wins)) and (lost := _lost_after(each, rng)):
                losses.append(lost)
            else:
                unused.append(each)
        pools[marks - 1, Value.WIN] = unused
        for win, draw, loss in zip(wins, draws, losses, strict=False):
            found.rows += [SUITE.rows[win.position], SUITE.rows[draw.position], loss]
    return found


def forced_blocks(marks: int, each: int, budget: int) -> SuitePart:
    """Find early positions with a forced block, of each value.

    So early, a draw can be proved only where a block is forced, and the wins and losses must look the same.
    """
    rng, found, seen = random.Random(f"forced {marks}"), SuitePart(), set()
    rows: dict[int, list[Row]] = {WINS: [], DRAWS: [], LOSES: []}
    quick_oracle, oracle = QubicOracle(min(_QUICK_BUDGET_NODES, budget), cached=False), QubicOracle(budget)
    while min(map(len, rows.values())) < each and found.nodes < _MAX_BUDGETS_SPENT * budget:
        position = Qubic()
        for move in sorted(MOVES, key=lambda _: rng.random())[:marks]:
            position = position.play(move)
        if not _has_threat(position) or ChainFinder().find(position.mine, position.theirs, 0):
            continue
        if (least := canonical(position.mine, position.theirs)[:2]) in seen:
            continue
        seen.add(least)
        bounds, nodes = quick_oracle.bound_moves(position, all_known)
        found.nodes += nodes
        # Only what is half way to a draw is worth a whole budget.
        if overall(bounds) in ((LOSES, DRAWS), (DRAWS, WINS)):
            bounds, nodes = oracle.bound_moves(position, all_known)
            found.nodes += nodes
        if not all_known(bounds):
            found.unproved += 1
        elif len(alike := rows[overall(bounds)[0]]) < each:
            alike.append(suite_row(oracle.solve(position), nodes))
    found.rows = [row for three in zip(*rows.values(), strict=False) for row in three]
    return found


if __name__ == "__main__":
    tasks = {f"{marks} marks": partial(forced_blocks, marks) for marks in _EARLY_MARKS}
    build_command(BALANCED, tasks | {"8 marks or more": from_standard}, 10, BUDGET)
