"""Whole games: from openings against negamax, and from won positions against the best defence at hand."""

import functools
import json
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ....agents.protocol import Status
from ....agents.seeding import digest, move_seed
from ....engine.game import Game
from ...execution.playing import play_game
from ...execution.pool import Pool
from ...execution.scheduler import Series, run_series
from ...execution.worker import WorkerState
from ...storage.journal import Journal
from .asking import answer_of
from .truth import search_nodes

DEEPEST_OPPONENT = 6
_MOST_TIMEOUTS = 2

Start = tuple[str, int]
"""A position, and the bot's player in it."""


class GameRow(Struct, frozen=True):
    start: str
    player: int
    result: int | None
    """For the bot. None where the game was cut off, or a move failed."""
    calls: int
    line: str
    """Both sides' moves, as JSON."""
    position: str
    """Where it ended."""
    status: Status
    """Of the bot's last move."""
    move: str
    detail: str

    @property
    def moves(self) -> list[str]:
        return json.loads(self.line)


def opponents(game: Game) -> list[str]:
    """Negamax at each depth from 1, and then the defender."""
    nodes = 10 * search_nodes(game)
    searches = [f"negamax:depth={depth},nodes={nodes}" for depth in range(1, DEEPEST_OPPONENT + 1)]
    return [*searches, "perfect" if game.has_table() else f"negamax:depth=8,nodes={nodes // 2}"]


def play(
    pool: Pool,
    agents: tuple[int, int],
    starts: Sequence[Start],
    max_plies: int,
    calls: int,
    journal: Journal[GameRow] | None,
) -> list[GameRow]:
    """The first of `agents` is the bot. Games stop once it has had `calls` calls."""
    timeouts = 0

    def stop(row: GameRow) -> bool:
        nonlocal calls, timeouts
        calls, timeouts = calls - row.calls, timeouts + (row.status is Status.TIMEOUT)
        return calls <= 0 or timeouts >= _MOST_TIMEOUTS

    series = Series(
        functools.partial(_games, agents, max_plies),
        starts,
        is_row=lambda at, row: (row.start, row.player) == starts[at],
        stop=stop,
    )
    return run_series(pool, f"Playing {pool.specs[agents[0]].label}", series, journal)


def _games(
    agents: tuple[int, int], max_plies: int, state: WorkerState, starts: Sequence[Start]
) -> Iterator[GameRow]:
    game = state.game
    for text, player in starts:
        seats = agents if player == game.start().player else agents[::-1]
        seed_at = functools.partial(move_seed, digest("diagnosis", state.settings.seed, text, player))
        played = play_game(state, seats, game.start_clock(game.read(text)), seed_at, max_plies)
        end = played.line[-1]
        outcome = end.outcome()
        result = outcome if outcome is None or end.player == player else -outcome
        failure = played.failure if end.player == player else None
        calls = sum(each.player == player for each in played.line[:-1]) + bool(failure)
        last = failure and answer_of(str(end), failure)
        failed = (last.status, last.move, last.detail) if last else (Status.OK, "", "")
        yield GameRow(text, player, result, calls, json.dumps(played.moves), str(end), *failed)
