"""The rules of Shift Three, worked out once for all 3,375 settled boards.

A board is its number in `CELLS`. Row 0 is the top. The three rows' offsets are one number too, in base 3.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from ...kernels.compiled_rules import LIVE

MOVES = ("d1", "d2", "d3", "l1", "l2", "l3", "r1", "r2", "r3")
NOT_LEGAL = -1

_SQUARES = np.arange(9).reshape(3, 3)
LINES = np.vstack([_SQUARES, _SQUARES.T, _SQUARES.diagonal(), np.fliplr(_SQUARES).diagonal()])

_COLUMNS = [(0,) * (3 - n) + discs for n in range(4) for discs in itertools.product((1, 2), repeat=n)]
CELLS = np.array(list(itertools.product(_COLUMNS, repeat=3)), np.int8).transpose(0, 2, 1).copy()
OFFSETS = np.array(list(itertools.product((-1, 0, 1), repeat=3)), np.int8)
CELLS.flags.writeable = OFFSETS.flags.writeable = False

_DIGITS = 3 ** np.arange(9)
_NUMBERS = np.full(3**9, NOT_LEGAL, np.int32)
_NUMBERS[CELLS.reshape(-1, 9) @ _DIGITS] = np.arange(len(CELLS))

# (direction, row) of each shift, in the order of MOVES, where rows count from the bottom.
_SHIFTS = [(direction, row) for direction in (-1, 1) for row in (2, 1, 0)]


def board_numbers(cells: NDArray[np.int8]) -> NDArray[np.int32]:
    """Return the number of each 3×3 board; NOT_LEGAL where a disc floats."""
    return _NUMBERS[cells.reshape(-1, 9) @ _DIGITS]


def offsets_number(top: int, middle: int, bottom: int) -> int:
    return 9 * top + 3 * middle + bottom + 13


def _settled(cells: NDArray[np.int8]) -> NDArray[np.int32]:
    empty_first = np.argsort(cells != 0, axis=1, kind="stable")
    return board_numbers(np.take_along_axis(cells, empty_first, axis=1))


def _dropped(column: int, player: int) -> NDArray[np.int32]:
    cells = CELLS.copy()
    cells[:, 0, column] = player + 1
    return np.where(CELLS[:, 0, column] == 0, _settled(cells), NOT_LEGAL)


def _shifted(direction: int, row: int) -> NDArray[np.int32]:
    cells = CELLS.copy()
    cells[:, row] = np.roll(cells[:, row], direction, axis=1)
    # The disc that rolled round is the one pushed over the edge.
    cells[:, row, 0 if direction == 1 else 2] = 0
    return _settled(cells)


def _next_boards() -> NDArray[np.int32]:
    shifts = [_shifted(*shift) for shift in _SHIFTS]
    by_player = [[_dropped(column, player) for column in range(3)] + shifts for player in (0, 1)]
    return np.array(by_player, np.int32).transpose(2, 0, 1)


def _next_offsets() -> NDArray[np.int32]:
    after = np.tile(np.arange(len(OFFSETS), dtype=np.int32)[:, None], len(MOVES))
    for move, (direction, row) in enumerate(_SHIFTS, 3):
        after[:, move] += direction * 3 ** (2 - row)
        after[OFFSETS[:, row] == direction, move] = NOT_LEGAL
    return after


NEXT_BOARD = _next_boards()
"""The board after a move, indexed by board, player and move."""
NEXT_OFFSETS = _next_offsets()
"""The offsets after a move, indexed by offsets and move."""

# Discs in each line, by board and player.
_OWN = np.stack([(CELLS.reshape(-1, 9)[:, LINES] == mark).sum(axis=2) for mark in (1, 2)], axis=1)
_HAS_LINE = (_OWN == 3).any(axis=2)
_IS_FULL = CELLS.reshape(-1, 9).all(axis=1, keepdims=True)
_OPEN_LINES = (np.array([0, 1, 10, 0])[_OWN] * (_OWN[:, ::-1] == 0)).sum(axis=2)

# The side to move is asked first: lines of both colours lose for whoever made them.
OUTCOME = np.select([_HAS_LINE, _HAS_LINE[:, ::-1], _IS_FULL], [1, -1, 0], LIVE).astype(np.int8)
"""The outcome, or LIVE, indexed by board and side to move."""
EVALUATION = (_OPEN_LINES - _OPEN_LINES[:, ::-1]).astype(np.int32)
"""The score of the open lines, indexed by board and side to move."""
