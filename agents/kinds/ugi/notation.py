"""The ways in which an engine may write positions and moves, and the positions that tell them apart."""

import functools
import itertools
import random
import re
import string

from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ....engine.lines import Line
from ....engine.position import Position
from ..columns import board_shape
from ..replies import RawReply

CHOICES = {"position": ("text", "moves", "board"), "columns": ("from-1", "from-0", "letters", "capitals")}
"""The options that declare a notation, and their values."""
_DISCS = ".ry"
_TEST_POSITIONS = 7
_PLIES_TO_FIND_TESTS = 4000


class Notation:
    """One form of `position`, with one way to name columns."""

    def __init__(self, game: Game, form: str, columns: str) -> None:
        self._game, self._form = game, form
        self.takes_line = form == "moves"
        self._start = str(game.start())
        width = _width(game)
        self.declaration = f'position = "{form}", columns = "{columns}"' if width else f'position = "{form}"'
        spellings = {
            "from-0": map(str, range(width)),
            "letters": string.ascii_lowercase,
            "capitals": string.ascii_uppercase,
        }
        self._words = dict(zip(map(str, range(1, width + 1)), spellings.get(columns, ()), strict=False))
        self._moves = {word: move for move, word in self._words.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Notation) and other.declaration == self.declaration

    def word(self, move: str) -> str:
        """Return the engine's word for a move."""
        return self._words.get(move, move)

    def describe(self, position: Position, line: Line | None) -> str:
        """Return the command that sends a position."""
        if self.takes_line and line:
            return f"position startpos moves {' '.join(map(self.word, line))}"
        if str(position) == self._start or (self.takes_line and line == ()):
            return "position startpos"
        if self._form == "board":
            return f"position fen {self._board_fen(position)}"
        text = "/".join(str(self._game.own(position)).splitlines())
        return f"position fen {''.join(map(self.word, text)) if self._words else text}"

    def translate(self, reply: RawReply) -> RawReply:
        """Replace the engine's words in an answer with the game's moves."""
        if self._moves:
            if reply.move not in self._moves:
                # Left as it is, a `7` counted from 0 would pass for the last column.
                reply.wrong = f"It played {quoted(reply.move)}. Its columns are {', '.join(self._moves)}."
            reply.move = self._moves.get(reply.move, reply.move)
            if reply.scores:
                reply.scores = {self._moves.get(word): score for word, score in reply.scores.items()}
        return reply

    def _board_fen(self, position: Position) -> str:
        """Write the rows from the top, then the mover, as kz04px/faeries does."""
        board = self._game.fields(position)["board"]
        rows = "/".join("".join(_DISCS[cell] for cell in row) for row in board)
        packed = re.sub(r"\.+", lambda gap: str(len(gap[0])), rows)
        return f"{packed} {_DISCS[position.player + 1]}"


def notations(game: Game, position: str = "", columns: str = "") -> list[Notation]:
    """Return the notations that suit the game and what the user declared, the game's own first."""
    for name, value in (("position", position), ("columns", columns)):
        if value and value not in CHOICES[name]:
            raise PlymarkError(f"{name} must be one of {', '.join(CHOICES[name])}, not {quoted(value)}.")
    has_columns = _width(game) > 0
    if not has_columns and (position == "board" or columns not in ("", "from-1")):
        raise PlymarkError(f"That notation is for discs dropped into columns, which {game.name} is not.")
    pairs = dict.fromkeys(
        [("text", "from-1"), *itertools.product(("moves", "board", "text"), CHOICES["columns"])]
    )
    return [
        Notation(game, form, spelling)
        for form, spelling in pairs
        if position in ("", form) and columns in ("", spelling)
        if has_columns or (form != "board" and spelling == "from-1")
    ]


@functools.lru_cache(maxsize=4)
def forced_positions(game: Game) -> list[tuple[Position, Line]]:
    """Return positions with one legal move, a different move in each, and their lines. Some games have none.

    Every column gets one, because an engine that counts from another number is often right by chance.
    """
    rng, openings = random.Random(0), list(game.start().moves())
    wanted, plies = max(_width(game), _TEST_POSITIONS), 0
    found: dict[str, tuple[Position, Line]] = {}
    while openings and len(found) < wanted and plies < _PLIES_TO_FIND_TESTS:
        avoided = rng.choice([move for move in openings if move not in found] or openings)
        positions, moves = _long_game(game.start(), avoided, rng, _PLIES_TO_FIND_TESTS - plies)
        plies += len(positions)
        forced = [at for at, position in enumerate(positions) if len(position.moves()) == 1]
        # Some engines give no move in a lost position, or on the last free cell.
        for at in reversed(forced) if positions[-1].outcome() else forced:
            found.setdefault(positions[at].moves()[0], (positions[at], moves[:at]))
    return [found[move] for move in sorted(found)][:wanted]


def _long_game(
    start: Position, avoided: str, rng: random.Random, most_plies: int
) -> tuple[list[Position], Line]:
    """Play at random, but put off both the move `avoided` and the end of the game."""
    positions, line = [start], []
    while len(positions) <= most_plies and (moves := (last := positions[-1]).moves()):
        others = [move for move in moves if move != avoided] or [avoided]
        shuffled = rng.sample(others, len(others))
        line.append(next((move for move in shuffled if last.play(move).moves()), others[0]))
        positions.append(last.play(line[-1]))
    return positions, tuple(line)


def _width(game: Game) -> int:
    """Return the number of columns, or 0 if the game's moves are not columns."""
    return (board_shape(game) or (0, 0))[1]
