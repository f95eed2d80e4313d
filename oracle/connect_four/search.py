"""The compiled search. It answers one question: does the side to move score at least `target`?

This is alpha-beta with a null window, so a frame needs no more than the target and its best score so far.
The result is a lower bound on the score if it reaches the target, and else an upper bound. There is a frame
for each number of discs, and all the state lies in them, so a search can stop and go on at any node.

No node has a win in one: the caller rules that out at the root, and only safe moves are played.
"""

import numpy as np

from ...engine.games.connect_four.bitboard import (
    BOARD,
    BOTTOM,
    CELLS,
    COLUMNS,
    EVEN_ROWS,
    ODD_ROWS,
    ROWS,
    STRIDE,
    column_cells,
    has_four,
    playable,
    register_with_numba,
    safe_moves,
    threats,
)
from ...engine.kernels.bits import popcount, trailing_zeros
from ...engine.kernels.compiler import inlined, kernel
from .book import BOOK_DISCS, book_bounds
from .scores import UNBOUNDED, win_with
from .table import fetch_early, key_of, look_up, store

register_with_numba()

MINE, FILLED, TARGET, BEST, KEY, LEFT, MOVES = range(7)
"""A frame's fields. LEFT moves remain to be tried; they lie from MOVES on, the most promising last."""
FRAMES_SHAPE = CELLS, MOVES + COLUMNS
FINISHED = -1
_LOST = -1

# A listed move is one word, which sorts by promise:  | promise | column: 3 | the threats it leaves: 49 |
_COLUMN_AT = 49
_PROMISE_AT = 52
_FORCED = -1
"""This stands in place of a key. A position with one safe move is not worth a place in the table."""


@inlined
def _can_make_four(mine: int, empty: int, claimed: int, dangers: int) -> bool:
    """Return whether the mover can make four if the follower takes `claimed` and wins at a threat there."""
    stops = claimed & dangers | BOTTOM << ROWS
    below_stops = (stops - BOTTOM) & ~stops
    return has_four(mine | empty & below_stops & ~claimed)


@inlined
def ceiling(mine: int, filled: int, dangers: int, discs: int) -> int:
    """Return the most that the side to move can score, by the follow-up strategy of Allis's 1988 thesis.

    The follower pairs off the empty cells, and answers a disc in one cell of a pair with a disc in the other.
    A pair is a cell and the one above it, or two playable cells. So the follower gets every upper cell.
    If the side to move has no four even with all the other cells, it cannot win.
    `dangers` are the follower's threats.
    """
    empty = BOARD ^ filled
    raised = empty ^ playable(filled)
    if discs & 1 == 0:
        # `o` follows on the even rows. The columns of odd height are even in number, so their playable
        # cells pair off among themselves.
        claimed = raised & EVEN_ROWS
        if _can_make_four(mine, empty, claimed, dangers):
            return UNBOUNDED
        return _LOST if has_four(mine ^ filled | claimed) else 0
    # `x` is one cell short of a pairing, unless it has a threat on an odd row. It follows on the odd rows
    # of that column, where the game ends before the unpaired top cell is reached.
    odd_threats = raised & ODD_ROWS & dangers
    while odd_threats:
        column = column_cells(trailing_zeros(odd_threats) // STRIDE)
        odd_threats &= ~column
        if not _can_make_four(mine, empty, raised & (EVEN_ROWS ^ column), dangers):
            return _LOST
    return UNBOUNDED if has_four(mine | empty) else 0


@inlined
def _promise(cell: int, made: int, dangers: int, replies: int, discs: int) -> int:
    """Return how early to try a move that leaves the threats `made` and the opponent `replies`."""
    usable = made & ~(dangers << 1)
    # As the board fills, `x` tends to get the odd rows and `o` the even ones.
    own_rows = EVEN_ROWS if discs & 1 else ODD_ROWS
    off_centre = abs(trailing_zeros(cell) // STRIDE - COLUMNS // 2)
    spends_a_threat = made & cell << 1 != 0
    gains = 16 * popcount(usable) + 4 * popcount(usable & own_rows & ~replies)
    return 16 + gains - off_centre - popcount(replies) - 4 * spends_a_threat


@inlined
def _cell_of(move: int, filled: int) -> int:
    return playable(filled) & column_cells(move >> _COLUMN_AT & 7)


@inlined
def _list_moves(frame: np.ndarray, discs: int, moves: int, dangers: int, table: np.ndarray) -> int:
    """List the moves that need a search, and return a score.

    Stop at a move that clearly reaches the target.
    """
    mine, filled, target = frame[MINE], frame[FILLED], frame[TARGET]
    theirs = mine ^ filled
    too_slow = win_with(discs + 5) < target
    while moves:
        cell = moves & -moves
        moves ^= cell
        made = threats(mine | cell, filled | cell)
        replies = safe_moves(filled | cell, made)
        if not replies:
            return win_with(discs + 3)
        if too_slow:
            continue
        fetch_early(table, key_of(theirs, filled | cell, discs + 1))
        assured = -ceiling(theirs, filled | cell, made, discs + 1)
        if assured >= target:
            return assured
        promise = _promise(cell, made, dangers, replies, discs)
        column = trailing_zeros(cell) // STRIDE
        frame[MOVES + frame[LEFT]] = promise << _PROMISE_AT | column << _COLUMN_AT | made
        frame[LEFT] += 1
    return win_with(discs + 5) if too_slow else -UNBOUNDED


@inlined
def _prune_moves(frame: np.ndarray, discs: int, table: np.ndarray) -> None:
    """Settle the listed moves that the table can, and sort the others."""
    theirs, filled, target = frame[MINE] ^ frame[FILLED], frame[FILLED], frame[TARGET]
    kept = 0
    for index in range(frame[LEFT]):
        move = frame[MOVES + index]
        low, high = look_up(table, key_of(theirs, filled | _cell_of(move, filled), discs + 1))
        if -high >= target:
            frame[BEST] = -high
            return
        if -low < target:
            frame[BEST] = max(frame[BEST], -low)
            continue
        place = MOVES + kept
        while place > MOVES and frame[place - 1] > move:
            frame[place] = frame[place - 1]
            place -= 1
        frame[place] = move
        kept += 1
    frame[LEFT] = kept


@inlined
def _enter(frame: np.ndarray, discs: int, dangers: int, table: np.ndarray, book: np.ndarray) -> None:
    """Settle a new node if that takes no search, or else list its moves."""
    mine, filled, target = frame[MINE], frame[FILLED], frame[TARGET]
    frame[LEFT], frame[KEY] = 0, _FORCED
    moves = safe_moves(filled, dangers)
    low, high = -win_with(discs + 4), UNBOUNDED
    if not moves:
        low = high = -win_with(discs + 2)
    elif discs >= CELLS - 2:
        low = high = 0
    elif discs == BOOK_DISCS and len(book):
        low, high = book_bounds(book, mine, filled)
    elif low < target and moves & (moves - 1):
        frame[KEY] = key_of(mine, filled, discs)
        low, high = look_up(table, frame[KEY])
    if low >= target or high < target:
        frame[BEST] = low if low >= target else high
        return
    frame[BEST] = _list_moves(frame, discs, moves, dangers, table)
    if frame[BEST] < target:
        _prune_moves(frame, discs, table)


@inlined
def _settled(frame: np.ndarray) -> bool:
    return frame[BEST] >= frame[TARGET] or frame[LEFT] == 0


@inlined
def _remember(frame: np.ndarray, discs: int, table: np.ndarray) -> None:
    if frame[KEY] != _FORCED:
        best = frame[BEST]
        low, high = (best, UNBOUNDED) if best >= frame[TARGET] else (-UNBOUNDED, best)
        store(table, frame[KEY], discs, low, high)


@inlined
def _descend(frame: np.ndarray, child: np.ndarray) -> int:
    """Play the next listed move into `child`, and return the threats that it leaves."""
    frame[LEFT] -= 1
    move, filled = int(frame[MOVES + frame[LEFT]]), frame[FILLED]
    child[MINE] = frame[MINE] ^ filled
    child[FILLED] = filled | _cell_of(move, filled)
    child[TARGET] = 1 - frame[TARGET]
    return move & (1 << _COLUMN_AT) - 1


def _search(
    frames: np.ndarray, table: np.ndarray, book: np.ndarray, root: int, discs: int, limit: int
) -> tuple[int, int]:
    dangers = threats(frames[discs, MINE] ^ frames[discs, FILLED], frames[discs, FILLED])
    for nodes in range(1, limit + 1):
        _enter(frames[discs], discs, dangers, table, book)
        while _settled(frames[discs]):
            if discs == root:
                return FINISHED, nodes
            discs -= 1
            frames[discs, BEST] = max(frames[discs, BEST], -frames[discs + 1, BEST])
            if _settled(frames[discs]):
                _remember(frames[discs], discs, table)
        dangers = _descend(frames[discs], frames[discs + 1])
        discs += 1
    return discs, limit


search = kernel(_search, allocates=False)
"""`(frames, table, book, root, discs, limit) -> (discs, nodes)`: visit up to `limit` more nodes.

To begin, set MINE, FILLED and TARGET in `frames[root]`, and pass `root` as `discs`. To go on, pass back the
`discs` returned. Once that is FINISHED, the result is the root's BEST.
"""
