"""Find moves that lead from the start of a game to a position."""

import collections
import functools
from collections.abc import Callable, Hashable

import numpy as np

from .errors import PlymarkError
from .game import Game
from .position import Position, identity

Line = tuple[str, ...]

# This is enough for the random openings of a match.
_MOST_SEARCHED_POSITIONS = 5000
_MOST_CACHED_LINES = 50_000


def line_to(game: Game, position: Position) -> Line | None:
    """Return the line that the position holds, or else a shortest one, whatever its clock.

    Return None if play cannot reach the position, or if the game is too large to find out.
    """
    if (line := getattr(position, "line_played", None)) is not None:
        return tuple(line)
    if position == game.start():
        return ()
    if not game.has_table():
        return _early_lines(game).get(identity(position))
    try:
        return _table_lines(game)(position)
    except PlymarkError:
        return None


@functools.lru_cache(maxsize=2)
def _table_lines(game: Game) -> Callable[[Position], Line | None]:
    assert game.table
    table = game.table()
    sources = np.repeat(np.arange(len(table), dtype=np.int32), np.diff(table.first))
    onward = np.flatnonzero((table.ply[sources] >= 0) & (table.ply[table.successor] > table.ply[sources]))
    reached, firsts = np.unique(table.successor[onward], return_index=True)
    last_edge, parent = np.zeros((2, len(table)), np.int32)
    last_edge[reached], parent[reached] = onward[firsts], sources[onward[firsts]]

    @functools.lru_cache(_MOST_CACHED_LINES)
    def last_move(index: int) -> str:
        before = int(parent[index])
        return table.position(before).moves()[int(last_edge[index] - table.first[before])]

    def line(position: Position) -> Line | None:
        path = [table.index(position)]
        for _ in range(plies := table.ply[path[0]]):
            path.append(int(parent[path[-1]]))
        return tuple(map(last_move, reversed(path[:-1]))) if plies >= 0 else None

    return line


@functools.lru_cache(maxsize=2)
def _early_lines(game: Game) -> dict[Hashable, Line]:
    lines: dict[Hashable, Line] = {identity(game.start()): ()}
    waiting = collections.deque([game.start()])
    while waiting and len(lines) < _MOST_SEARCHED_POSITIONS:
        position = waiting.popleft()
        for move in position.moves():
            if (key := identity(after := position.play(move))) not in lines:
                lines[key] = (*lines[identity(position)], move)
                waiting.append(after)
    return lines
