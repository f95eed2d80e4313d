"""Connect Four on a plain grid. A position is the string of columns played; a cell is (column, row)."""

import functools

LINES = [
    [(column + across * i, row + up * i) for i in range(4)]
    for column in range(7)
    for row in range(6)
    for across, up in [(1, 0), (0, 1), (1, 1), (1, -1)]
    if column + 3 * across < 7 and 0 <= row + 3 * up < 6
]
LINE_SCORES = {1: 1, 2: 10, 3: 50}
LINES_THROUGH = {(c, r): [line for line in LINES if (c, r) in line] for c in range(7) for r in range(6)}


def columns(played):
    """Each column's discs from the bottom, as a string of 1 and 2."""
    stacks = [""] * 7
    for turn, move in enumerate(played):
        stacks[int(move) - 1] += "12"[turn % 2]
    return tuple(stacks)


def mark(stacks, column, row):
    return int(stacks[column][row]) if row < len(stacks[column]) else 0


def board(played):
    stacks = columns(played)
    return [[mark(stacks, column, row) for column in range(7)] for row in reversed(range(6))]


def is_four(stacks, line):
    return {mark(stacks, *cell) for cell in line} in ({1}, {2})


def winning_cells(played):
    stacks = columns(played)
    return {cell for line in LINES if is_four(stacks, line) for cell in line}


def outcome(played):
    if winning_cells(played):
        return -1
    return 0 if len(played) == 42 else None


def moves(played):
    return [] if outcome(played) is not None else [move for move in "1234567" if played.count(move) < 6]


def evaluate(played):
    stacks, me = columns(played), 1 + len(played) % 2
    total = 0
    for line in LINES:
        marks = [mark(stacks, *cell) for cell in line]
        mine, theirs = marks.count(me), marks.count(3 - me)
        if not (mine and theirs):
            total += LINE_SCORES.get(mine, 0) - LINE_SCORES.get(theirs, 0)
    return total


def verdicts(played):
    """For each move, (+1, 0 or -1, plies to the end), by minimax over the whole tree."""
    return _verdicts(columns(played)) if moves(played) else {}


def merit(verdict):
    result, plies = verdict
    return result * (100 - plies)


@functools.lru_cache(maxsize=500_000)
def _verdicts(stacks):
    discs = sum(map(len, stacks))
    found = {}
    for column, stack in enumerate(stacks):
        if len(stack) == 6:
            continue
        after = (*stacks[:column], stack + "12"[discs % 2], *stacks[column + 1 :])
        if any(is_four(after, line) for line in LINES_THROUGH[column, len(stack)]):
            found[str(column + 1)] = 1, 1
        elif discs == 41:
            found[str(column + 1)] = 0, 1
        else:
            result, plies = max(_verdicts(after).values(), key=merit)
            found[str(column + 1)] = -result, plies + 1
    return found


def long_game(rng, discs):
    """A live position from random moves that never make four, so that threats are left standing."""
    played = ""
    while len(played) < discs:
        for move in rng.sample("1234567", 7):
            height = played.count(move)
            if height < 6:
                stacks = columns(played + move)
                if not any(is_four(stacks, line) for line in LINES_THROUGH[int(move) - 1, height]):
                    played += move
                    break
        else:
            played = ""
    return played
