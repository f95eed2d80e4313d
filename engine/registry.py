"""Finding a game by its spec."""

import importlib

from .errors import unknown
from .game import Game

BUILT_IN = {"shift-three": "shift_three", "qubic": "qubic", "connect-four": "connect_four"}


def load_game(name: str | Game) -> Game:
    """The game that a spec such as `shift-three` names."""
    if isinstance(name, Game):
        return name
    if module := BUILT_IN.get(name.lower()):
        return importlib.import_module(f".{module}", __package__).GAME
    raise unknown("game", name, BUILT_IN)
