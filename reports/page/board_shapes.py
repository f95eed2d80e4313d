"""A board as SVG shapes, with the coordinates that its moves are named by. `page.css` colours them."""

from collections.abc import Iterator
from typing import NamedTuple

from ...engine.drawing import Cell, Grid
from ..boards import MOVE, OPTIMAL, PLAYED, Board

SIGNS = {PLAYED: "?", OPTIMAL: "✓", MOVE: "•"}

_LINE_PIXELS = 14
# How far the end of a sliding row can stick out.
_END_PIXELS = 12


class _View(NamedTuple):
    cell: int
    column: str = "{}"
    numbers_rows: bool = False
    note: str = ""


_VIEWS = {
    "shift": _View(28, column="d{}"),
    "layers": _View(16, numbers_rows=True, note="A move is its layer, row and column."),
}


class Shape(NamedTuple):
    tag: str
    attributes: dict[str, object]
    text: str = ""


class Picture(NamedTuple):
    width: int
    height: int
    shapes: list[Shape]


def picture(board: Board) -> Picture:
    """Draw a board, with its grids side by side."""
    assert board.drawing
    view = _VIEWS.get(board.drawing.view, _View(24))
    shapes, left, bottom = [], 0, 0
    for grid in board.drawing.grids:
        arrows = view.cell + _END_PIXELS if grid.offsets else 0
        left += arrows + _LINE_PIXELS * view.numbers_rows
        top = _LINE_PIXELS * (2 if grid.title else 1)
        shapes += _grid(board, view, grid, left, top)
        left += view.cell * len(grid.rows[0]) + arrows
        bottom = max(bottom, top + view.cell * len(grid.rows))
    if view.note:
        shapes.append(_text(view.note, left / 2, bottom + 0.7 * _LINE_PIXELS))
        bottom += _LINE_PIXELS + 4
    return Picture(left, bottom, shapes)


def _grid(board: Board, view: _View, grid: Grid, left: int, top: int) -> Iterator[Shape]:
    size, count = view.cell, len(grid.rows[0])
    right = left + size * count
    if grid.title:
        yield _text(grid.title, (left + right) / 2, _LINE_PIXELS / 2)
    for column in range(count):
        yield _text(view.column.format(column + 1), left + size * (column + 0.5), top - _LINE_PIXELS / 2)
    for at, row in enumerate(grid.rows):
        y = top + size * at
        if view.numbers_rows:
            yield _text(str(at + 1), left - 5, y + size / 2)
        if grid.offsets:
            # A sliding row's ends stick out on the side that it has been pushed to.
            ends = [_END_PIXELS // 2 + way * 4 * grid.offsets[at] for way in (-1, 1)]
            for x, width in ((left - 1 - ends[0], ends[0]), (right, ends[1])):
                yield Shape(
                    "rect", {"class": "end", "x": x, "y": y + size // 2 - 4, "width": width, "height": 8}
                )
            yield from _arrow(board, f"l{len(grid.rows) - at}", "←", left - _END_PIXELS - size, y, size)
        for column, cell in enumerate(row):
            yield from _cell(board, cell, left + size * column, y, size)
        if grid.offsets:
            yield from _arrow(board, f"r{len(grid.rows) - at}", "→", right + _END_PIXELS, y, size)


def _cell(board: Board, cell: Cell, x: int, y: int, size: int) -> Iterator[Shape]:
    mark = board.marks.get(cell.move or "", "")
    yield _square(["cell", ("", "x", "o")[cell.mark], "line" if cell.in_line else "", mark], x, y, size)
    middle, reach = (size - 1) / 2, round(0.27 * size)
    x_mid, y_mid = x + middle, y + middle
    if mark:
        yield _text(SIGNS[mark], x_mid, y_mid, "sign")
    elif cell.mark == 1:
        span = 2 * reach
        path = f"M{x_mid - reach} {y_mid - reach}l{span} {span}m0 -{span}l-{span} {span}"
        yield Shape("path", {"class": "stone", "d": path})
    elif cell.mark == 2:
        yield Shape("circle", {"class": "stone", "cx": x_mid, "cy": y_mid, "r": reach})


def _arrow(board: Board, move: str, sign: str, x: int, y: int, size: int) -> Iterator[Shape]:
    mark = board.marks.get(move, "")
    yield _square(["arrow", mark], x, y, size)
    if mark or move in board.legal:
        for text, height in ((move, 0.32), (sign, 0.7)):
            yield _text(text, x + (size - 1) / 2, y + height * size, "sign" if mark else None)


def _square(classes: list[str], x: int, y: int, size: int) -> Shape:
    """Draw a cell. A wrong move's is round, so that it differs by more than colour."""
    box = {"x": x, "y": y, "width": size - 1, "height": size - 1, "rx": size / 2 if PLAYED in classes else 3}
    return Shape("rect", {"class": " ".join(filter(None, classes)), **box})


def _text(text: str, x: float, y: float, kind: str | None = None) -> Shape:
    return Shape("text", {"class": kind, "x": f"{x:g}", "y": f"{y:g}"}, text)
