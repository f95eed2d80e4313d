"""A position of Shift Three, and its notation."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...errors import PlymarkError, quoted
from ...kernels.compiled_rules import LIVE
from . import boards
from .boards import MOVES, NOT_LEGAL

MOVE_CAP = 60

# Lists are several times quicker than arrays to read one item from.
_NEXT_BOARD: list[list[list[int]]] = boards.NEXT_BOARD.tolist()
_NEXT_OFFSETS: list[list[int]] = boards.NEXT_OFFSETS.tolist()
_OUTCOME: list[list[int]] = boards.OUTCOME.tolist()
_EVALUATION: list[list[int]] = boards.EVALUATION.tolist()
_CENTRED = boards.offsets_number(0, 0, 0)
_OFFSETS: list[tuple[int, ...]] = [*map(tuple, boards.OFFSETS.tolist())]
_OFFSETS_TEXT = ["".join("lcr"[offset + 1] for offset in offsets) for offsets in _OFFSETS]


@dataclass(frozen=True, slots=True, repr=False)
class ShiftThree:
    _board: int = 0
    _offsets: int = _CENTRED
    player: int = 0
    plies: int | None = 0
    """The plies played.

    It is None where the notation left them out, and the move cap then stays 60 plies away.
    """

    @property
    def board(self) -> NDArray[np.int8]:
        """Return the cells, top row first: 0 empty, 1 `x`, 2 `o`."""
        return boards.CELLS[self._board]

    @property
    def offsets(self) -> tuple[int, ...]:
        """Return the rows' offsets, top row first: -1 left, 0 centre, 1 right."""
        return _OFFSETS[self._offsets]

    @property
    def plies_left(self) -> int:
        return MOVE_CAP - (self.plies or 0)

    def key(self) -> int:
        """Return the position's number in the move table."""
        return (self._board * 27 + self._offsets) * 2 + self.player

    def moves(self) -> tuple[str, ...]:
        if self.outcome() is not None:
            return ()
        return _drops(self._board) + _shifts(self._offsets)

    def play(self, move: str) -> ShiftThree:
        if move not in self.moves():
            raise PlymarkError(f"{move!r} is not a legal move in {self}.")
        number = MOVES.index(move)
        return ShiftThree(
            _NEXT_BOARD[self._board][self.player][number],
            _NEXT_OFFSETS[self._offsets][number],
            1 - self.player,
            None if self.plies is None else self.plies + 1,
        )

    def outcome(self) -> int | None:
        outcome = _OUTCOME[self._board][self.player]
        if outcome != LIVE:
            return outcome
        return 0 if self.plies == MOVE_CAP else None

    def evaluate(self) -> int:
        """Score open lines: 1 with one of the mover's discs, and 10 with two, less the opponent's."""
        return _EVALUATION[self._board][self.player]

    def __str__(self) -> str:
        clock = f" {self.plies}" if self.plies else ""
        return f"{_board_text(self._board)} {_OFFSETS_TEXT[self._offsets]} {'xo'[self.player]}{clock}"

    def __reduce__(self) -> tuple[type, tuple[int | None, ...]]:
        return ShiftThree, (self._board, self._offsets, self.player, self.plies)

    def __repr__(self) -> str:
        return f"ShiftThree.parse({str(self)!r})"

    @classmethod
    def parse(cls, text: str) -> ShiftThree:
        try:
            return _parse(text)
        except PlymarkError as cause:
            raise PlymarkError(
                f"{quoted(text)} is not a Shift Three position: {cause}. "
                "Write one like '.../.../.x. ccc o 1', or 'start', or moves such as 'd2 d1 r1'."
            ) from None


def numbered(key: int) -> ShiftThree:
    """Return the position whose `key()` this is, with no clock unless it is the start."""
    rest, player = divmod(key, 2)
    board, offsets = divmod(rest, 27)
    return ShiftThree(board, offsets, player, 0 if key == 2 * _CENTRED else None)


def start_clock(position: ShiftThree) -> ShiftThree:
    """Set an unknown clock to the fewest plies that the discs, offsets and side to move need."""
    if position.plies is not None:
        return position
    plies = int(np.count_nonzero(position.board) + np.count_nonzero(position.offsets))
    return replace(position, plies=plies + (plies + position.player) % 2)


# A census reads each of the 63,806 live positions again for every agent.
@functools.lru_cache(maxsize=1 << 16)
def _parse(text: str) -> ShiftThree:
    fields = text.lower().split()
    if len(fields) not in (3, 4):
        raise PlymarkError("it needs the rows, their offsets and the side to move, with spaces between")
    rows, offsets, side, clock = (*fields, "0")[:4]
    board = _board_number(rows)
    if offsets not in _OFFSETS_TEXT:
        raise PlymarkError("the offsets must be three of the letters l, c and r")
    if side not in ("x", "o"):
        raise PlymarkError("the side to move must be x or o")
    if not (clock.isascii() and clock.isdigit() and len(clock) <= 2) or (plies := int(clock)) > MOVE_CAP:
        raise PlymarkError(f"the plies played must be a number from 0 to {MOVE_CAP}")
    if 0 < plies < 9 - rows.count("."):
        raise PlymarkError(f"it has more discs than plies played ({plies})")
    parts = board, _OFFSETS_TEXT.index(offsets), "xo".index(side)
    return ShiftThree(*parts, plies or (0 if parts == (0, _CENTRED, 0) else None))


@functools.cache
def _board_number(rows: str) -> int:
    if not re.fullmatch(r"[.xo]{3}/[.xo]{3}/[.xo]{3}", rows):
        raise PlymarkError("the board must be three rows of three cells (x, o or .), with / between")
    cells = np.array([".xo".index(cell) for cell in rows.replace("/", "")], np.int8)
    board = int(boards.board_numbers(cells)[0])
    if board == NOT_LEGAL:
        raise PlymarkError("a disc floats above an empty cell (the top row comes first)")
    return board


@functools.cache
def _board_text(board: int) -> str:
    return "/".join("".join(".xo"[cell] for cell in row) for row in boards.CELLS[board].tolist())


@functools.cache
def _drops(board: int) -> tuple[str, ...]:
    return tuple(MOVES[move] for move in range(3) if _NEXT_BOARD[board][0][move] != NOT_LEGAL)


@functools.cache
def _shifts(offsets: int) -> tuple[str, ...]:
    return tuple(MOVES[move] for move in range(3, 9) if _NEXT_OFFSETS[offsets][move] != NOT_LEGAL)
