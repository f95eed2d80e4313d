"""This module finds and loads a game's oracle."""

import functools
import importlib

from ..engine.errors import PlymarkError
from ..engine.game import Game
from ..engine.registry import load_game
from .openspiel import TranslatedOracle
from .protocol import Oracle
from .user import CHECK_BUDGET, CheckedOracle

_MAX_BUDGET_NODES = 10**15


def load_oracle(game: str | Game, budget: int | None = None) -> Oracle:
    """Return the oracle of a game.

    `budget` limits the nodes spent on a position; None is the oracle's default.
    """
    check_budget(budget)
    return _load(load_game(game), budget)


def has_solver(game: Game) -> bool:
    """Return whether the game has a table or a solver of its own.

    Any other game has only the proof search.
    """
    return game.oracle != "retrograde" or bool(game.rules and game.rules.same_as) or game.has_table()


def check_budget(budget: int | None) -> None:
    if budget is not None and not 1 <= budget <= _MAX_BUDGET_NODES:
        raise PlymarkError(f"The budget must be from 1 to {_MAX_BUDGET_NODES:,} nodes, not {budget}.")


# Few are kept, since an oracle may hold large tables.
@functools.lru_cache(maxsize=2)
def _load(game: Game, budget: int | None) -> Oracle:
    if game.user_oracle:
        return CheckedOracle(game, game.user_oracle, _load_built_in(game, budget or CHECK_BUDGET))
    return _load_built_in(game, budget)


def _load_built_in(game: Game, budget: int | None) -> Oracle:
    if game.rules and game.rules.same_as:
        ours = load_game(game.rules.same_as)
        return TranslatedOracle(game, ours, _load_built_in(ours, budget))
    module = game.oracle if has_solver(game) else "search"
    return importlib.import_module(f".{module}", __package__).load(game, budget)
