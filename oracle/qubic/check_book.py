"""Confirms that a book wins for `x` against every defence.

To be worth trusting it is plain, and shares no rules or search with the prover: it has its own lines,
symmetries and chain search. It reads `position,move` rows, with positions as boards or as moves.
"""

import csv
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numba.extending import register_jitable

from ...engine.errors import PlymarkError
from ...engine.kernels.bits import trailing_zeros
from ...engine.kernels.compiler import kernel

_POINTS = list(itertools.product(range(4), repeat=3))
_NAMES = [f"{layer + 1}{row + 1}{column + 1}" for layer, row, column in _POINTS]
_RUNS = {
    frozenset(tuple(at + n * by for at, by in zip(start, step, strict=True)) for n in range(4))
    for start in _POINTS
    for step in itertools.product((-1, 0, 1), repeat=3)
}
_LINES = sorted(
    sum(1 << _POINTS.index(point) for point in run) for run in _RUNS if len(run & set(_POINTS)) == 4
)
_ALL_LINES = np.array(_LINES, np.uint64)
_LINES_AT = np.array(
    [([line for line in _LINES if line >> cell & 1] * 2)[:8] for cell in range(64)], np.uint64
)
_QUEUE_ROWS = 1_000_000
_HASH_SLOTS = 16_381
_NONE = np.uint64(0)
_ONE = np.uint64(1)


@dataclass
class BookCheck:
    holes: list[str] = field(default_factory=list)
    """The positions at which the strategy fails."""
    entries: int = 0
    """The entries that play can reach."""
    chains: int = 0
    """The moves of `o` that lose to a forcing chain, or at once."""


def check_book(path: Path, roots: Sequence[tuple[int, int]] = ((0, 0),)) -> BookCheck:
    """Play the book against every move of `o`, from the cells of `x` and `o` in `roots`.

    Where it lists several moves, each must win.
    """
    maps = _symmetries()
    book = {}
    for (x, o), cell in _read(path):
        least, where = _least_image(x, o, maps)
        book.setdefault(least, set()).add(int(where[cell]))

    room = np.zeros((_QUEUE_ROWS, 2), np.uint64), np.zeros(_HASH_SLOTS, np.int32)
    findings, seen, x_to_move = BookCheck(), set(), list(roots)
    while x_to_move:
        (x, o), _ = _least_image(*x_to_move.pop(), maps)
        if (x, o) in seen:
            continue
        seen.add((x, o))
        blocks = _cells(_fourths(np.uint64(o), np.uint64(x), _ALL_LINES))
        moves = [1 << cell for cell in blocks or book.get((x, o), ())]
        if not moves or sum(moves) & (x | o) or len(blocks) > 1:
            findings.holes.append(_board(x, o))
            continue
        for move in moves:
            findings.entries += not blocks
            replies = _cells(_replies_without_chain(np.uint64(x | move), np.uint64(o), *room))
            findings.chains += 63 - (x | o).bit_count() - len(replies)
            x_to_move += [(x | move, o | 1 << reply) for reply in replies]
    return findings


def _read(path: Path) -> list[tuple[tuple[int, int], int]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [(_marks(row["position"]), _NAMES.index(row["move"])) for row in csv.DictReader(file)]
    except OSError as error:
        raise PlymarkError(f"Cannot read {path}: {error.strerror}.") from error
    except (KeyError, ValueError, AttributeError, csv.Error) as error:
        raise PlymarkError(f"{path} is not a book: it needs CSV rows of position,move in Qubic.") from error


def _marks(text: str) -> tuple[int, int]:
    if "/" in text:
        board = text.replace("/", "")
        x, o = ([cell for cell in range(64) if board[cell : cell + 1] == side] for side in "xo")
    else:
        played = [_NAMES.index(move) for move in text.split() if move != "start"]
        x, o = played[::2], played[1::2]
    return sum(1 << cell for cell in set(x)), sum(1 << cell for cell in set(o))


def _board(x: int, o: int) -> str:
    marks = "".join("x" if x >> cell & 1 else "o" if o >> cell & 1 else "." for cell in range(64))
    return "/".join(marks[at : at + 16] for at in range(0, 64, 16))


def _cells(word: int) -> list[int]:
    found = []
    while word:
        found.append(word.bit_length() - 1)
        word ^= 1 << found[-1]
    return found


def _symmetries() -> Any:
    """Return the maps that turns, mirrors and two shuffles of the slices make, checked to keep lines."""
    inside_out, middles = (1, 0, 3, 2), (0, 2, 1, 3)
    moved = [
        [(b, c, a) for a, b, c in _POINTS],
        [(b, a, c) for a, b, c in _POINTS],
        [(3 - a, b, c) for a, b, c in _POINTS],
        *([(order[a], order[b], order[c]) for a, b, c in _POINTS] for order in (inside_out, middles)),
    ]
    steps = [[_POINTS.index(point) for point in points] for points in moved]
    for step in steps:
        if (
            sorted(sum(1 << step[cell] for cell in range(64) if line >> cell & 1) for line in _LINES)
            != _LINES
        ):
            raise AssertionError("a symmetry must take lines to lines")
    maps, fresh = set(), {tuple(range(64))}
    while fresh:
        maps |= fresh
        fresh = {tuple(step[cell] for cell in known) for known in fresh for step in steps} - maps
    return np.array(sorted(maps), np.uint64)


def _least_image(x: int, o: int, maps: Any) -> tuple[tuple[int, int], Any]:
    xs, os = ((_ONE << maps[:, _cells(side)]).sum(axis=1) for side in (x, o))
    least = np.lexsort((os, xs))[0]
    return (int(xs[least]), int(os[least])), maps[least]


@register_jitable
def _fourth_cells(mine: Any, theirs: Any, lines: Any) -> Any:
    """Return the empty cells that would give a side four in one of these lines."""
    found = _NONE
    for number in range(len(lines)):
        missing = lines[number] & ~mine
        found |= _NONE if missing & missing - _ONE else missing
    return found & ~theirs


@register_jitable
def _third_cells(mine: Any, theirs: Any) -> Any:
    """Return the empty cells that would give a side a threat."""
    found = _NONE
    for number in range(len(_ALL_LINES)):
        line = _ALL_LINES[number]
        held = _NONE if line & theirs else line & mine
        found |= line if held & held - _ONE else _NONE
    return found & ~mine


@register_jitable
def _chain(start_x: Any, start_o: Any, allowed: Any, queue: Any, places: Any) -> Any:
    """Search breadth first for a chain for `x` within `allowed`, and return its cells, or no cells.

    `places` says where in the queue a position may already be. A chain that a full queue hides is a hole.
    """
    queue[0, 0], queue[0, 1], head, tail = start_x, start_o, 0, 1
    while head < tail:
        x, o, head = queue[head, 0], queue[head, 1], head + 1
        threats, must_block = _third_cells(x, o) & allowed, _fourth_cells(o, x, _ALL_LINES)
        while threats:
            threat = threats & ~(threats - _ONE)
            threats ^= threat
            if must_block & ~threat:
                continue
            block = _fourth_cells(x | threat, o, _LINES_AT[trailing_zeros(threat)])
            if block & block - _ONE:
                return (x | threat) ^ start_x
            slot = (x | threat) % np.uint64(_HASH_SLOTS)
            at = places[slot]
            if tail < _QUEUE_ROWS and not (
                at < tail and queue[at, 0] == x | threat and queue[at, 1] == o | block
            ):
                queue[tail, 0], queue[tail, 1], places[slot], tail = x | threat, o | block, tail, tail + 1
    return _NONE


def _open_replies(x: Any, o: Any, queue: Any, places: Any) -> Any:
    """Return the moves of `o` after which `x` has neither a win in one nor a chain."""
    replies = last_chain = all_chains = _NONE
    for cell in range(64):
        reply = _ONE << np.uint64(cell)
        if reply & (x | o) or _fourth_cells(x, o | reply, _ALL_LINES):
            continue
        # The chains that beat other replies mostly beat this one.
        for allowed in (last_chain, all_chains, ~_NONE):
            chain = _chain(x, o | reply, allowed, queue, places)
            if chain:
                last_chain, all_chains = chain, all_chains | chain
                break
        else:
            replies |= reply
    return replies


_fourths = kernel(_fourth_cells, allocates=False)
_replies_without_chain = kernel(_open_replies, allocates=False)
