"""Builds the standard suite. A build that is stopped resumes, from the cache of proofs."""

import itertools
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial

from ...engine.games.qubic.chains import ChainFinder
from ...engine.games.qubic.geometry import LINES_THROUGH, MOVES, canonical, cells
from ...engine.games.qubic.position import Qubic
from ..suite_file import SuitePart, build_command
from .analysis import DRAWS, LOSES, WINS, Bounds, all_known, overall
from .oracle import QubicOracle
from .proof_table import WIN
from .prover import Prover
from .suite import CHAINS, DEFENCE, QUIET_WIN, SUITE, chain_kind, suite_row

STAGES = range(8, 12), range(12, 16), range(16, 24), range(24, 32), range(32, 44)
"""The numbers of marks on the board in each stage."""
EACH = 130
"""The number of positions of each kind in each stage."""
BUDGET = 1_000_000

_GROUPS = *((kind,) for kind in CHAINS), (QUIET_WIN, DEFENCE)
# How many nodes a player spends on seeing that a move loses.
_CARE_NODES = 1, 10, 100
# For each position wanted: the most games to play, and the most nodes to spend, in budgets.
_MOST_GAMES = 60
_MOST_BUDGETS = 1


def careful_moves(position: Qubic, nodes: int, rng: random.Random) -> Iterator[Qubic]:
    """Yield the live positions after moves not refuted in `nodes`, shuffled in favour of seven-line cells."""
    bias, prover = rng.random() / 3, Prover()
    for cell in sorted(
        cells(position.empty), key=lambda cell: rng.random() - bias * len(LINES_THROUGH[cell])
    ):
        after = position.play(MOVES[cell])
        if after.outcome() is None and not (nodes and prover.attempt(after.mine, after.theirs, WIN, nodes)):
            yield after


def careful_game(rng: random.Random) -> Iterator[Qubic]:
    """Yield the positions of a game, until it ends or a player has no move that seems safe."""
    position, nodes = Qubic(), _CARE_NODES[int(rng.random() * len(_CARE_NODES))]
    while position:
        yield position
        position = next(careful_moves(position, nodes, rng), None)


def _candidate(marks: range, kinds: tuple[str, ...], rng: random.Random) -> Qubic | None:
    """Play a careful game, and then a move that allows a chain of the wanted kind, or that allows none."""
    for before in itertools.islice(careful_game(rng), marks.start - 1, marks.stop - 1):
        finder = ChainFinder()
        for position in careful_moves(before, 0, rng):
            if not finder.find(position.theirs, position.mine, 0):
                chain = finder.shortest(position.mine, position.theirs)
                if (chain_kind(len(chain.line)) if chain else QUIET_WIN) in kinds:
                    return position
    return None


def find_positions(stage: range, kinds: tuple[str, ...], each: int, budget: int) -> SuitePart:
    """Prove candidates, each from a game of its own, until every kind has `each` or effort runs out."""
    rng, oracle = random.Random(f"{stage.start} {kinds[0]}"), QubicOracle(budget)
    found, wanted, seen = SuitePart(), Counter(dict.fromkeys(kinds, each)), set()
    kind_by_value = {WINS: kinds[0], DRAWS: DEFENCE, LOSES: ""}

    def unwanted(bounds: Bounds) -> bool:
        least, most = overall(bounds)
        return not any(wanted[kind_by_value[value]] for value in range(least, most + 1))

    for marks in itertools.islice(itertools.cycle(stage), _MOST_GAMES * each):
        if not wanted.total() or found.nodes >= _MOST_BUDGETS * each * budget:
            break
        position = _candidate(range(marks, stage.stop), kinds, rng)
        if position is None or (least := canonical(position.mine, position.theirs)[:2]) in seen:
            continue
        seen.add(least)
        bounds, nodes = oracle.bound_moves(position, lambda bounds: all_known(bounds) or unwanted(bounds))
        found.nodes += nodes
        if unwanted(bounds):
            continue
        if not all_known(bounds):
            found.unproved += 1
        elif (solution := oracle.solve(position)).decisive:
            found.rows.append(suite_row(solution, nodes))
            wanted[solution.kind] -= 1
    return found


if __name__ == "__main__":
    tasks = {
        f"{stage[0]}-{stage[-1]} marks, {' and '.join(kinds)}": partial(find_positions, stage, kinds)
        for stage, kinds in itertools.product(STAGES, _GROUPS)
    }
    build_command(SUITE, tasks, EACH, BUDGET)
