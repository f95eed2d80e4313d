"""The agent that plays a uniformly random legal move."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...engine.game import Game
from ...engine.position import Position
from ..protocol import Capabilities, Chooser, Reply, Scoring
from ..seeding import pick
from ..specs.options import Number

OPTIONS: dict[str, Number] = {}


def capabilities(options: Mapping[str, Any]) -> Capabilities:
    return Capabilities(scoring=Scoring.EQUAL)


def build(game: Game, options: Mapping[str, Any], scored: bool) -> Chooser:
    def choose(position: Position, rng: np.random.Generator, deadline: float) -> Reply:
        moves = position.moves()
        return Reply(pick(moves, rng), scores=dict.fromkeys(moves, 0.0) if scored else None)

    return choose
