"""Playing a suite's won and drawn positions to the end: the rows of `play-outs.csv`."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from ....agents.protocol import Status
from ....agents.seeding import digest, move_seed
from ....engine.notation import write_line
from ....engine.printable import printable
from ....oracle.protocol import BY_OUTCOME, Value
from ...execution.playing import Fixture, PlayedGame, Streak, games_together, play_each, ply_limit
from ...execution.pool import Pool
from ...execution.scheduler import Series, schedule
from ...execution.worker import WorkerState
from ...storage.journal import Journal
from ...storage.manifest import damaged
from ...suites.suite import Suite

_LONGEST_DETAIL = 8000


class PlayOutPlan(Struct, frozen=True):
    defender: str
    most: int | None
    """None plays every won and drawn position."""

    def places(self, suite: Suite) -> list[int]:
        """A drawn suite is in random order, so its first positions are a sample of it."""
        places = (at for at, solution in enumerate(suite.solutions) if solution.value is not Value.LOSS)
        return list(itertools.islice(places, self.most))


class PlayOut(Struct, gc=False):
    agent: str
    position: str
    value: Literal["win", "draw"]
    result: Value
    """For the agent. Unknown where the defender failed, which says nothing of the agent."""
    status: Status
    """That of the agent's last move."""
    moves: str
    detail: str

    @property
    def is_judged(self) -> bool:
        return self.result is not Value.UNKNOWN

    @property
    def is_converted(self) -> bool:
        return self.result in (Value.WIN, self.value)


def play_to_the_end(
    pool: Pool, suite: Suite, plan: PlayOutPlan, journal: Journal[PlayOut] | None = None
) -> list[list[PlayOut]]:
    """The games of each of the pool's agents but the last, which is the defender."""
    starts = _starts(suite, plan)

    def series(agent: int, label: str) -> Series[PlayOut]:
        streak, detail = Streak(), "Not played: given up on."
        return Series(
            functools.partial(_play, agent),
            starts,
            is_row=lambda at, row: (row.agent, row.position, row.value) == (label, *starts[at]),
            stop=lambda row: streak.is_hopeless_after(row.status),
            written_off=lambda at: PlayOut(label, *starts[at], Value.LOSS, streak.last, "", detail),
            agents=[agent],
            together=games_together(pool.here, (agent, len(pool.specs) - 1)),
        )

    each = [series(agent, spec.label) for agent, spec in enumerate(pool.specs[:-1])]
    return list(schedule(pool, "Playing out", each, journal))


def read_play_outs(
    journal: Journal[PlayOut], labels: Sequence[str], suite: Suite, plan: PlayOutPlan
) -> list[list[PlayOut]]:
    """Those of a finished run."""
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


def _play(agent: int, state: WorkerState, starts: Sequence[_Start]) -> Iterator[PlayOut]:
    fixtures = [_fixture(agent, state, text) for text, _ in starts]
    played = play_each(state, fixtures, ply_limit(state.game, None))
    return Streak().until_hopeless(map(functools.partial(_row, state.specs[agent].label), starts, played))


def _fixture(agent: int, state: WorkerState, text: str) -> Fixture:
    game, defender = state.game, len(state.specs) - 1
    start = game.start_clock(game.read(text))
    seating = (agent, defender) if start.player == game.start().player else (defender, agent)
    return Fixture(
        seating, start, functools.partial(move_seed, digest("play-out", state.settings.seed, text))
    )


def _row(label: str, asked: _Start, played: PlayedGame) -> PlayOut:
    line, moves, failure, _ = played
    last, status, detail = line[-1], Status.OK, ""
    is_its_turn = last.player == line[0].player
    if failure:
        result, status = (Value.LOSS, failure.status) if is_its_turn else (Value.UNKNOWN, Status.OK)
        detail = printable(f"At {last}: {failure.detail}"[:_LONGEST_DETAIL])
    else:
        # A game that is cut off is a draw.
        result = BY_OUTCOME[(last.outcome() or 0) * (1 if is_its_turn else -1)]
    return PlayOut(label, *asked, result, status, write_line(moves), detail)
