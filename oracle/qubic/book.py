"""A winning strategy for `x`, as a table of the moves that need remembering.

With `x` to move: win if possible, else block, else play the book's move, under any symmetry, else there is a
forcing chain. The file is CSV, `position,move`, with each position given as moves that would reach it.
"""

import csv
import functools
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...engine.games.qubic.geometry import CELL, MOVES, canonical, cells
from ...engine.games.qubic.position import Qubic

SHIPPED = Path(__file__).with_name("book.csv")
# With more marks, proving a move of `o` lost is quicker than looking it up.
_MAX_LOOKUP_MARKS = 7

Marks = tuple[int, int]
Book = Mapping[Marks, Sequence[int]]
"""A book maps the cells of `x` and `o`, in their least image, to the cells to play.

Only the start has two.
"""


@functools.cache
def shipped_book() -> Book:
    book = {}
    with SHIPPED.open(encoding="utf-8", newline="") as file:
        for position, move in itertools.islice(csv.reader(file), 1, None):
            book.setdefault(_marks(position), []).append(CELL[move])
    return book


def book_wins(position: Qubic) -> list[int]:
    """Return the book's moves and their symmetric equivalents, if the book has the position."""
    if position.player == 1:
        return []
    x, o, where = canonical(position.mine, position.theirs)
    moves = shipped_book().get((x, o), ())
    return [cell for cell in cells(position.empty) if where[cell] in moves]


def book_losses(position: Qubic) -> list[int]:
    """Return the moves of `o` that lead into the book."""
    if position.player == 0 or position.marks > _MAX_LOOKUP_MARKS:
        return []
    x, o = position.sides
    return [cell for cell in cells(position.empty) if canonical(x, o | 1 << cell)[:2] in shipped_book()]


def write_book(book: Book, path: Path) -> None:
    entries = sorted(book.items(), key=lambda entry: (entry[0][0].bit_count(), entry))
    rows = [f"{_moves(*marks)},{MOVES[cell]}\n" for marks, moves in entries for cell in moves]
    path.write_text("".join(["position,move\n", *rows]), encoding="utf-8", newline="")


def _moves(x: int, o: int) -> str:
    turns = itertools.chain.from_iterable(zip(cells(x), cells(o), strict=True))
    return " ".join(MOVES[cell] for cell in turns) or "start"


def _marks(text: str) -> Marks:
    played = [1 << CELL[move] for move in text.split() if move != "start"]
    return sum(played[::2]), sum(played[1::2])
