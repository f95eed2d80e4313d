"""The positions that a bot is asked about before it is graded."""

import random

from ...engine.game import Game
from ...engine.position import Position

_MOST_PLIES = 40


def warm_up_game(game: Game) -> list[Position]:
    """Return the live positions at the start of one fixed random game."""
    return [position for position in _random_line(game) if position.moves()]


def warm_up_position(game: Game) -> Position | None:
    """Return a position a quarter into that game: at the start, bots use a book or think for ever."""
    line = _random_line(game)
    position = line[len(line) // 4]
    return position if position.moves() else None


def _random_line(game: Game) -> list[Position]:
    rng = random.Random(0)
    line = [game.start()]
    while len(line) < _MOST_PLIES and (moves := line[-1].moves()):
        line.append(line[-1].play(rng.choice(moves)))
    return line
