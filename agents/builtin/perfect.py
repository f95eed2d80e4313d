"""The oracle as a player: the one agent that may read the answers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.game import Game
from ...engine.position import Position
from ...oracle.registry import load_oracle
from ..protocol import Capabilities, Chooser, Reply, Scoring
from ..seeding import pick
from ..specs.options import Number

OPTIONS = {"budget": Number(1)}


def capabilities(options: Mapping[str, Any]) -> Capabilities:
    return Capabilities(scoring=Scoring.TRUTH)


def build(game: Game, options: Mapping[str, Any], scored: bool) -> Chooser:
    oracle = load_oracle(game, options.get("budget"))

    def choose(position: Position, rng: np.random.Generator, deadline: float) -> Reply:
        best = oracle.best_moves(position, deadline)
        scores = {move: float(move in best.moves) for move in position.moves()} if scored else None
        return Reply(pick(best.moves, rng), scores=scores, unproved=not best.proved)

    return choose


def table_truth(game: Game) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """Return the value and the distance of each position in a game's move table, with no move cap."""
    from ...oracle.retrograde import table_oracle

    oracle = table_oracle(game)
    return oracle.values, oracle.plies
