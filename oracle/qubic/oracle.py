"""The prover behind the Oracle protocol."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from ...engine.game import Game
from ...engine.games.qubic.chains import ChainFinder
from ...engine.games.qubic.geometry import MOVES, canonical, cells
from ...engine.games.qubic.position import Qubic
from ...engine.position import Position
from ..proof_cache import CachedProof, ProofCache
from ..protocol import BY_OUTCOME, BestMoves, Solution, StandardSuite, Value, Verdict
from .analysis import WINS, Bounds, Fact, all_known, analyse, known_bounds, narrow, overall, value_known
from .book import book_wins
from .distances import distances
from .prover import Prover
from .suite import BALANCED, SUITE, best_verdict, kind_of

DEFAULT_BUDGET = 500_000
_CACHE = ProofCache("qubic")


def load(game: Game, budget: int | None) -> "QubicOracle":
    # Hard enough that the table grows, so that every kernel is loaded before a move is timed.
    QubicOracle(budget=600, cached=False).best_moves(game.parse("112 113"))
    return QubicOracle(budget or DEFAULT_BUDGET)


@dataclass(frozen=True)
class QubicOracle:
    """The oracle's answers depend only on the position and the budget. Threads may share it."""

    budget: int = DEFAULT_BUDGET
    cached: bool = True

    def solve(self, position: Position, deadline: float = math.inf) -> Solution:
        board = cast(Qubic, position)
        if board.outcome() is not None:
            return Solution(str(board), *self.verdict(board), moves={})
        bounds, _ = self.bound_moves(board, all_known, deadline)
        moves = _verdicts(board, bounds)
        value, plies = best_verdict(_value(*overall(bounds)), moves.values())
        finder = ChainFinder(deadline)
        chain = finder.shortest(board.mine, board.theirs)
        line = tuple(MOVES[cell] for cell in chain.line) if chain else ()
        must_block = finder.find(board.theirs, board.mine, 0) is not None
        decisive = any(most < overall(bounds)[0] for _, most in bounds.values())
        return Solution(
            str(board), value, plies, moves, kind_of(value, len(line), must_block, decisive), line
        )

    def verdict(self, position: Position, deadline: float = math.inf) -> Verdict:
        board = cast(Qubic, position)
        if (outcome := board.outcome()) is not None:
            return Verdict(BY_OUTCOME[outcome], 0 if outcome else None)
        bounds, _ = self.bound_moves(board, value_known, deadline)
        return best_verdict(_value(*overall(bounds)), _verdicts(board, bounds).values())

    def best_moves(self, position: Position, deadline: float = math.inf) -> BestMoves:
        board = cast(Qubic, position)
        if board.outcome() is not None:
            return BestMoves([], proved=True)
        if plain := _best_without_search(board, ChainFinder(deadline)):
            return BestMoves([MOVES[cell] for cell in plain], proved=True)
        # The suite was proved with more nodes than a move can wait for.
        if row := SUITE.rows.get(str(board)) or BALANCED.rows.get(str(board)):
            return BestMoves(SUITE.solution(row).optimal, proved=True)
        bounds, _ = self.bound_moves(board, _choice_known, deadline)
        return _choose(board, bounds)

    def shipped_suite(self, sample: str) -> StandardSuite:
        return {"standard": SUITE, "balanced": BALANCED}[sample].suite

    def bound_moves(
        self, position: Qubic, enough: Callable[[Bounds], bool], deadline: float = math.inf
    ) -> tuple[Bounds, int]:
        """Prove bounds on each move until they are `enough` or the budget is spent.

        Return them, and the nodes used.
        """
        mine, theirs, where = canonical(position.mine, position.theirs)
        least = Qubic(mine, theirs)
        distinct = {where[cell] for cell in cells(position.empty)}
        known = {
            cell: span
            for cell, span in known_bounds(least, ChainFinder(deadline)).items()
            if cell in distinct
        }
        stored = _CACHE.recall(str(least)) if self.cached and not enough(known) else None
        bounds, nodes = self._replay(known, stored or CachedProof(0, ()), enough)
        if not enough(bounds) and nodes < self.budget:
            analysis = analyse(least, known, Prover(self.budget, deadline), enough)
            if self.cached:
                _CACHE.remember(str(least), analysis)
            bounds, nodes = self._replay(known, analysis, enough)
        return {cell: bounds[where[cell]] for cell in cells(position.empty)}, nodes

    def _replay(
        self, known: Bounds, analysis: CachedProof, enough: Callable[[Bounds], bool]
    ) -> tuple[Bounds, int]:
        """Take from a stored analysis only the facts that a new one would find within this budget."""
        bounds, nodes = dict(known), 0
        for fact in map(Fact._make, analysis.facts):
            if enough(bounds) or fact.nodes > self.budget:
                break
            narrow(bounds, fact)
            nodes = fact.nodes
        return bounds, nodes if enough(bounds) else min(analysis.nodes, self.budget)


def _value(least: int, most: int) -> Value:
    return BY_OUTCOME[least] if least == most else Value.UNKNOWN


def _verdicts(position: Qubic, bounds: Bounds) -> dict[str, Verdict]:
    plies = distances(position)
    return {MOVES[cell]: Verdict(_value(*span), plies.get(cell)) for cell, span in bounds.items()}


def _best_without_search(position: Qubic, finder: ChainFinder) -> list[int]:
    """Return the best moves that need no search: quickest wins, a forced block, a chain or the book."""
    plies = distances(position)
    if wins := [count for count in plies.values() if count % 2]:
        return [cell for cell in plies if plies[cell] == min(wins)]
    lasting = [cell for cell in cells(position.empty) if plies.get(cell) != 2]
    if len(lasting) == 1:
        return lasting
    if chain := finder.shortest(position.mine, position.theirs):
        return finder.first_moves(position.mine, position.theirs, chain.threats)
    return book_wins(position)


def _choice_known(bounds: Bounds) -> bool:
    """Return whether a move can be chosen.

    One win is enough; otherwise every move needs a value, so that a draw has all its moves to pick from.
    """
    return overall(bounds)[0] == WINS or all_known(bounds)


def _choose(position: Qubic, bounds: Bounds) -> BestMoves:
    """Choose the moves with the best sure value, then the best possible value, then the slowest loss."""
    plies = distances(position)
    merits = {cell: (*span, plies.get(cell, math.inf)) for cell, span in bounds.items()}
    best = max(merits.values())
    chosen = [cell for cell, merit in merits.items() if merit == best]
    # A move is optimal if no other can be worth more than it is sure of.
    proved = all(most <= best[0] for cell, (_, most) in bounds.items() if cell != chosen[0])
    return BestMoves([MOVES[cell] for cell in chosen], proved)
