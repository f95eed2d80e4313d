"""A position, drawn in plain text."""

import itertools
from collections.abc import Mapping

from ..engine.drawing import Cell, Drawing, Grid
from ..engine.game import Game
from ..engine.position import Position

_OFFSETS = {-1: "left", 0: "centre", 1: "right"}
_GAP = " " * 4


def text_board(game: Game, position: Position, notes: Mapping[str, str] | None = None) -> str:
    """Draw the board, with its grids side by side. `notes` are short texts for the cells of some moves."""
    if game.draw is None:
        return game.diagram(position)
    return drawing_text(game.draw(position), notes)


def drawing_text(drawing: Drawing, notes: Mapping[str, str] | None = None) -> str:
    grids, notes = drawing.grids, notes or {}
    cells = [cell for grid in grids for row in grid.rows for cell in row]
    width = max(len(_cell_text(cell, notes)) for cell in cells)
    blocks = [_grid_lines(grid, notes, width) for grid in grids]
    blocks = [[line.ljust(max(map(len, block))) for line in block] for block in blocks]
    return "\n".join(_GAP.join(lines).rstrip() for lines in itertools.zip_longest(*blocks, fillvalue=""))


def _cell_text(cell: Cell, notes: Mapping[str, str]) -> str:
    mark = ".xo"[cell.mark]
    return notes.get(cell.move or "", mark.upper() if cell.in_line else mark)


def _grid_lines(grid: Grid, notes: Mapping[str, str], width: int) -> list[str]:
    lines = [" ".join(_cell_text(cell, notes).rjust(width) for cell in row) for row in grid.rows]
    if grid.offsets:
        lines = [f"{line}   {_OFFSETS[offset]}" for line, offset in zip(lines, grid.offsets, strict=True)]
    above = [grid.title] if grid.title else []
    below = [" ".join(name.rjust(width) for name in grid.column_names)] if grid.column_names else []
    lines = [*above, *lines, *below]
    if not grid.row_names:
        return lines
    names = [""] * len(above) + list(grid.row_names) + [""] * len(below)
    return [f"{name:>{max(map(len, names))}}  {line}" for name, line in zip(names, lines, strict=True)]
