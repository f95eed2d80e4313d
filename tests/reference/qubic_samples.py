"""Seeded Qubic positions for tests, made with the plain rules alone."""

import csv
import random

from . import qubic

LONG_CHAIN = "......o...x..o../x.............o./....xo...o....../o..x.x.........x"
"""Only 424 begins a chain here, and it takes 37 plies."""


def text(mine, theirs):
    x, o = (mine, theirs) if len(mine) == len(theirs) else (theirs, mine)
    marks = "".join("x" if cell in x else "o" if cell in o else "." for cell in qubic.CELLS)
    return "/".join(marks[at : at + 16] for at in range(0, 64, 16))


def positions(marks, count, seed=0):
    """Live positions. The players never make four, and mostly block threats and spoil the other's pairs."""
    rng, found = random.Random(seed), []
    while len(found) < count:
        mine = theirs = frozenset()
        for _ in range(marks):
            cells = set(qubic.empty(mine, theirs)) - qubic.gaps(mine, theirs, 1)
            blocks = cells & qubic.gaps(theirs, mine, 1)
            spoilers = cells & qubic.gaps(theirs, mine, 2) if rng.random() < 0.3 else None
            if not cells:
                break
            mine, theirs = theirs, mine | {rng.choice(sorted(blocks or spoilers or cells))}
        else:
            found.append(text(mine, theirs))
    return found


def rows(shared_data, name):
    with (shared_data / "qubic" / name).open(newline="") as file:
        return list(csv.DictReader(file))
