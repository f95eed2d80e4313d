"""Finding a game's oracle."""

import functools
import importlib

from ..engine.errors import PlymarkError
from ..engine.game import Game
from ..engine.registry import load_game
from .protocol import Oracle


def load_oracle(game: str | Game, budget: int | None = None) -> Oracle:
    """The oracle of a game. `budget` limits the nodes spent on a position; None is the oracle's default."""
    if budget is not None and budget < 1:
        raise PlymarkError(f"The budget must be at least 1 node, not {budget}.")
    return _load(load_game(game), budget)


# Few are kept, since an oracle may hold large tables.
@functools.lru_cache(maxsize=2)
def _load(game: Game, budget: int | None) -> Oracle:
    return importlib.import_module(f".{game.oracle}", __package__).load(game, budget)
