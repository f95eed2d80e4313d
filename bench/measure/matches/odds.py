"""Compute the exact probabilities of a seating's results from the move table."""

import collections
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array

from ....agents.builtin.distributions import Chances, distributions
from ....agents.specs.spec import AgentSpec
from ....engine.game import Game
from ....engine.kernels.compiled_rules import LIVE
from ....engine.move_table import MoveTable
from ....engine.position import Position, plies_left
from .bot_moves import BotMoves
from .pairings import Pairing, exact_pairing

# In a game without end, play is followed until less than this chance is left.
_NEGLIGIBLE = 1e-18

Seats = tuple[AgentSpec, AgentSpec]


def exact_odds(
    game: Game, seats: Seats, openings: Sequence[Position], max_plies: int, bots: BotMoves
) -> Pairing:
    """Average over equally likely openings. The first seat has the side that opens the game."""
    table = distributions(game).table
    by_clock = collections.defaultdict(list)
    for opening in openings:
        by_clock[plies_left(opening)].append(opening)
    is_first = table.player == game.start().player
    results = np.where(is_first, table.outcome, -table.outcome)
    ends = [np.flatnonzero((table.outcome != LIVE) & (results == result)) for result in (1, 0, -1)]
    totals, cut_off = np.zeros(3), 0.0
    for left, starts in by_clock.items():
        ended, unfinished = _push(game, seats, starts, min(max_plies, left or max_plies), bots)
        totals += [ended[at].sum() for at in ends]
        totals[1] += unfinished
        cut_off += unfinished if left is None or left > max_plies else 0.0
    # Dividing by the sum makes a certain result exactly 1.
    win, draw, loss = (totals / totals.sum()).tolist()
    return exact_pairing(seats[0].label, seats[1].label, win, draw, loss, float(cut_off / totals.sum()))


def _push(
    game: Game, seats: Seats, starts: Sequence[Position], plies: int, bots: BotMoves
) -> tuple[np.ndarray, float]:
    """Return the probability of reaching each position, and of a game longer than `plies`."""
    moves, left = distributions(game), plies_left(starts[0])
    table = moves.table
    mass = np.bincount([table.index(start) for start in starts], minlength=len(table)).astype(float)
    is_live, is_first = (table.outcome == LIVE).astype(float), table.player == game.start().player
    firsts_edges = np.repeat(is_first, np.diff(table.first))
    has_bot = any(spec.is_bot for spec in seats)
    lines = _Lines(table, starts) if has_bot and left is not None else None
    reached, horizons, step = np.zeros(len(table)), None, None
    for ply in range(plies):
        clock = None if left is None else left - ply
        seen = ply if has_bot else [moves.horizon(spec, clock) for spec in seats]
        if step is None or seen != horizons:
            each = (
                moves.chances(spec, clock)
                if not spec.is_bot
                else bots.chances(spec, mass * to_move, clock, (lines or table).position)
                for spec, to_move in zip(seats, (is_first, ~is_first), strict=True)
            )
            horizons, chances = seen, np.where(firsts_edges, *each)
            step = csc_array((chances, table.successor, table.first), shape=(len(table), len(table)))
            if lines:
                lines.extend(mass, chances)
        mass = step @ mass
        reached += mass
        mass *= is_live
        if mass.sum() < _NEGLIGIBLE:
            return reached, 0.0
    return reached, float(mass.sum())


class _Lines:
    """A line to each position reached so far, which gives it the clock that the table's lack."""

    def __init__(self, table: MoveTable, starts: Sequence[Position]) -> None:
        self._table = table
        self._made = {(0, table.index(start)): start for start in starts}
        self._arrivals: list[np.ndarray] = []
        """For each ply, an edge into each position."""

    def extend(self, mass: np.ndarray, chances: Chances) -> None:
        edges = self._table.edges(np.flatnonzero(mass))
        edges, arrivals = edges[chances[edges] > 0], np.zeros(len(mass), np.int32)
        arrivals[self._table.successor[edges]] = edges
        self._arrivals.append(arrivals)

    def position(self, index: int) -> Position:
        first, at = self._table.first, (len(self._arrivals), index)
        way: list[tuple[tuple[int, int], int]] = []
        while at not in self._made:
            edge = self._arrivals[at[0] - 1][at[1]]
            before = int(first.searchsorted(edge, "right")) - 1
            way.append((at, int(edge - first[before])))
            at = at[0] - 1, before
        position = self._made[at]
        for at, move in reversed(way):
            position = self._made[at] = position.play(position.moves()[move])
        return position
