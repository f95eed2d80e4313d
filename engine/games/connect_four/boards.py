"""This module reads a written board, and finds a game that reaches it. Its errors give only the cause."""

import re
from collections.abc import Sequence

from ...errors import PlymarkError
from .bitboard import COLUMNS, ROWS, STRIDE, has_four

_MIN_BOARD_CELLS = 35
_MAX_BOARD_CHARACTERS = 2000
_EMPTY = set(".0_-·b")
_CELL = re.compile(r"-1|[^\s,;|\[\]()\"']")
_UCI_ROW = re.compile(r"(?=.*b)((?:[xob][ ,;\t\"']*){42})(?:win|loss|draw)?")
_SIDE = re.compile(r"(?s)(.*/.*\S)\s+([a-z])(?:\s+\d+){0,2}")
_COLOURS = ("x", "o"), ("1", "2"), ("r", "y"), ("1", "-1")
_FIXED_ORDER = _COLOURS[:2]
"""In these pairs the first colour always opens. Red or yellow may open, and +1 may be the side to move."""


def cells_of(row: str) -> list[str]:
    return _CELL.findall(row.lower())


def is_row(line: str) -> bool:
    cells = cells_of(line)
    return len(cells) == COLUMNS and any(set(cells) <= _EMPTY | set(pair) for pair in _COLOURS)


def is_board(text: str) -> bool:
    """Return whether the text is meant as a board. No game is nearly as long and yet uses so few columns."""
    if (has_rows := text.count("/") > 1) or len(text) < _MIN_BOARD_CELLS:
        return has_rows
    cells = cells_of(text[:_MAX_BOARD_CHARACTERS])[: ROWS * COLUMNS]
    return len(cells) >= _MIN_BOARD_CELLS and len(set(cells)) <= 4 and set(cells).isdisjoint("34567")


def columns_played(text: str) -> str:
    """Return the columns, from 1, of a game that ends in this board."""
    if len(text) > _MAX_BOARD_CHARACTERS:
        raise PlymarkError("it is too long for a board")
    cells, mover = _cells_and_mover(text.strip().lower())
    first, second = _colours(cells, mover)
    stacks = []
    for column in range(COLUMNS):
        upwards = cells[column::COLUMNS][::-1]
        stacks.append([int(cell == second) for cell in upwards if cell in (first, second)])
        if _EMPTY & set(upwards[: len(stacks[-1])]):
            raise PlymarkError(f"a disc floats in column {column + 1}. Give the top row first")
    return "".join(str(column + 1) for column in _order_of_play(stacks))


def _cells_and_mover(text: str) -> tuple[list[str], str]:
    """Return the cells, row by row from the top, and the side to move if that is given."""
    if uci := _UCI_ROW.fullmatch(text.strip("\"'")):
        upwards = cells_of(uci[1])
        return [
            upwards[ROWS * column + row] for row in reversed(range(ROWS)) for column in range(COLUMNS)
        ], ""
    text, mover = found.groups() if (found := _SIDE.fullmatch(text)) and _is_grid(found[1]) else (text, "")
    rows = _rows(text)
    if len(rows) > 1 and not _is_grid(text):
        raise PlymarkError(f"its rows have {', '.join(str(len(row)) for row in rows)} cells, not 6 rows of 7")
    if len(cells := [cell for row in rows for cell in row]) != ROWS * COLUMNS:
        raise PlymarkError(f"it has {len(cells)} cells, not 42")
    return cells, mover


def _rows(text: str) -> list[list[str]]:
    if "/" in text and re.search("[xory3-7]", text):
        # In a FEN, a digit counts empty cells. Elsewhere 1 and 2 are discs.
        text = re.sub("[1-7]", lambda run: "." * int(run[0]), text)
    return [cells for row in re.split(r"[/\n]|\]\s*,?\s*\[", text) if (cells := cells_of(row))]


def _is_grid(text: str) -> bool:
    return [len(row) for row in _rows(text)] == [COLUMNS] * ROWS


def _colours(cells: Sequence[str], mover: str) -> tuple[str, str]:
    """Return the first player's colour and the second player's."""
    marks = set(cells) - _EMPTY
    pair = next((pair for pair in _COLOURS if marks | set(mover) <= set(pair)), None)
    if pair is None:
        raise PlymarkError(f"its discs are {' and '.join(sorted(marks))}, not x and o, 1 and 2, or r and y")
    counts = [cells.count(colour) for colour in pair]
    if pair not in _FIXED_ORDER:
        if counts[0] == counts[1] > 0 and pair == ("r", "y") and not mover:
            raise PlymarkError("red and yellow have equal counts, so add the side to move, or use x and o")
        if counts[0] < counts[1] or (counts[0] == counts[1] and mover == pair[1]):
            pair, counts = (pair[1], pair[0]), counts[::-1]
    if counts[0] - counts[1] not in (0, 1):
        raise PlymarkError(f"{pair[0]} moves first and has {counts[0]} discs, but {pair[1]} has {counts[1]}")
    if mover and mover != pair[sum(counts) % 2]:
        raise PlymarkError(f"its discs make it {pair[sum(counts) % 2]}'s turn, not {mover}'s")
    return pair


def _order_of_play(stacks: Sequence[Sequence[int]]) -> list[int]:
    """Return an order of moves that makes these stacks, by taking discs off the top for each side in turn.

    Only the whole board may hold a line of four.
    """
    dead_ends: set[tuple[int, ...]] = set()

    def has_line(heights: Sequence[int], side: int) -> bool:
        cells = ((column, row) for column, height in enumerate(heights) for row in range(height))
        return has_four(
            sum(1 << STRIDE * column + row for column, row in cells if stacks[column][row] == side)
        )

    def order_to(heights: tuple[int, ...]) -> list[int] | None:
        if not (discs := sum(heights)):
            return []
        side = (discs - 1) % 2
        for column, height in enumerate(heights):
            if height and stacks[column][height - 1] == side:
                before = (*heights[:column], height - 1, *heights[column + 1 :])
                if before in dead_ends or (discs == total and has_line(before, side)):
                    continue
                if (order := order_to(before)) is not None:
                    return [*order, column]
                dead_ends.add(before)
        return None

    whole = tuple(map(len, stacks))
    total = sum(whole)
    if has_line(whole, total % 2):
        raise PlymarkError("the side to move has four in a line already")
    if (order := order_to(whole)) is None:
        won = has_line(whole, 1 - total % 2)
        rules = "taking turns and stopping at four" if won else "taking turns"
        raise PlymarkError(f"no game reaches it, with the sides {rules}")
    return order
