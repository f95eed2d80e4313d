"""A Qubic position and its notation."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ...errors import PlymarkError, quoted
from .geometry import CELL, FULL, LINES, LINES_THROUGH, MOVES, cells

LINE_SCORES = (0, 1, 10, 100, 0)
"""What a line free of enemy marks is worth, by the marks on it."""

_FORM = "Give four layers of 16 cells, each x, o or a dot, with / between layers; or moves, as in 111,444."


@dataclass(frozen=True, slots=True, repr=False)
class Qubic:
    """A position as two sets of cells, where `mine` belongs to the side to move. The default is the start."""

    mine: int = 0
    theirs: int = 0
    lost: bool = field(default=False, compare=False)
    """Whether the last move made a line."""

    @property
    def marks(self) -> int:
        return (self.mine | self.theirs).bit_count()

    @property
    def player(self) -> int:
        return self.marks & 1

    @property
    def empty(self) -> int:
        return FULL ^ self.mine ^ self.theirs

    @property
    def sides(self) -> tuple[int, int]:
        """Return the cells of `x` and of `o`."""
        return (self.theirs, self.mine) if self.player else (self.mine, self.theirs)

    @property
    def board(self) -> NDArray[np.int8]:
        """Return the cells by layer, row and column: 0 empty, 1 `x`, 2 `o`."""
        x, o = np.array(self.sides, np.uint64)[:, None] >> np.arange(64, dtype=np.uint64) & 1
        board = (x + 2 * o).astype(np.int8).reshape(4, 4, 4)
        board.flags.writeable = False
        return board

    @property
    def line_played(self) -> list[str]:
        """Return the marks in turn. Any order reaches an unfinished position."""
        line = [""] * self.marks
        line[::2], line[1::2] = ([MOVES[cell] for cell in cells(side)] for side in self.sides)
        return line

    def moves(self) -> list[str]:
        empty = 0 if self.lost else self.empty
        return [move for cell, move in enumerate(MOVES) if empty >> cell & 1]

    def play(self, move: str) -> Qubic:
        cell = CELL.get(move)
        if cell is None or self.lost or not self.empty >> cell & 1:
            raise PlymarkError(f"{quoted(str(move))} is not a legal move in {self}.")
        mine = self.mine | 1 << cell
        return Qubic(self.theirs, mine, any(mine & line == line for line in LINES_THROUGH[cell]))

    def outcome(self) -> int | None:
        if self.lost:
            return -1
        return None if self.empty else 0

    def evaluate(self) -> int:
        """Return the score of the mover's open lines, less the opponent's."""
        return _open_lines(self.mine, self.theirs) - _open_lines(self.theirs, self.mine)

    def __str__(self) -> str:
        x, o = self.sides
        text = "".join(".xo"[(x >> cell & 1) + 2 * (o >> cell & 1)] for cell in range(64))
        return "/".join(text[at : at + 16] for at in range(0, 64, 16))

    def __repr__(self) -> str:
        return f"<Qubic {self}>"

    @classmethod
    def parse(cls, text: str) -> Qubic:
        """Read the notation, in either case and with any spacing. Refuses what no game can reach."""
        marks = _read_cells(text)
        x, o = (sum(1 << cell for cell, mark in enumerate(marks) if mark == side) for side in "xo")
        if fault := _impossibility(x, o):
            raise PlymarkError(f"{quoted(text.strip())} is not a possible Qubic position: {fault}.")
        mine, theirs = (x, o) if x.bit_count() == o.bit_count() else (o, x)
        return cls(mine, theirs, bool(full_lines(theirs)))


def full_lines(marks: int) -> list[int]:
    return [line for line in LINES if marks & line == line]


def _open_lines(mine: int, theirs: int) -> int:
    return sum(LINE_SCORES[(line & mine).bit_count()] for line in LINES if not line & theirs)


def _read_cells(text: str) -> str:
    layers = "".join(text.lower().split()).split("/")
    marks = "".join(layers)
    if stray := marks.lstrip("xo.")[:1]:
        fault = f"{stray!r} is not a mark"
    elif len(layers) == 4 and (odd := [n for n, layer in enumerate(layers) if len(layer) != 16]):
        fault = f"layer {odd[0] + 1} has {len(layers[odd[0]])} cells, not 16"
    elif len(marks) != 64:
        fault = f"it has {len(marks)} cells, not 64"
    elif len({len(layer) for layer in layers if layer}) > 1:
        fault = "its layers differ in length"
    else:
        return marks
    raise PlymarkError(f"Cannot read {quoted(text.strip())} as a Qubic position: {fault}. {_FORM}")


def _impossibility(x: int, o: int) -> str:
    lead = x.bit_count() - o.bit_count()
    if lead not in (0, 1):
        counts = f"x has {x.bit_count()} marks and o has {o.bit_count()}"
        return f"{counts}, but x moves first and so has as many as o, or one more"
    if full_lines(x) and full_lines(o):
        return "both sides have a line, but the game ends with the first"
    for side, marks, moved_last in (("x", x, lead == 1), ("o", o, lead == 0)):
        if (lines := full_lines(marks)) and not moved_last:
            return f"{side} has a line, but the counts say that the other side moved after it"
        if lines and not reduce(int.__and__, lines):
            return f"{side} has lines that no one move could have finished together"
    return ""
