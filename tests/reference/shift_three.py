"""Shift Three as the rules read: lists of characters, and nothing worked out ahead.

A state is (rows from the top, offsets from the top, side to move), as in ("x..", "o..", "xo."), "lcc", "x".
"""

import functools
import itertools

START = (("...", "...", "..."), "ccc", "x")
LINES = [[(r, c) for c in range(3)] for r in range(3)] + [[(r, c) for r in range(3)] for c in range(3)]
LINES += [[(0, 0), (1, 1), (2, 2)], [(0, 2), (1, 1), (2, 0)]]
OTHER = {"x": "o", "o": "x"}


def text(state):
    rows, offsets, side = state
    return f"{'/'.join(rows)} {offsets} {side}"


def read(notation):
    rows, offsets, side = notation.split()[:3]
    return tuple(rows.split("/")), offsets, side


def fall(rows):
    columns = ["".join(row[c] for row in rows).replace(".", "").rjust(3, ".") for c in range(3)]
    return tuple("".join(column[r] for column in columns) for r in range(3))


@functools.cache
def settled_boards():
    every = (
        tuple("".join(cells[at : at + 3]) for at in (0, 3, 6)) for cells in itertools.product(".xo", repeat=9)
    )
    return [rows for rows in every if fall(rows) == rows]


def all_states():
    offsets = ["".join(letters) for letters in itertools.product("lcr", repeat=3)]
    return list(itertools.product(settled_boards(), offsets, "xo"))


def shift(rows, direction, row):
    rows = list(rows)
    rows[row] = rows[row][1:] + "." if direction == "l" else "." + rows[row][:2]
    return fall(rows)


@functools.cache
def line_texts(rows):
    return ["".join(rows[r][c] for r, c in line) for line in LINES]


def outcome(state):
    rows, _, side = state
    mine, theirs = side * 3 in line_texts(rows), OTHER[side] * 3 in line_texts(rows)
    if mine and theirs:
        return 1  # whoever moved last made both, and loses
    if mine or theirs:
        return 1 if mine else -1
    return None if "." in "".join(rows) else 0


def moves(state):
    rows, offsets, _ = state
    if outcome(state) is not None:
        return []
    drops = [f"d{c + 1}" for c in range(3) if rows[0][c] == "."]
    return drops + [f"{way}{n}" for way in "lr" for n in (1, 2, 3) if offsets[3 - n] != way]


def play(state, move):
    rows, offsets, side = state
    kind, n = move[0], int(move[1])
    if kind == "d":
        top = rows[0][: n - 1] + side + rows[0][n:]
        return fall((top, *rows[1:])), offsets, OTHER[side]
    row = 3 - n
    moved = "lcr"["lcr".index(offsets[row]) + (1 if kind == "r" else -1)]
    return shift(rows, kind, row), offsets[:row] + moved + offsets[row + 1 :], OTHER[side]


def evaluate(state):
    rows, _, side = state

    def open_lines(who):
        return sum(
            {1: 1, 2: 10}.get(line.count(who), 0) for line in line_texts(rows) if OTHER[who] not in line
        )

    return open_lines(side) - open_lines(OTHER[side])
