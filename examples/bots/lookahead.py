"""A bot for any game, as a function and as a class.

plymark run shift-three -a examples/bots/lookahead.py:choose:depth=1..3
"""

from minimax import score_moves


def choose(position, rng, depth=2):
    scores, nodes = score_moves(position, depth)
    best = [move for move, score in scores.items() if score == max(scores.values())]
    return {"move": best[rng.integers(len(best))], "scores": scores, "nodes": nodes}


class Bot:
    """Looks one ply further with each move of a game, up to `depth`."""

    def __init__(self, depth=3):
        self.depth = depth
        self.reset()

    def reset(self):
        self.moves_made = 0

    def choose(self, position, rng):
        self.moves_made += 1
        return choose(position, rng, min(self.moves_made + 1, self.depth))
