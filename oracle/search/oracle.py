"""The proof search behind the Oracle protocol."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...engine.adapters.versions import whole_games_digest
from ...engine.game import Game
from ...engine.position import Position, plies_left
from ..proof_cache import CachedProof, ProofCache
from ..protocol import BY_OUTCOME, BestMoves, Solution, Value, Verdict
from .analysis import Analysis
from .scores import Bounds, best_of
from .searchers import open_searcher

DEFAULT_BUDGET = 150_000
_MIN_CACHED_NODES = 3000


@dataclass(frozen=True)
class SearchOracle:
    """Each search begins afresh, so an answer depends on the position and the budget alone.

    Threads may share it.
    """

    game: Game
    budget: int = DEFAULT_BUDGET
    cached: bool = True

    def solve(self, position: Position, deadline: float = math.inf) -> Solution:
        if position.outcome() is not None:
            return Solution(str(position), *self.verdict(position), moves={})
        moves = self._bound_moves(position, Analysis.prove_every_move, deadline)
        best = best_of(moves)
        # Given the position's distance, a reader takes each move without it for a slower one.
        value, plies = (
            best.verdict if all(move.decides(best.lower) for move in moves) else Verdict(best.value)
        )
        verdicts = {name: move.verdict for name, move in zip(position.moves(), moves, strict=True)}
        return Solution(str(position), value, plies, verdicts)

    def verdict(self, position: Position, deadline: float = math.inf) -> Verdict:
        if (outcome := position.outcome()) is not None:
            return Verdict(BY_OUTCOME[outcome], 0 if outcome else None)
        return best_of(self._bound_moves(position, Analysis.prove_value, deadline)).verdict

    def best_moves(self, position: Position, deadline: float = math.inf) -> BestMoves:
        if len(names := position.moves()) <= 1:
            return BestMoves(list(names), proved=True)
        moves = self._bound_moves(position, Analysis.prove_best_moves, deadline)
        merits = [_merit(move) for move in moves]
        best = max(merits)
        chosen = [slot for slot, merit in enumerate(merits) if merit == best]
        # A move is optimal if no other can be worth more than it is sure of.
        proved = all(_sign(move.upper) <= best[0] for slot, move in enumerate(moves) if slot != chosen[0])
        return BestMoves([names[slot] for slot in chosen], proved)

    def shipped_suite(self, sample: str) -> None:
        return None

    def _bound_moves(
        self, position: Position, step: Callable[[Analysis], None], deadline: float
    ) -> Sequence[Bounds]:
        rules = self.game.rules
        assert rules
        cache = ProofCache("search", f"{self.game.rules_version} {rules.content}")
        left = plies_left(position)  # A position's text need not show its clock.
        key = f"{step.__name__} {self.budget} {left} {position}"
        if self.cached and (proof := cache.recall(key)):
            bounds, dependencies, games = proof.facts
            if rules.adopt_dependencies(dependencies) and games == whole_games_digest(rules, position):
                return [Bounds(*move) for move in bounds]
            cache.forget(key)
        with open_searcher(rules, position, deadline) as searcher:
            step(analysis := Analysis(searcher, self.budget, left))
        if self.cached and analysis.nodes >= _MIN_CACHED_NODES:
            games = whole_games_digest(rules, position)
            cache.remember(
                key, CachedProof(analysis.nodes, [analysis.moves, rules.dependencies.digests(), games])
            )
        return analysis.moves


def _merit(move: Bounds) -> tuple[int, ...]:
    """Return a move's rank: its sure value, its possible value, and then its distance."""
    distance = move.lower if move.value == Value.WIN else move.upper if move.value == Value.LOSS else 0
    return _sign(move.lower), _sign(move.upper), distance


def _sign(score: int) -> int:
    return (score > 0) - (score < 0)
