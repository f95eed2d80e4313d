"""Play a suite's won and drawn positions to the end, as the rows of `play-outs.csv`."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from msgspec import Struct

from ....agents.protocol import Status
from ....agents.seeding import digest
from ....oracle.protocol import BY_OUTCOME, Value
from ...execution.pool import Pool
from ...execution.scheduler import Series, schedule
from ...measure.failure_limit import USUAL_LIMIT, FailureCount
from ...measure.game_loop import Fixture, ply_limit, seat_to_move, seated
from ...measure.games import GameRow, SeatGame, game_series
from ...storage.journal import Journal
from ...storage.manifest import damaged
from ..suite import Suite


class PlayOutPlan(Struct, frozen=True):
    defender: str
    most: int | None
    """None plays every won and drawn position."""

    def places(self, suite: Suite) -> list[int]:
        """Return the first positions that are not lost. A sampled suite is in random order."""
        places = (at for at, solution in enumerate(suite.solutions) if solution.value is not Value.LOSS)
        return list(itertools.islice(places, self.most))


class PlayOut(Struct, gc=False):
    agent: str
    position: str
    value: Literal["win", "draw"]
    result: Value
    """The agent's result. It is unknown if the defender failed, or if the game was not played."""
    status: Status
    """The status of the agent's last move."""
    moves: str
    detail: str
    calls: int | None = None
    """The moves asked of the agent. None in a file that began without this column."""

    @property
    def is_judged(self) -> bool:
        return self.result is not Value.UNKNOWN

    @property
    def is_converted(self) -> bool:
        return self.result in (Value.WIN, self.value)


def play_to_the_end(
    pool: Pool, suite: Suite, plan: PlayOutPlan, journal: Journal[PlayOut] | None = None
) -> list[list[PlayOut]]:
    """Return the games of each of the pool's agents against the last, which is the defender."""
    starts = _starts(suite, plan)
    series = [_series(pool, agent, starts) for agent in range(len(pool.specs) - 1)]
    return list(schedule(pool, "Playing out", series, journal))


def read_play_outs(
    journal: Journal[PlayOut], labels: Sequence[str], suite: Suite, plan: PlayOutPlan
) -> list[list[PlayOut]]:
    """Read the play-outs of a finished run."""
    starts = _starts(suite, plan)
    rows = list(journal.read()) if starts else []
    wanted = [(label, *start) for label in labels for start in starts]
    if [(row.agent, row.position, row.value) for row in rows] != wanted:
        raise damaged(journal.path, f"it does not hold the {len(starts)} games of each agent, in order")
    return [rows[at * len(starts) : (at + 1) * len(starts)] for at in range(len(labels))]


_Start = tuple[str, Literal["win", "draw"]]


def _starts(suite: Suite, plan: PlayOutPlan) -> list[_Start]:
    solutions = (suite.solutions[at] for at in plan.places(suite))
    return [(each.position, "win" if each.value is Value.WIN else "draw") for each in solutions]


def _series(pool: Pool, agent: int, starts: Sequence[_Start]) -> Series[Any]:
    game, label, defender = pool.game, pool.specs[agent].label, len(pool.specs) - 1
    seats, plies = [seat_to_move(game, game.read(text)) for text, _ in starts], ply_limit(game)
    fixtures = [
        Fixture(seated(agent, seat, defender), text, digest("play-out", pool.settings.seed, text), plies)
        for seat, (text, _) in zip(seats, starts, strict=True)
    ]
    failures = FailureCount(USUAL_LIMIT)

    def play_out(at: int, row: GameRow | None) -> PlayOut:
        if row is None:
            detail = "Not played: given up on."
            return PlayOut(label, *starts[at], Value.UNKNOWN, Status.NOT_ASKED, "", detail, calls=0)
        own = SeatGame(row, seats[at])
        result = BY_OUTCOME[own.outcome] if own.status is row.status else Value.UNKNOWN
        return PlayOut(label, *starts[at], result, own.status, row.moves, row.detail, own.calls)

    def is_last(row: PlayOut) -> bool:
        pool.calls[agent] += row.calls or 0
        return failures.gives_up_after(row.status)

    return replace(
        game_series(pool, fixtures, USUAL_LIMIT, agent),
        row=play_out,
        is_row=lambda at, row: (row.agent, row.position, row.value) == (label, *starts[at]),
        stop=is_last,
        skipped=lambda at: None,
    )
