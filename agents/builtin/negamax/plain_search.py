"""Negamax in plain Python, for a game with no compiled rules. It picks as the compiled search would."""

import math
import time
from typing import Any

import numpy as np

from ....engine.enumeration.graph import finite
from ....engine.errors import OutOfTimeError
from ....engine.position import Position, plies_left
from ...protocol import WIN_SCORE, Reply
from .limits import Limits

Score = tuple[int, Any]
"""(1, -plies) for a win, (-1, plies) for a loss, else (0, evaluation): no evaluation outranks a win."""

_LOWEST: Score = (-2, 0)
_HIGHEST: Score = (2, 0)
_MOST_REMEMBERED = 200_000


class _BudgetSpentError(Exception):
    pass


class PlainSearch:
    """A Chooser that searches in plain Python."""

    def __init__(self, limits: Limits, scored: bool) -> None:
        self._limits, self._scored = limits, scored

    def __call__(self, position: Position, rng: np.random.Generator, deadline: float) -> Reply:
        limits, legal = self._limits, position.moves()
        search = _Search(limits, deadline)
        # Of equal moves the first in this order is kept, which makes the pick uniform.
        moves = [legal[int(at)] for at in np.argsort(rng.random(len(legal)))]
        target = min(limits.depth, plies_left(position) or limits.depth)
        scores, reached = {}, 0
        for horizon in range(1, target + 1) if limits.budgeted else range(2 - target % 2, target + 1, 2):
            try:
                scores, reached = search.root(position, moves, horizon, exact=self._scored), horizon
            except _BudgetSpentError:
                break
            # A forced end within this horizon scores the same at every deeper one.
            if all(tier for tier, _ in (scores.values() if self._scored else [max(scores.values())])):
                break
        return Reply(
            max(moves, key=scores.__getitem__),
            scores={move: _in_units(scores[move]) for move in legal} if self._scored else None,
            nodes=search.nodes,
            depth=reached if limits.budgeted else limits.depth,
        )


class _Search:
    """Alpha-beta for one move."""

    def __init__(self, limits: Limits, deadline: float) -> None:
        self.nodes = self._horizon = 0
        self._most_nodes, self._deadline = limits.nodes, deadline
        self._stop = time.perf_counter() + limits.ms / 1000
        self._bounds: dict[tuple[Position, int], tuple[Score, Score]] = {}
        self._best_moves: dict[Position, str] = {}

    def root(self, position: Position, moves: list[str], horizon: int, *, exact: bool) -> dict[str, Score]:
        """Search the root. Unless `exact`, a move no better than an earlier one gets only an upper bound."""
        self._horizon, self._bounds = horizon, {}
        scores, best = {}, _LOWEST
        for move in moves:
            scores[move] = self._move_score(position, move, 1, _LOWEST if exact else best, _HIGHEST)
            best = max(best, scores[move])
        return scores

    def _move_score(self, position: Position, move: str, ply: int, alpha: Score, beta: Score) -> Score:
        now = time.perf_counter()
        # Depth 1 is always finished: there must be a move to play.
        if self._horizon > 1 and (self.nodes >= self._most_nodes or now >= self._stop):
            raise _BudgetSpentError
        if now >= self._deadline:
            raise OutOfTimeError
        self.nodes += 1
        child = position.play(move)
        if child.player == position.player:
            return self._score(child, ply, alpha, beta)
        return _negated(self._score(child, ply, _negated(beta), _negated(alpha)))

    def _score(self, position: Any, ply: int, alpha: Score, beta: Score) -> Score:
        if (outcome := position.outcome()) is not None:
            return outcome, -outcome * ply
        if ply == self._horizon:
            return 0, position.evaluate() if hasattr(position, "evaluate") else 0
        lower, upper = self._bounds.get((position, ply), ((-1, ply + 1), (1, -ply - 1)))
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper

        best, best_move, hint = _LOWEST, "", self._best_moves.get(position)
        for move in sorted(position.moves(), key=lambda move: move != hint):
            score = self._move_score(position, move, ply + 1, max(alpha, best), beta)
            if score > best:
                best, best_move = score, move
                if best >= beta or best == (1, -ply - 1):
                    break
        if len(self._best_moves) + len(self._bounds) < _MOST_REMEMBERED:
            self._best_moves[position] = best_move
            self._bounds[position, ply] = (best if best > alpha else lower, best if best < beta else upper)
        return best


def _negated(score: Score) -> Score:
    return -score[0], -score[1]


def _in_units(score: Score) -> float:
    tier, value = score
    return math.copysign(WIN_SCORE - abs(value), tier) if tier else finite(value)
