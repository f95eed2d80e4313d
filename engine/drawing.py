"""A board as plain data, so that the terminal, the report and the page can draw any game."""

import math
from dataclasses import dataclass
from typing import Any

from .errors import PlymarkError


@dataclass(frozen=True)
class Cell:
    mark: int
    """0 is empty, 1 is `x` and 2 is `o`."""
    move: str | None = None
    """The legal move that puts a mark here."""
    in_line: bool = False
    """Whether the cell is part of a line that ended the game."""


@dataclass(frozen=True)
class Grid:
    rows: tuple[tuple[Cell, ...], ...]
    """The rows of cells, with the top row first."""
    title: str = ""
    offsets: tuple[int, ...] = ()
    """How far each row has slid: -1, 0 or 1. It is empty if rows cannot slide."""
    row_names: tuple[str, ...] = ()
    """The names that moves use for the rows, with the top row first."""
    column_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Drawing:
    view: str
    """How the board is played: `shift` (drops and sliding rows), `layers` (a cube) or `columns` (drops)."""
    grids: tuple[Grid, ...]


@dataclass(frozen=True)
class Square:
    text: str
    """The text shown. A square with no text and no move is a gap."""
    move: str | None = None
    """The legal move that a click on it plays."""
    is_label: bool = False


@dataclass(frozen=True)
class Sketch:
    """The board that a user's game draws for itself."""

    text: str
    rows: tuple[tuple[Square, ...], ...] = ()
    """Rows of equal length. There are none if the game drew text."""


def marks_of(board: list[Any], shape: tuple[int, ...]) -> str:
    """Convert a board array of 0, 1 and 2, in this shape or flat, to a string of `.`, `x` and `o`."""
    import numpy as np

    array = np.asarray(board)
    if array.shape not in (shape, (math.prod(shape),)) or not set(array.flat) <= {0, 1, 2}:
        size = " by ".join(map(str, shape))
        raise PlymarkError(f"A board is {size} cells of 0 (empty), 1 (x) and 2 (o), not {board!r:.90}.")
    return "".join(".xo"[cell] for cell in array.flat)
