"""Whole games: from openings against negamax, and from won positions against the best defence at hand."""

import math
from collections.abc import Sequence

from ....agents.seeding import digest
from ....engine.game import Game
from ...execution.pool import Pool
from ...measure.failure_limit import FailureLimit
from ...measure.game_loop import Fixture, seated
from ...measure.games import GameRow, SeatGame, play
from ...measure.truth import search_nodes
from ...storage.journal import Journal

DEEPEST_OPPONENT = 6
_LIMIT = FailureLimit(math.inf, timeouts=2)

Start = tuple[str, int]
"""A position, and the bot's player in it."""


def opponents(game: Game) -> list[str]:
    """Return the specs of negamax at each depth from 1, and then of the defender."""
    nodes = 10 * search_nodes(game)
    searches = [f"negamax:depth={depth},nodes={nodes}" for depth in range(1, DEEPEST_OPPONENT + 1)]
    return [*searches, "perfect" if game.has_table() else f"negamax:depth=8,nodes={nodes // 2}"]


def play_from(
    pool: Pool,
    bot: int,
    opponent: int,
    starts: Sequence[Start],
    max_plies: int,
    calls: int,
    journal: Journal[GameRow] | None,
) -> list[SeatGame]:
    """Play a game from each start, until the bot has had `calls` calls."""
    seats = [int(player != pool.game.start().player) for _, player in starts]
    seeds = [digest("diagnosis", pool.settings.seed, *start) for start in starts]
    fixtures = [
        Fixture(seated(bot, seats[at], opponent), text, seeds[at], max_plies, number=at + 1)
        for at, (text, _) in enumerate(starts)
    ]
    last_call = pool.calls[bot] + calls
    rows = play(
        pool, fixtures, journal, _LIMIT, bot, stop=lambda _: pool.calls[bot] >= last_call, one_by_one=True
    )
    return list(map(SeatGame, rows, seats))
