"""Compute exact rates over all reachable positions: what a run on all of them gives on average."""

import collections
import functools

import numpy as np

from ....agents.builtin.distributions import distributions
from ....agents.specs.spec import AgentSpec
from ....engine.game import Game
from ....engine.position import plies_left
from ...measure.matches.bot_moves import BotMoves

RATES = ("optimal", "decisive", "blunders")


class Census:
    def __init__(self, game: Game, bots: BotMoves | None = None) -> None:
        self._bots = bots
        self._moves = moves = distributions(game)
        table = moves.table
        by_clock = collections.defaultdict(list)
        capped = plies_left(game.start()) is not None
        for index in table.reachable_live.tolist():
            by_clock[plies_left(table.position(index)) if capped else None].append(index)
        self.sizes: dict[str, int] = dict.fromkeys(RATES, 0)
        """How many positions each rate is a share of."""
        # For each rate and clock, the edges that count as a miss.
        self._misses: dict[str, dict[int | None, np.ndarray]] = {name: {} for name in RATES}
        owners = np.repeat(np.arange(len(table), dtype=np.int32), np.diff(table.first))
        for left, indices in by_clock.items():
            edges = table.edges(np.array(indices))
            mistakes, blunders = (edges[~good(left)[edges]] for good in (moves.optimal, moves.sound))
            for name, misses in zip(RATES, (mistakes, mistakes, blunders), strict=True):
                self._misses[name][left] = misses
                self.sizes[name] += len(indices) if name == "optimal" else len(np.unique(owners[misses]))

    def rate(self, spec: AgentSpec, name: str) -> float | None:
        """Return the rate, or None if no position counts. A user's bot must have been asked everywhere."""
        if not self.sizes[name]:
            return None
        if not spec.is_bot or not self._bots:
            chances = functools.partial(self._moves.chances, spec)
        else:
            chances = self._bots.earliest_chances(spec)
        missed = sum(chances(left)[edges].sum() for left, edges in self._misses[name].items())
        share = float(missed) / self.sizes[name]
        return share if name == "blunders" else 1 - share
