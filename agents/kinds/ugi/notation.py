"""How one engine writes positions and moves. UGI leaves both to the engine."""

import random
import re
import string
from collections.abc import Sequence

from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ....engine.notation import split_line
from ....engine.position import Position
from ...bots.answers import Answer
from ..columns import board_shape

CHOICES = {"position": ("text", "moves", "board"), "columns": ("from-1", "from-0", "letters", "capitals")}
"""The options that declare it."""
_DISCS = ".ry"
_PLIES_TRIED = 6


class Notation:
    """By default the game's own. Raises PlymarkError for one that the game cannot be written in."""

    def __init__(self, game: Game, position: str = "", columns: str = "from-1") -> None:
        self._game = game
        self._declared = {"position": position, "columns": columns}
        self._start = str(game.start())
        self.width = (board_shape(game) or (0, 0))[1]
        """The number of columns, if moves are columns; else 0."""
        self._form = position or (
            "text" if columns == "from-1" else "moves" if self._prints_its_moves() else "board"
        )
        for name, value in (("position", self._form), ("columns", columns)):
            if value not in CHOICES[name]:
                raise PlymarkError(f"{name} must be one of {', '.join(CHOICES[name])}, not {quoted(value)}.")
        if not self.width and (self._form == "board" or columns != "from-1"):
            raise PlymarkError(f"That notation is for discs dropped into columns, which {game.name} is not.")
        spellings = {
            "from-0": map(str, range(self.width)),
            "letters": string.ascii_lowercase,
            "capitals": string.ascii_uppercase,
        }
        self._words = dict(zip(map(str, range(1, self.width + 1)), spellings.get(columns, ()), strict=False))
        self._moves = {word: move for move, word in self._words.items()}
        if self._form == "moves" and not self._prints_its_moves():
            raise PlymarkError(
                f"A position of {game.name} does not keep the moves that led to it, so it cannot be sent as "
                'moves. Declare position = "text".'
            )

    def declared(self, **choices: str) -> "Notation":
        return Notation(
            self._game, **self._declared | {name: value.lower() for name, value in choices.items()}
        )

    def describe(self, position: Position) -> str:
        """What follows `position`."""
        if str(position) == self._start:
            return "startpos"
        if self._form == "board":
            return f"fen {self._board_fen(position)}"
        if self._form == "moves":
            return f"startpos moves {' '.join(self._words.get(move, move) for move in self._line(position))}"
        text = "/".join(str(self._game.own(position)).splitlines())
        return f"fen {''.join(self._words.get(letter, letter) for letter in text) if self._words else text}"

    def translated(self, answer: Answer) -> Answer:
        """With the game's own moves."""
        if self._moves:
            if answer.move not in self._moves:
                # Left as it is, a `7` counted from 0 would pass for the last column.
                answer.wrong = f"It played {quoted(answer.move)}. Its columns are {', '.join(self._moves)}."
            answer.move = self._moves.get(answer.move, answer.move)
            if answer.scores:
                answer.scores = {self._moves.get(word): score for word, score in answer.scores.items()}
        return answer

    def is_letter(self, word: str) -> bool:
        return len(word) == 1 and word.lower() in string.ascii_lowercase[: self.width]

    def advice(self, said: str) -> str:
        """For a move that failed."""
        if said == "0" and self.width and not self._words:
            return 'If it counts columns from 0, all its moves were misread. Declare columns = "from-0".'
        return ""

    def _board_fen(self, position: Position) -> str:
        """As in kz04px/faeries: the rows from the top, and the mover. Some engines refuse a third field."""
        board = self._game.fields(position)["board"]
        rows = "/".join("".join(_DISCS[cell] for cell in row) for row in board)
        packed = re.sub(r"\.+", lambda gap: str(len(gap[0])), rows)
        return f"{packed} {_DISCS[position.player + 1]}"

    def _line(self, position: Position) -> Sequence[str]:
        text = str(position)
        if self.width and text.isdigit():
            return text
        return split_line(text.rpartition(" after ")[2])

    def _prints_its_moves(self) -> bool:
        rng, position, line = random.Random(0), self._game.start(), []
        while len(line) < _PLIES_TRIED and (moves := position.moves()):
            line.append(rng.choice(moves))
            position = position.play(line[-1])
        if " after " in str(position) and self._game.has_table():
            return False  # Those that come from its table print no moves.
        try:
            return list(self._line(position)) == line
        except PlymarkError:
            return False
