"""A bot in an installed package. It takes a win in one, and else plays at random.

pip install ./examples/bots/package
plymark run shift-three -a greedy
"""

import random


def choose(position):
    for move in position.moves():
        after = position.play(move)
        if after.outcome() == (1 if after.player == position.player else -1):
            return move
    return random.choice(position.moves())
