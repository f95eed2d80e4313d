"""The board that a user's optional `draw` gives: text, or a grid of cells."""

import contextlib
import numbers
import reprlib
import sys
from collections.abc import Collection, Mapping
from typing import Any

from rich.cells import cell_len

from ..drawing import Sketch, Square
from ..errors import PlymarkError, quoted
from ..feedback import log
from ..notation import without_line
from ..position import Position
from ..printable import printable
from ..rules import Rules
from ..validation.faults import RULES_ERRORS, Visit, explain, is_timeout

MAX_SIDE_CELLS = 64
MAX_CELL_LENGTH = 12
MAX_TEXT_LENGTH = 10_000


class Sketcher:
    """Calls `draw`. A failure gets one warning, since a missing board is not worth losing a result for."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._draw = rules.draw
        self._has_warned = False

    def diagram(self, position: Position) -> str:
        return board.text if (board := self.sketch(position)) else self._rules.diagram(without_line(position))

    def sketch(self, position: Position) -> Sketch | None:
        if (draw := self._draw) is None:
            return None
        position = without_line(position)
        try:
            with contextlib.redirect_stdout(sys.stderr):
                return sketch_of(draw(position), position.moves())
        except RULES_ERRORS as error:
            if is_timeout(error):
                self._draw = None  # Or else each board might cost a whole deadline.
            if not self._has_warned:
                self._has_warned = True
                cause = error if isinstance(error, PlymarkError) else explain("draw()", error)
                log.warning(f"{self._rules.title} shows {quoted(str(position))} without a board. {cause}")
            return None


def check_draw(rules: Rules) -> None:
    """Raise FaultError if the rules have a `draw` that gives no board of the start."""
    if rules.draw is None:
        return
    start = rules.start()
    try:
        sketch_of(rules.draw(start), start.moves())
    except RULES_ERRORS as error:
        cause = error if isinstance(error, PlymarkError) else explain("draw()", error)
        raise Visit(start).fault(
            "draw", f"{cause} Fix it, or rename it if it has another purpose."
        ) from error


def sketch_of(drawn: Any, moves: Collection[str]) -> Sketch:
    """Read what `draw` returned. Raise PlymarkError if it is not a board."""
    if isinstance(drawn, str):
        _demand(
            len(drawn.strip()) > 0 and len(drawn) <= MAX_TEXT_LENGTH,
            f"1 to {MAX_TEXT_LENGTH:,} characters",
            drawn,
        )
        return Sketch(
            "\n".join(printable(line.expandtabs()).rstrip() for line in drawn.splitlines()).strip("\n")
        )
    rows = [_items(row, "each row as a list or a string") for row in _items(drawn, "text, or a list of rows")]
    width = max(map(len, rows), default=0)
    _demand(
        0 < width <= MAX_SIDE_CELLS and len(rows) <= MAX_SIDE_CELLS,
        f"1 to {MAX_SIDE_CELLS} rows and columns",
        drawn,
    )
    grid = tuple(
        (*(_square(cell, moves) for cell in row), *[Square("")] * (width - len(row))) for row in rows
    )
    return Sketch(_grid_text(grid), grid)


def _items(given: Any, rule: str) -> Any:
    given = given.tolist() if hasattr(given, "tolist") else given
    _demand(isinstance(given, list | tuple | str), rule, given)
    return given


def _square(cell: Any, moves: Collection[str]) -> Square:
    if isinstance(cell, Mapping) and cell.keys() == {"label"}:
        return Square(_cell_text(cell["label"]), is_label=True)
    text, move = cell if isinstance(cell, list | tuple) and len(cell) == 2 else (cell, None)
    return Square(_cell_text(text), str(move) if move is not None and str(move) in moves else None)


def _cell_text(given: Any) -> str:
    _demand(isinstance(given, str | numbers.Number | None), "each cell as text, or as text and a move", given)
    text = "" if given is None else str(given)
    _demand(len(text) <= MAX_CELL_LENGTH, f"at most {MAX_CELL_LENGTH} characters in a cell", given)
    return printable(text).replace("\n", " ")


def _grid_text(rows: tuple[tuple[Square, ...], ...]) -> str:
    widths = [max(cell_len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    padded = (
        (" " * (width - cell_len(cell.text)) + cell.text for cell, width in zip(row, widths, strict=True))
        for row in rows
    )
    return "\n".join(" ".join(row).rstrip() for row in padded)


def _demand(holds: bool, rule: str, given: Any) -> None:
    if not holds:
        raise PlymarkError(f"draw() must give {rule}, not {reprlib.repr(given)}.")
