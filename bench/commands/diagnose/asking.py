"""Putting positions to a bot, and its answers as a journal has them."""

import copy
import dataclasses
import functools
import json
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ....agents.protocol import Reply, Status
from ....engine.printable import printable
from ...execution.playing import GIVE_UP_TIMEOUTS, Streak, ask
from ...execution.pool import Pool
from ...execution.scheduler import Series, run_series
from ...execution.worker import WorkerState
from ...storage.journal import Journal

_LONGEST_DETAIL = 1000


class Answer(Struct, frozen=True):
    position: str
    move: str
    status: Status
    depth: int | None
    scores: str
    """As JSON; empty where it gave none."""
    detail: str
    by_policy: bool = False
    """It gave a policy, and no sign of a search."""

    @property
    def is_ok(self) -> bool:
        return self.status is Status.OK

    @property
    def scored(self) -> dict[str, float]:
        return json.loads(self.scores or "{}")


def answer_of(text: str, reply: Reply) -> Answer:
    scores = json.dumps(dict(reply.scores)) if reply.scores else ""
    move = reply.move if reply.status is Status.OK else printable(reply.move)
    detail = printable(reply.detail[:_LONGEST_DETAIL])
    by_policy = bool(reply.policy) and not (reply.nodes or reply.depth)
    return Answer(text, move, reply.status, reply.depth, scores, detail, by_policy)


def answers(
    pool: Pool, agent: int, texts: Sequence[str], journal: Journal[Answer] | None, seeds: int = 0
) -> list[Answer]:
    """To each position, until the bot is given up on. With `seeds`, to each under so many other seeds."""
    asked = [(text, shift) for shift in (range(1, seeds + 1) if seeds else [0]) for text in texts]
    streak, timeouts = Streak(), 0

    def stop(answer: Answer) -> bool:
        # Timeouts count even when they do not come running: a hang in each lost position would take hours.
        nonlocal timeouts
        timeouts += answer.status is Status.TIMEOUT
        return streak.is_hopeless_after(answer.status) or timeouts >= GIVE_UP_TIMEOUTS

    series = Series(
        functools.partial(_answers, agent),
        asked,
        is_row=lambda at, row: row.position == asked[at][0],
        stop=stop,
    )
    return run_series(pool, f"Asking {pool.specs[agent].label}", series, journal)


def _answers(agent: int, state: WorkerState, asked: Sequence[tuple[str, int]]) -> Iterator[Answer]:
    streak, timeouts = Streak(), 0
    for shift in dict.fromkeys(shift for _, shift in asked):
        texts = [text for text, each in asked if each == shift]
        # The copy shares the agents that are running.
        reseeded = copy.copy(state)
        reseeded.settings = dataclasses.replace(state.settings, seed=state.settings.seed + shift)
        for text, reply in zip(texts, ask(reseeded, agent, texts), strict=True):
            yield answer_of(text, reply)
            timeouts += reply.status is Status.TIMEOUT
            if streak.is_hopeless_after(reply.status) or timeouts >= GIVE_UP_TIMEOUTS:
                return
