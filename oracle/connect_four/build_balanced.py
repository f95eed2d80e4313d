"""Builds the balanced suite. The book only finds the positions: each score is proved without it."""

import functools
import operator
import random
import sys
from collections import Counter

from ...engine.games.connect_four import STAGES
from ...engine.games.connect_four.bitboard import mirror
from ...engine.games.connect_four.position import ConnectFour
from ..protocol import Value, Verdict
from ..suite_file import Row, SuitePart, build_command, grouped, in_turn
from .book import NO_BOOK
from .build_suite import live_position
from .oracle import ConnectFourOracle, Solver, at_most
from .scores import BALANCED, SUITE, Bounds

TRIPLES = {
    **{1: 1, 2: 2, 3: 3, 4: 5, 5: 8, 6: 12, 7: 16},
    **dict.fromkeys(range(8, 15), 41),
    **dict.fromkeys(range(15, 29), 24),
    **dict.fromkeys(range(29, 39), 34),
}
"""How many triples to find, by the discs on the board. Each disc fewer about doubles the cost of a proof."""


def _candidates(discs: int, triples: int) -> dict[Value, list[tuple[ConnectFour, Verdict]]]:
    """Return positions by value, each from its own game, until they make enough triples.

    None is in the standard suite, or the mirror image of another.
    """
    rng, oracle = random.Random(f"balanced {discs}"), ConnectFourOracle(sys.maxsize)
    standard = [ConnectFour.parse(text) for text in SUITE.rows if len(text) == discs]
    seen = {name for each in standard for name in (each.mine + each.filled, mirror(each.mine + each.filled))}
    found = {value: [] for value in (Value.WIN, Value.DRAW, Value.LOSS)}
    widths = {value: Counter() for value in found}
    while functools.reduce(operator.and_, widths.values()).total() < triples:
        position = live_position(discs, rng)
        if (name := position.mine + position.filled) not in seen:
            seen |= {name, mirror(name)}
            verdict = oracle.verdict(position)
            found[verdict.value].append((position, verdict))
            widths[verdict.value][len(position.moves())] += 1
    return found


def _proved(position: ConnectFour, solver: Solver) -> Row:
    row: dict[str, object] = {"position": str(position)}
    for move, hint in ConnectFourOracle(sys.maxsize).bound_moves(position)[1].items():
        bounds = Bounds.of(hint.mine, hint.filled)
        # Knowing the answer, two searches prove it.
        for score in (hint.low, hint.low - 1):
            solver.prove(at_most(score), [bounds])
        if bounds != hint:
            raise AssertionError(f"The book and the search disagree on {position}{move}.")
        row[move] = -bounds.low
    return row


def _triples(discs: int, triples: int) -> list[ConnectFour]:
    """Return triples of a won, a drawn and a lost position that have the same number of open columns."""
    found = []
    # Most games end soon, so the distances take turns.
    wins, draws, losses = (
        [position for position, _ in in_turn(grouped(alike, lambda each: each[1].plies))]
        for alike in _candidates(discs, triples).values()
    )
    for draw in draws:
        width = len(draw.moves())
        win, loss = (
            next((each for each in pool if len(each.moves()) == width), None) for pool in (wins, losses)
        )
        if win and loss and len(found) < 3 * triples:
            wins.remove(win)
            losses.remove(loss)
            found += win, draw, loss
    return found


def find_triples(stage: range, most: int, budget: int = 0) -> SuitePart:
    """Find and prove the triples of one stage.

    They share a table, latest positions first, since earlier ones reuse much of their proofs.
    """
    solver = Solver(sys.maxsize, NO_BOOK)
    chosen = [
        each for discs in stage if discs in TRIPLES for each in _triples(discs, min(TRIPLES[discs], most))
    ]
    return SuitePart([_proved(position, solver) for position in reversed(chosen)][::-1])


if __name__ == "__main__":
    tasks = {name: functools.partial(find_triples, stage) for name, stage in STAGES.items()}
    build_command(BALANCED, tasks, max(TRIPLES.values()), sys.maxsize)
