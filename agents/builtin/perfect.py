"""The oracle as a player: the one agent that may read the answers."""

import contextlib
import time
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.errors import OutOfTimeError
from ...engine.game import Game
from ...engine.position import Position, identity
from ...oracle.protocol import BestMoves, Oracle, Value, Verdict
from ...oracle.registry import has_solver, load_oracle
from ..protocol import Capabilities, Chooser, Reply, Scoring
from ..seeding import pick
from ..specs.options import Number

OPTIONS = {"budget": Number(1)}

_BUDGET_GROWTH = 4
_LARGEST_GROWN_BUDGET_NODES = 10**8


def capabilities(options: Mapping[str, Any]) -> Capabilities:
    return Capabilities(scoring=Scoring.TRUTH)


def build(game: Game, options: Mapping[str, Any], scored: bool) -> Chooser:
    oracle = load_oracle(game, options.get("budget"))
    if "budget" not in options and not has_solver(game):
        return _Finisher(game, oracle, scored)
    return lambda position, rng, deadline: _reply(
        oracle.best_moves(position, deadline), position, rng, scored
    )


def _reply(best: BestMoves, position: Position, rng: np.random.Generator, scored: bool) -> Reply:
    scores = {move: float(move in best.moves) for move in position.moves()} if scored else None
    return Reply(pick(best.moves, rng), scores=scores, unproved=not best.proved)


class _Finisher:
    """Chooses by the proof search, which may keep a win without bringing it nearer.

    Each time that a won position comes again in a game, it searches further for the rest of that game.
    """

    def __init__(self, game: Game, oracle: Oracle, scored: bool) -> None:
        self._game, self._usual, self._scored = game, oracle, scored
        self.reset()

    def reset(self) -> None:
        self._larger: Oracle | None = None
        self._seen: set[Hashable] = set()
        self._can_grow = True

    def __call__(self, position: Position, rng: np.random.Generator, deadline: float) -> Reply:
        best = self._usual.best_moves(position, deadline)
        is_repeat = (key := identity(position)) in self._seen
        self._seen.add(key)
        if self._larger or (is_repeat and self._can_grow):
            # Half the time is kept back, so that the larger search never makes the move late.
            with contextlib.suppress(OutOfTimeError):
                best = self._search_further(position, is_repeat, (time.perf_counter() + deadline) / 2) or best
        return _reply(best, position, rng, self._scored)

    def _search_further(self, position: Position, is_repeat: bool, deadline: float) -> BestMoves | None:
        oracle = self._larger or self._usual
        if is_repeat and self._can_grow and oracle.verdict(position, deadline) == Verdict(Value.WIN, None):
            assert oracle.budget
            larger, self._can_grow = load_oracle(self._game, oracle.budget * _BUDGET_GROWTH), False
            best = larger.best_moves(position, deadline)
            self._larger, self._can_grow = larger, oracle.budget < _LARGEST_GROWN_BUDGET_NODES
            return best
        return self._larger.best_moves(position, deadline) if self._larger else None


def table_truth(game: Game) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """Return the value and the distance of each position in a game's move table, with no move cap."""
    from ...oracle.retrograde import table_oracle

    oracle = table_oracle(game)
    return oracle.values, oracle.plies
