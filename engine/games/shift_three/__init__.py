"""Shift Three, by Brian Hamilton."""

import functools
from typing import Any

from ...drawing import Cell, Drawing, Grid, marks_of
from ...errors import PlymarkError
from ...game import Game, Published, PublishedRow, Study
from ...move_order import MoveOrder
from .boards import LINES, MOVES
from .position import ShiftThree, start_clock
from .table import build_table

_STAGES = ("0-3 discs", "4-5 discs", "6-7 discs", "8 discs")

_table = functools.cache(build_table)


def _stage(position: ShiftThree) -> str:
    discs = 9 - str(position).count(".")
    return _STAGES[max(0, discs // 2 - 1)]


def _canonical(position: ShiftThree) -> tuple[bytes, tuple[int, ...]]:
    """Return a key shared by a position's mirror image, and by the one with colours and turn swapped."""
    board, offsets = -position.board % 3 if position.player else position.board, position.offsets
    return min((board.tobytes(), offsets), (board[:, ::-1].tobytes(), tuple(-offset for offset in offsets)))


def _draw(position: ShiftThree) -> Drawing:
    marks = position.board.ravel().tolist()
    lines = [line for line in LINES.tolist() if 0 != marks[line[0]] == marks[line[1]] == marks[line[2]]]
    landing = {
        3 * (marks[column::3].count(0) - 1) + column: move
        for column, move in enumerate(("d1", "d2", "d3"))
        if move in position.moves()
    }
    cells = [Cell(marks[at], landing.get(at), any(at in line for line in lines)) for at in range(9)]
    rows = tuple(tuple(cells[at : at + 3]) for at in (0, 3, 6))
    grid = Grid(rows, offsets=position.offsets, row_names=tuple("321"), column_names=tuple("123"))
    return Drawing("shift", (grid,))


def _board_text(board: list[Any]) -> str:
    """Return the notation of a board array.

    It shows neither the rows' offsets nor the side to move, so it is read as made by drops alone.
    """
    marks = marks_of(board, (3, 3))
    rows = "/".join(marks[at : at + 3] for at in (0, 3, 6))
    if (lead := marks.count("x") - marks.count("o")) not in (0, 1):
        raise PlymarkError(
            f"Drops alone do not make {rows}. Give its offsets and side too, as in '{rows} ccc x'."
        )
    return f"{rows} ccc {'xo'[lead]}"


GAME = Game(
    name="shift-three",
    title="Shift Three",
    rules_version="1",
    start=ShiftThree,
    read=ShiftThree.parse,
    board_text=_board_text,
    presets={"easy": "negamax:depth=6,noise=0.35", "medium": "negamax:depth=8", "hard": "negamax:depth=12"},
    usual_study=Study(
        agents=("random", *(f"negamax:depth={depth}" for depth in (2, 6, 8, 12, 16, 20))),
        players=("easy", "negamax:depth=2,noise=0.25"),
        tunable=("negamax:depth=1..20",),
    ),
    published=Published(
        source="Brian Hamilton's published study (other positions, in a browser)",
        rows=(
            PublishedRow(depth=2, optimal=284, of=300, median_ms=0, worst_ms=4),
            PublishedRow(depth=6, optimal=293, of=300, median_ms=1, worst_ms=20),
            PublishedRow(depth=8, optimal=296, of=300, median_ms=2, worst_ms=77),
            PublishedRow(depth=12, optimal=297, of=300, median_ms=5, worst_ms=105),
            PublishedRow(depth=16, optimal=297, of=300, median_ms=17, worst_ms=281),
            PublishedRow(depth=20, optimal=297, of=300, median_ms=69, worst_ms=1228),
        ),
    ),
    has_table=lambda: True,
    table=_table,
    compiled=lambda: _table().compiled,
    draw=_draw,
    canonical=_canonical,
    move_order=MoveOrder.of(MOVES),
    fields=lambda position: {
        "board": position.board.tolist(),
        "offsets": list(position.offsets),
        "plies_left": position.plies_left,
    },
    stages=_STAGES,
    stage=_stage,
    start_clock=start_clock,
)
