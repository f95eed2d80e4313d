"""Proves that x wins by every first move, writes the strategy as a book, and has the checker confirm it."""

import argparse
import math
import sys
from collections import deque
from pathlib import Path

from ...engine.errors import PlymarkError
from ...engine.games.qubic.chains import ChainFinder
from ...engine.games.qubic.geometry import CELL, FULL, LINES_THROUGH, canonical, cells
from .book import SHIPPED, Book, Marks, write_book
from .check_book import check_book
from .proof_table import HOLD, WIN
from .prover import LONGEST_SLICE, Prover

_OPENING_MARKS = 4
_FIRST_MOVES = {CELL["111"]: math.inf, CELL["112"]: 512}
"""A seven-line and a four-line cell, each with its `max_round_nodes`.

Every other cell is like one of them.
"""


def build_book() -> Book:
    """Return a winning strategy for `x` from each first move."""
    book, seen = {(0, 0): list(_FIRST_MOVES)}, set()
    for move, max_round_nodes in _FIRST_MOVES.items():
        book |= strategy(_defences(1 << move, 0, ChainFinder()), seen, max_round_nodes)
    return book


def strategy(positions: set[Marks], seen: set[Marks], max_round_nodes: float) -> dict[Marks, list[int]]:
    """Return winning moves for `x` from least images where it has no chain, against every new defence.

    The positions that it meets are added to `seen`.
    """
    book, waiting = {}, deque(sorted(positions - seen))
    seen |= positions
    while waiting:
        x, o = waiting.popleft()
        finder = ChainFinder()
        threat = finder.find(o, x, 0)
        moves = threat.line if threat else _easiest_wins(x, o, max_round_nodes)
        # Of the wins that are easiest to prove, the one that leaves the least still to learn.
        fresh = {move: _defences(x | 1 << move, o, finder) - seen for move in moves}
        move = min(fresh, key=lambda move: len(fresh[move]))
        if not threat:
            book[x, o] = [move]
        seen |= fresh[move]
        waiting += sorted(fresh[move])
    return book


def _easiest_wins(x: int, o: int, max_round_nodes: float) -> list[int]:
    """Return the moves proved to win in the first round that proves any. An easy proof makes a small book.

    After the opening, rounds stop at `max_round_nodes` nodes a move, and the prover's own choice will do.
    """
    prover, nodes = Prover(), 1
    alike = canonical(x, o)[2]
    moves = sorted({alike[cell] for cell in cells(FULL ^ x ^ o)})
    # In the opening, a move off the seven-line cells takes far longer to prove.
    if (x | o).bit_count() < _OPENING_MARKS:
        moves, max_round_nodes = [move for move in moves if len(LINES_THROUGH[move]) == 7], math.inf
    while moves and nodes <= max_round_nodes:
        holds = {move: prover.attempt(o, x | 1 << move, HOLD, nodes) for move in moves}
        if wins := [move for move in moves if holds[move] is False]:
            return wins
        moves, nodes = [move for move in moves if holds[move] is None], min(2 * nodes, LONGEST_SLICE)
    if prover.settle(x, o, WIN):
        return [alike[prover.move]]
    raise PlymarkError("x has no win here, so there is no book to write.")


def _defences(x: int, o: int, finder: ChainFinder) -> set[Marks]:
    """Return the positions, as least images, in which a move of `o` has left `x` no chain."""
    defences, untried = set(), FULL ^ x ^ o
    for reply in cells(untried):
        if untried >> reply & 1:
            if chain := finder.find(x, o | 1 << reply):
                untried &= chain.zone
            else:
                defences.add(canonical(x, o | 1 << reply)[:2])
    return defences


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m plymark.oracle.qubic.prove", description=__doc__)
    parser.add_argument("book", nargs="?", type=Path, default=SHIPPED, help="default: the package's own book")
    parser.add_argument("--check", action="store_true", help="only check the book")
    options = parser.parse_args()
    try:
        if not options.check:
            _prove(options.book)
        findings = check_book(options.book)
    except (PlymarkError, OSError) as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        return 130
    for hole in findings.holes[:10]:
        print(f"Hole: {hole}")
    print(
        f"Checked {findings.entries:,} entries and {findings.chains:,} chains: {len(findings.holes):,} holes."
    )
    return 1 if findings.holes else 0


def _prove(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise PlymarkError(f"Cannot write {path}: name a file in a folder that exists.")
    print("Proving that x wins by every first move. This takes about 25 minutes.", flush=True)
    book = build_book()
    write_book(book, path)
    print(f"Proved. Wrote {sum(map(len, book.values())):,} entries to {path}.", flush=True)


if __name__ == "__main__":
    sys.exit(main())
