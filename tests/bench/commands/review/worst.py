"""A bot that blunders whenever it can."""

from plymark.agents.tactics import sound_moves


def choose(position):
    sound = sound_moves(position)
    return min(position.moves(), key=lambda move: move in sound)
