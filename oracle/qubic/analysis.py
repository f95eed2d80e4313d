"""This module proves every move of a position within one budget.

Each move raises two questions: can the opponent then win, and can the opponent then hold? All the open ones
take turns, in ever longer slices, so that one hard move never starves the rest. The turns do not depend on
the budget. So a smaller budget finds just the facts that a larger one had found by that node, and a stored
analysis can stand in for any shorter one.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...engine.games.qubic.chains import ChainFinder
from ...engine.games.qubic.geometry import cells
from ...engine.games.qubic.position import Qubic
from ..proof_cache import CachedProof
from .book import book_losses, book_wins
from .distances import distances
from .proof_table import HOLD, WIN
from .prover import LONGEST_SLICE, Prover

LOSES = -1
DRAWS = 0
WINS = 1

Bounds = dict[int, tuple[int, int]]
"""For each move, the least and the most that it can be worth."""


class Fact(NamedTuple):
    cell: int
    least: int
    most: int
    nodes: int
    """How far the analysis had come when this was proved."""


def known_bounds(position: Qubic, finder: ChainFinder) -> Bounds:
    """Return the bounds that need no proof search: those from near ends, chains and the book."""
    values = {cell: WINS if plies % 2 else LOSES for cell, plies in distances(position).items()}
    if (chain := finder.find(position.mine, position.theirs)) and chain.threats:
        values |= dict.fromkeys(finder.first_moves(position.mine, position.theirs), WINS)
    values |= dict.fromkeys(book_wins(position), WINS) | dict.fromkeys(book_losses(position), LOSES)
    return {cell: (values.get(cell, LOSES), values.get(cell, WINS)) for cell in cells(position.empty)}


def narrow(bounds: Bounds, fact: Fact) -> None:
    least, most = bounds[fact.cell]
    bounds[fact.cell] = max(least, fact.least), min(most, fact.most)


def all_known(bounds: Bounds) -> bool:
    return all(least == most for least, most in bounds.values())


def overall(bounds: Bounds) -> tuple[int, int]:
    """Return the least and the most that the position can be worth."""
    return max(least for least, _ in bounds.values()), max(most for _, most in bounds.values())


def value_known(bounds: Bounds) -> bool:
    least, most = overall(bounds)
    return least == most


def analyse(position: Qubic, known: Bounds, prover: Prover, enough: Callable[[Bounds], bool]) -> CachedProof:
    """Prove facts about the moves in `known`, until they are `enough` or the budget is spent."""
    bounds, facts = dict(known), []
    done, nodes = enough(bounds), 16
    while not done and not prover.spent:
        for cell, goal in _questions(bounds):
            reached = prover.attempt(position.theirs, position.mine | 1 << cell, goal, nodes)
            if reached is not None:
                # The opponent's goal holds the move down to this value.
                ceiling = LOSES if goal == WIN else DRAWS
                least, most = (LOSES, ceiling) if reached else (ceiling + 1, WINS)
                facts.append(Fact(cell, least, most, prover.nodes))
                narrow(bounds, facts[-1])
                done = enough(bounds)
            if done or prover.spent:
                break
        nodes = min(2 * nodes, LONGEST_SLICE)
    return CachedProof(prover.nodes, facts)


def _questions(bounds: Bounds) -> Iterable[tuple[int, int]]:
    """Yield each move and opponent's goal that is still open when its turn comes."""
    for cell in list(bounds):
        if bounds[cell][0] == LOSES < bounds[cell][1]:
            yield cell, WIN
        if bounds[cell][0] < WINS == bounds[cell][1]:
            yield cell, HOLD
