"""The chance of every move in a move table, for the built-in agents that are a function of that table.

Everything here is an array over the table's edges. `left` is the plies until the move cap, or None.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from ...engine.game import Game
from ...engine.kernels.compiled_rules import EVALUATION_LIMIT, LIVE
from ..protocol import Scoring
from ..specs.spec import AgentSpec
from ..tactics import merit
from .agent import declared
from .negamax.limits import WIN, in_units
from .perfect import table_truth

Chances = NDArray[np.float64]
Scores = NDArray[np.int32]
"""Scores as the search has them: an evaluation, or WIN minus the plies to a win, or the negative of that."""

_KEPT_BYTES = 200_000_000


def why_inexact(spec: AgentSpec, game: Game) -> str | None:
    """Return why the probabilities of this agent's moves cannot be computed, or None if they can."""
    if not spec.is_bot:
        if (agent := declared(spec)).scoring is None:
            return f"the chances of the moves of {spec.label} do not follow from the move table"
        if agent.budgeted:
            return f"{spec.label} has a budget of nodes or time, so its depth varies from move to move"
    if not game.has_table():
        limit = " (for a game of your own, --max-positions sets the limit)"
        return f"{game.name} is too large for a move table{limit}"
    if spec.is_bot:
        return f"{spec.label} is not a built-in agent, so the chances of its moves are unknown"
    return None


@functools.lru_cache(maxsize=1)
def distributions(game: Game) -> "Distributions":
    return Distributions(game)


class Distributions:
    def __init__(self, game: Game) -> None:
        assert game.table is not None
        self.game = game
        self.table = table = game.table()
        self._kept: dict[tuple[object, ...], Chances] = {}
        self._guarded: dict[int, Chances] = {}
        self._searched: tuple[int, Scores] | None = None
        self._with_moves = np.flatnonzero(np.diff(table.first))
        self._starts, self._counts = table.first[self._with_moves], np.diff(table.first)[self._with_moves]
        self.uniform: Chances = np.repeat(1 / self._counts, self._counts)
        movers = np.repeat(table.player[self._with_moves], self._counts)
        self._sides = np.where(table.player[table.successor] == movers, 1, -1).astype(np.int8)
        """This is 1 for an edge after which the same player moves again, and otherwise -1."""

    def chances(self, spec: AgentSpec, left: int | None) -> Chances:
        """Return for each edge the probability that the agent takes it from its position."""
        key = (declared(spec).scoring, spec.temperature, spec.guards_temperature, *self.horizon(spec, left))
        if key not in self._kept:
            if len(self._kept) * self.uniform.nbytes > _KEPT_BYTES:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = self._without_noise(spec, left)
        return self.with_noise(spec, self._kept[key], left)

    def with_noise(self, spec: AgentSpec, own: Chances, left: int | None) -> Chances:
        """Mix the agent's noise into `own`, the probabilities of the moves that it picks itself."""
        return (1 - spec.noise) * own + spec.noise * self._at_random(spec, left) if spec.noise else own

    def horizon(self, spec: AgentSpec, left: int | None) -> tuple[Scoring, int | None]:
        """Return how the agent scores moves, and how deep. `left` affects its moves only through this."""
        agent = declared(spec)
        if agent.scoring is Scoring.EQUAL:
            return Scoring.EQUAL, 1 if left == 1 and (spec.guards_temperature or spec.guards_noise) else 2
        if agent.depth and (left is None or left > agent.depth):
            return Scoring.SEARCH, agent.depth
        # A search that reaches the move cap evaluates nothing: its scores are the truth.
        return Scoring.TRUTH, None if left is None or left > self._longest else left

    def optimal(self, left: int | None) -> NDArray[np.bool_]:
        """Mark the edges that keep their position's value."""
        values = np.sign(self._true_scores(left))
        return values == self.over_moves(np.maximum, values)

    def sound(self, left: int | None) -> NDArray[np.bool_]:
        """Mark the edges that are no blunder."""
        scores = self._true_scores(left)
        merits = merit(np.sign(scores), WIN - np.abs(scores))
        return merits == self.over_moves(np.maximum, merits)

    def over_moves(self, reduce: np.ufunc, by_edge: np.ndarray) -> np.ndarray:
        """Return for each edge the sum or the maximum over all the edges of its position."""
        return np.repeat(reduce.reduceat(by_edge, self._starts), self._counts)

    def _at_random(self, spec: AgentSpec, left: int | None) -> Chances:
        if not spec.guards_noise:
            return self.uniform
        # No blunder lies further off than two plies.
        if (seen := 1 if left == 1 else 2) not in self._guarded:
            sound = self.sound(seen).astype(float)
            self._guarded[seen] = sound / self.over_moves(np.add, sound)
        return self._guarded[seen]

    def _without_noise(self, spec: AgentSpec, left: int | None) -> Chances:
        scoring, depth = self.horizon(spec, left)
        if scoring is Scoring.EQUAL:
            scores = np.zeros(len(self.uniform), np.int32)
        elif scoring is Scoring.SEARCH and depth:
            scores = self._searched_scores(depth)
        else:
            scores = self._true_scores(left)
        weights = scores == self.over_moves(np.maximum, scores)
        if spec.temperature:
            told = self._in_units(scores) if declared(spec).minimax else weights.astype(float)
            told = np.where(self.sound(left), told, -np.inf) if spec.guards_temperature else told
            with np.errstate(over="ignore"):
                weights = np.exp((told - self.over_moves(np.maximum, told)) / spec.temperature)
        return weights / self.over_moves(np.add, weights.astype(float))

    def _searched_scores(self, depth: int) -> Scores:
        """Run plain minimax on all positions at once, going on from the last depth that was asked for."""
        table = self.table
        if self._searched is None or self._searched[0] >= depth:
            ends = table.outcome.astype(np.int32) * WIN
            self._searched = 0, np.where(table.outcome == LIVE, table.evaluation, ends)
        reached, values = self._searched
        for _ in range(reached, depth - 1):
            values[self._with_moves] = np.maximum.reduceat(self._one_ply_back(values), self._starts)
        self._searched = depth - 1, values
        return self._one_ply_back(values)

    def _one_ply_back(self, values: Scores) -> Scores:
        later = values - np.sign(values) * (np.abs(values) >= EVALUATION_LIMIT)
        return later[self.table.successor] * self._sides

    def _true_scores(self, left: int | None) -> Scores:
        scores = self._uncapped_scores
        return scores if left is None else np.where(np.abs(scores) >= WIN - left, scores, 0)

    def _in_units(self, scores: Scores) -> Chances:
        distinct, where = np.unique(scores, return_inverse=True)
        return np.array([in_units(score, self.table.unscale) for score in distinct.tolist()])[where]

    @functools.cached_property
    def _uncapped_scores(self) -> Scores:
        values, plies = table_truth(self.game)
        return self._one_ply_back(values * (WIN - plies))

    @functools.cached_property
    def _longest(self) -> int:
        return int(table_truth(self.game)[1].max())
