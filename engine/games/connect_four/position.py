"""The rules and notation of Connect Four."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field

import numpy as np

from ...errors import PlymarkError, quoted
from .bitboard import (
    BOARD,
    BOTTOM,
    COLUMNS,
    ROWS,
    STEPS,
    STRIDE,
    column_cells,
    has_four,
    open_lines,
    playable,
)
from .boards import columns_played, is_board

MOVES = {str(column + 1): column_cells(column) for column in range(COLUMNS)}
"""The cells of each move's column."""
BITS = np.array(
    [[STRIDE * column + row for column in range(COLUMNS)] for row in reversed(range(ROWS))], np.int64
)
"""The bit of each cell, top row first."""
_TOP_ROW = BOTTOM << ROWS - 1
_LETTERS = str.maketrans("abcdefg", "1234567")
_PLAIN_GAME = re.compile("[1-7]{1,42}")
_PLAINLY_SCORED = re.compile(r"[1-7]{2,}+(?=.*[-089.]) -?(1?[0-9]|2[01]|1000)( -?[0-9.]+)*")
LINE_SCORES = (1, 10, 50)
"""The score of a line free of enemy discs, with one, two and three discs in it."""


@dataclass(frozen=True, slots=True, repr=False)
class ConnectFour:
    """Positions with the same discs are equal, though each prints as the moves that led to it."""

    mine: int = 0
    filled: int = 0
    played: str = field(default="", compare=False)

    @classmethod
    def parse(cls, text: str) -> ConnectFour:
        """Read the columns played, such as `4453`, or a board, or `start`."""
        if _PLAIN_GAME.fullmatch(text) and (position := cls._live_after(text)):
            return position
        position = cls()
        if text.strip().lower() == "start":
            return position
        refusal = f"{quoted(text)} is not a Connect Four position"
        try:
            moves = _moves_in(text)
        except PlymarkError as cause:
            raise PlymarkError(f"{refusal}: {cause}.") from None
        for number, move in enumerate(moves, 1):
            if move not in position.moves():
                cause = f"column {move} is full" if position.moves() else "the game is over"
                raise PlymarkError(f"{refusal}: {cause} before move {number}.")
            position = position.play(move)
        return position

    @classmethod
    def _live_after(cls, columns: str) -> ConnectFour | None:
        """Play the columns quickly, or return None if the game is illegal or won.

        A four never goes away, so one test at the end is enough.
        """
        mine = filled = 0
        for move in columns:
            if not (cell := (filled + BOTTOM) & MOVES[move]):
                return None
            mine ^= filled
            filled |= cell
        return None if has_four(mine) or has_four(mine ^ filled) else cls(mine, filled, columns)

    @property
    def player(self) -> int:
        return len(self.played) % 2

    @property
    def line_played(self) -> tuple[str, ...]:
        return tuple(self.played)

    @property
    def theirs(self) -> int:
        return self.mine ^ self.filled

    @property
    def board(self) -> np.ndarray:
        """Return six rows of seven, top row first: 0 empty, 1 `x`, 2 `o`."""
        second = self.mine if self.player else self.theirs
        board = ((self.filled >> BITS & 1) + (second >> BITS & 1)).astype(np.int8)
        board.flags.writeable = False
        return board

    def moves(self) -> tuple[str, ...]:
        if has_four(self.theirs):
            return ()
        return _open_columns(self.filled & _TOP_ROW)

    def play(self, move: str) -> ConnectFour:
        cell = playable(self.filled) & MOVES.get(move, 0)
        if not cell or has_four(self.theirs):
            legal = " ".join(self.moves()) or "none"
            raise PlymarkError(f"{move!r} cannot be played in {self}. The legal moves are: {legal}.")
        return ConnectFour(self.theirs, self.filled | cell, self.played + move)

    def outcome(self) -> int | None:
        if has_four(self.theirs):
            return -1
        return 0 if self.filled == BOARD else None

    def evaluate(self) -> int:
        """Return the mover's total of LINE_SCORES for open lines, less the opponent's."""
        return _line_total(self.mine, self.theirs) - _line_total(self.theirs, self.mine)

    def __str__(self) -> str:
        return self.played or "start"

    def __repr__(self) -> str:
        return f"<ConnectFour {self}>"


@functools.cache
def _open_columns(top_row: int) -> tuple[str, ...]:
    return tuple(move for move, cells in MOVES.items() if not cells & top_row)


def _moves_in(text: str) -> str:
    if is_board(text):
        return columns_played(text)
    if text.count("[") > 1:
        raise PlymarkError("it holds several lists, but is not a board of six rows of seven")
    words = re.sub(r"[,\[\]\"']", " ", text.lower()).split()
    if re.fullmatch("[a-g]+", "".join(words)):
        words = [word.translate(_LETTERS) for word in words]
    elif _PLAINLY_SCORED.fullmatch(" ".join(words)):
        words = words[:1]
    # All in one word or each in its own: in `4453 1`, the 1 may be a move or a score.
    if re.fullmatch("[1-7]+", moves := "".join(words)) and len(words) in (1, len(moves)):
        return moves
    cause = (
        "columns count from 1, not 0"
        if re.fullmatch("[0-6]+", moves) and "0" in moves
        else "it is in no known form"
    )
    raise PlymarkError(f"{cause}. Give the columns played, each 1 to 7, as in 4453; or a board; or start")


def _line_total(discs: int, enemy: int) -> int:
    return sum(
        score * lines.bit_count()
        for step in STEPS
        for score, lines in zip(LINE_SCORES, open_lines(discs, enemy, step), strict=True)
    )
