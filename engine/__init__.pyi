from .errors import PlymarkError as PlymarkError
from .game import Game as Game
from .position import Position as Position
from .registry import load_game as load_game
