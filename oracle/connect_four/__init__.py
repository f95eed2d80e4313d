"""Connect Four's oracle: a bitboard search to the end of the game, with an optional opening book."""

from ...engine.game import Game
from ..protocol import Oracle
from .oracle import DEFAULT_BUDGET, ConnectFourOracle


def load(game: Game, budget: int | None) -> Oracle:
    # Before any move is timed: this reads the book, and outgrows the first table, so loading both kernels.
    ConnectFourOracle(budget=5000).verdict(game.start())
    return ConnectFourOracle(budget or DEFAULT_BUDGET)
