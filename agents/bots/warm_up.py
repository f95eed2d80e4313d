"""The position of a bot's warm-up."""

import random

from ...engine.game import Game
from ...engine.position import Position


def practice_position(game: Game) -> Position | None:
    """A quarter of the way into a fixed random game: at the start, bots use a book or think for ever."""
    rng = random.Random(0)
    line = [game.start()]
    while len(line) < 40 and (moves := line[-1].moves()):
        line.append(line[-1].play(rng.choice(moves)))
    position = line[len(line) // 4]
    return position if position.moves() else None
