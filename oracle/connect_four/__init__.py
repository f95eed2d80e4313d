"""Connect Four's oracle: a bitboard search to the end of the game, with an optional opening book."""

from ...engine.connect_four import GAME
from ...engine.game import Game
from ..protocol import Oracle
from .oracle import DEFAULT_BUDGET, ConnectFourOracle

_WARM_UP = "24335477"
"""Hard enough that the table grows, so that every kernel is loaded before a move is timed."""


def load(game: Game, budget: int | None) -> Oracle:
    ConnectFourOracle(budget=5000, use_book=False).verdict(GAME.parse(_WARM_UP))
    return ConnectFourOracle(budget or DEFAULT_BUDGET)
