"""Forcing chains, for agents and the oracle alike."""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from ...errors import OutOfTimeError
from ...kernels.bits import trailing_zeros
from ...kernels.compiler import kernel
from .chain_search import BLOCK, FOUND, NONE, PAUSED, THREAT, UNLIMITED, new_memo, new_path, search, zone
from .geometry import FULL, LINES_THROUGH, cells
from .tally import ZERO, Word, lowest, tally_of, winning_cells

_FIRST_MEMO_ROWS = 1 << 12
_MAX_MEMO_ROWS = 1 << 20


class Chain(NamedTuple):
    line: tuple[int, ...]
    """Both sides' cells in order of play, ending with the one that makes four."""
    zone: int
    """The cells where one more of the defender's marks could spoil it."""

    @property
    def threats(self) -> int:
        """Return the number of the attacker's moves before the last, which is 0 for a win in one."""
        return len(self.line) // 2


class ChainFinder:
    """Finds the chains of the side that holds `mine` and is to move. Its answers are exact.

    Searches of one finder share what they learn. Past `deadline` they raise OutOfTimeError.
    """

    def __init__(self, deadline: float = math.inf) -> None:
        self.nodes = 0
        self._deadline = deadline
        self._path, self._memo, self._line = new_path(), new_memo(_FIRST_MEMO_ROWS), np.empty(64, np.int64)

    def find(self, mine: int, theirs: int, most: int = UNLIMITED) -> Chain | None:
        """Return some chain of at most `most` threats."""
        question = np.uint64(mine), np.uint64(theirs), min(most, UNLIMITED)
        depth = 0
        while time.perf_counter() <= self._deadline:
            status, depth, used, spoilers = _advance(*question, depth, self._path, self._memo, self._line)
            self.nodes += used
            if status != PAUSED:
                return Chain(tuple(self._line[:depth].tolist()), spoilers) if status == FOUND else None
            if len(self._memo) < _MAX_MEMO_ROWS:
                self._memo = new_memo(4 * len(self._memo))
        raise OutOfTimeError

    def shortest(self, mine: int, theirs: int, most: int = UNLIMITED) -> Chain | None:
        """Return a chain of the fewest threats, if those are at most `most`."""
        chain = self.find(mine, theirs, most)
        # Working down from a chain in hand leaves just one search that has to try everything.
        while chain and chain.threats and (shorter := self.find(mine, theirs, chain.threats - 1)):
            chain = shorter
        return chain

    def first_moves(self, mine: int, theirs: int, most: int = UNLIMITED) -> list[int]:
        """Return each cell that begins a chain of at most `most` threats, for a mover with no win in one."""
        starts, fewer = [], most if most == UNLIMITED else most - 1
        for cell in cells(FULL ^ mine ^ theirs) if most else ():
            after = mine | 1 << cell
            blocks = threats_through(cell, after, theirs)
            if not blocks or self.find(theirs, after, 0):
                continue
            if blocks.bit_count() > 1 or self.find(after, theirs | blocks, fewer):
                starts.append(cell)
        return starts


def threats_through(cell: int, mine: int, theirs: int) -> int:
    """Return the empty cells that would finish a line of `mine` through `cell`."""
    gaps = (line & ~mine for line in LINES_THROUGH[cell] if not line & theirs)
    return sum(gap for gap in gaps if gap.bit_count() == 1)


def _one_slice(
    mine: Word, theirs: Word, most: int, depth: int, path: Any, memo: Any, line: Any
) -> tuple[int, int, int, Word]:
    """Run one slice of `search`, and return its results and the zone.

    After FOUND, the chain is in `line`, and its plies are returned in place of the depth.
    """
    own, enemy = tally_of(mine), tally_of(theirs)
    wins = winning_cells(own, enemy, ~(mine | theirs))
    if wins:
        line[0] = trailing_zeros(wins)
        return FOUND, 1, 1, lowest(wins)
    if most == 0:
        return NONE, 0, 1, ZERO
    status, depth, used = search(mine, theirs, own, enemy, most, True, 2 * len(memo), depth, path, memo)
    if status != FOUND:
        return status, depth, used, ZERO
    for level in range(depth + 1):
        line[2 * level] = trailing_zeros(path[level, THREAT])
        line[2 * level + 1] = trailing_zeros(path[level, BLOCK])
    line[2 * depth + 2] = trailing_zeros(path[depth, BLOCK] ^ lowest(path[depth, BLOCK]))
    return FOUND, 2 * depth + 3, used, zone(mine, theirs, own, enemy, depth, path)


_advance = kernel(_one_slice, allocates=False)
