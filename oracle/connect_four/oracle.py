"""The oracle: it narrows the bounds on scores by one search after another, within a budget of nodes."""

import math
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ...engine.errors import OutOfTimeError
from ...engine.game import Game
from ...engine.games.connect_four.bitboard import CELLS
from ...engine.games.connect_four.position import ConnectFour
from ...engine.position import Position
from ..protocol import BestMoves, Solution, StandardSuite, Verdict
from .book import BOOK_DISCS, INSTALL, NO_BOOK, load_book
from .scores import BALANCED, SUITE, Bounds, sign, solution_from, verdict_between
from .search import BEST, FILLED, FINISHED, FRAMES_SHAPE, MINE, TARGET, search
from .table import move_entries

DEFAULT_BUDGET = 30_000_000


def load(game: Game, budget: int | None) -> "ConnectFourOracle":
    # Read the book and load both kernels now, before any move is timed. This search outgrows the first table.
    ConnectFourOracle(budget=5000).verdict(game.start())
    return ConnectFourOracle(budget or DEFAULT_BUDGET)


@dataclass(frozen=True)
class ConnectFourOracle:
    """The oracle keeps nothing between questions, so threads may share it."""

    budget: int = DEFAULT_BUDGET
    use_book: bool = True

    def solve(self, position: Position, deadline: float = math.inf) -> Solution:
        root, after = self.bound_moves(position, deadline)
        solution = solution_from(str(position), root, after)
        wants_book = root.discs <= BOOK_DISCS and not all(bounds.exact for bounds in after.values())
        if wants_book and load_book() is NO_BOOK:
            hint = f"The opening book in the connect-four extra settles early positions: {INSTALL}"
            return replace(solution, hint=hint)
        return solution

    def verdict(self, position: Position, deadline: float = math.inf) -> Verdict:
        root = _first_bounds(position)
        self._solver(root, deadline).settle(root)
        return verdict_between(root.low, root.high, root.discs)

    def best_moves(self, position: Position, deadline: float = math.inf) -> BestMoves:
        # With no book, the suite's first plies took more nodes than a move can wait for.
        if self.use_book and load_book() is NO_BOOK and (row := BALANCED.rows.get(str(position))):
            scores = {move: int(row[move]) for move in position.moves()}
            return BestMoves([move for move in scores if scores[move] == max(scores.values())], proved=True)
        root, after = _first_bounds(position), _after_each_move(position)
        solver, children = self._solver(root, deadline), list(after.values())
        solver.search_briefly(quick_end, [root])
        if not root.has_value:
            # Should the budget run out, the quick losses at least are known.
            solver.search_briefly(quick_end, children)
            solver.prove(value, [root])
        # The table still holds the move that proved the value; the distance may take all that is left.
        solver.search_briefly(at_most(-root.low), children)
        solver.prove(distance, [root])
        solver.prove(at_most(-root.low), children)
        _reconcile(root, children)
        return _choose(root, after)

    def shipped_suite(self, sample: str) -> StandardSuite:
        return {"standard": SUITE, "balanced": BALANCED}[sample].suite

    def bound_moves(self, position: Position, deadline: float = math.inf) -> tuple[Bounds, dict[str, Bounds]]:
        """Return what the budget proves of a position, and of the one after each move. Values come first."""
        root, after = _first_bounds(position), _after_each_move(position)
        solver, children = self._solver(root, deadline), list(after.values())
        solver.search_briefly(quick_end, [root])
        _reconcile(root, children)
        solver.search_briefly(quick_end, children)
        for aim in (value, distance):
            solver.prove(aim, children)
            _reconcile(root, children)
        return root, after

    def _solver(self, root: Bounds, deadline: float) -> "Solver":
        book = load_book() if self.use_book and root.discs <= BOOK_DISCS else NO_BOOK
        return Solver(self.budget, book, deadline)


def _first_bounds(position: Position) -> Bounds:
    board = cast(ConnectFour, position)
    return Bounds.of(board.mine, board.filled)


def _after_each_move(position: Position) -> dict[str, Bounds]:
    return {move: _first_bounds(position.play(move)) for move in position.moves()}


def _reconcile(root: Bounds, children: Collection[Bounds]) -> None:
    """Narrow the bounds by the rule that a position scores what its best move does."""
    if children:
        root.low = max(root.low, *(-child.high for child in children))
        root.high = min(root.high, max(-child.low for child in children))
    for child in children:
        child.low = max(child.low, -root.high)


def _choose(root: Bounds, after: Mapping[str, Bounds]) -> BestMoves:
    assured = {move: -child.high for move, child in after.items() if sign(-child.high) == sign(root.high)}
    merits = assured or {move: sign(-child.low) for move, child in after.items()}
    best = max(merits.values(), default=0)
    return BestMoves([move for move, merit in merits.items() if merit == best], proved=bool(assured))


_SLICE_NODES = 1 << 16
"""The most nodes between looks at the clock, and at Ctrl-C."""
_FIRST_TABLE_ENTRIES = 1 << 12
_MAX_TABLE_ENTRIES = 1 << 24
_FIRST_TURN_NODES = 1 << 14
_GROWTH_FACTOR = 8

Aim = Callable[[Bounds], int | None]
"""An aim returns the next score to test, above `low` and at most `high`, or None once it is reached."""


def quick_end(bounds: Bounds) -> int | None:
    """Aim at a quick win or loss, closing in on a draw from both sides.

    A far target needs only a shallow search.
    """
    if bounds.exact:
        return None
    if bounds.high > -bounds.low:
        return max(bounds.high - (bounds.high - 1) // 4, bounds.low + 1)
    return min(bounds.low + 1 + (-bounds.low - 1) // 4, bounds.high)


def value(bounds: Bounds) -> int | None:
    """Aim to tell whether the position is a win, a draw or a loss."""
    return None if bounds.has_value else min(1, bounds.high)


def distance(bounds: Bounds) -> int | None:
    """Aim at the exact score of a position whose value is known."""
    if bounds.exact or not bounds.has_value:
        return None
    # Most games that are not over quickly go on nearly to the end, so step outwards from a draw.
    return bounds.low + 1 if bounds.low > 0 else bounds.high


def at_most(score: int) -> Aim:
    """Return an aim that tells only whether the position scores `score` or less."""
    return lambda bounds: score + 1 if bounds.low <= score < bounds.high else None


class Solver:
    """The work on one position and its moves.

    Its table starts empty and grows with the nodes spent, so an easy position stays in the processor's
    cache, and what a budget proves depends on neither the machine nor earlier work.
    """

    def __init__(self, budget: int, book: np.ndarray, deadline: float = math.inf) -> None:
        self.nodes = 0
        self._budget = budget
        self._book = book
        self._deadline = deadline
        self._frames = np.empty(FRAMES_SHAPE, np.int64)
        self._table = np.zeros(_FIRST_TABLE_ENTRIES, np.int64)

    def search_briefly(self, aim: Aim, positions: Sequence[Bounds]) -> None:
        """Give each position a small part of what a full proof tends to cost, and of the budget."""
        for bounds in positions:
            empty = CELLS - bounds.discs
            self._narrow(bounds, aim, min((1 << empty // 2) // 2, self._budget // 16))

    def prove(self, aim: Aim, positions: Sequence[Bounds]) -> None:
        """Work on the positions in ever longer turns, so that a hard one cannot starve the easy ones."""
        turn = _FIRST_TURN_NODES
        while self.nodes < self._budget and (waiting := [p for p in positions if aim(p) is not None]):
            for bounds in waiting:
                self._narrow(bounds, aim, turn if len(waiting) > 1 else self._budget)
            turn *= _GROWTH_FACTOR

    def settle(self, bounds: Bounds) -> None:
        """Find the score of one position, the cheapest way."""
        self.search_briefly(quick_end, [bounds])
        self.prove(value, [bounds])
        self.prove(distance, [bounds])

    def _narrow(self, bounds: Bounds, aim: Aim, nodes: int) -> None:
        stop = min(self.nodes + nodes, self._budget)
        while self.nodes < stop and (target := aim(bounds)) is not None:
            self._test(bounds, target, stop)

    def _test(self, bounds: Bounds, target: int, stop: int) -> None:
        discs = root = bounds.discs
        frame = self._frames[root]
        frame[MINE], frame[FILLED], frame[TARGET] = bounds.mine, bounds.filled, target
        while discs != FINISHED:
            if self.nodes >= stop:
                return
            if time.perf_counter() > self._deadline:
                raise OutOfTimeError
            self._make_room()
            limit = min(stop - self.nodes, len(self._table) // 2, _SLICE_NODES)
            discs, nodes = search(self._frames, self._table, self._book, root, discs, limit)
            self.nodes += nodes
        score = int(frame[BEST])
        if score >= target:
            bounds.low = score
        else:
            bounds.high = score

    def _make_room(self) -> None:
        if len(self._table) <= self.nodes and len(self._table) < _MAX_TABLE_ENTRIES:
            larger = np.zeros(len(self._table) * _GROWTH_FACTOR, np.int64)
            move_entries(self._table, larger)
            self._table = larger
