"""An agent's time as a multiple of a reference agent's, with the two taking turns on each position."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy import special

from ....agents.protocol import Status
from ....engine.errors import PlymarkError, quoted
from ...execution.playing import ask
from ...execution.pool import Pool
from ...execution.scheduler import Series, run_series
from ...execution.worker import WorkerState
from ...storage.journal import Journal
from .power import POWER

FEWEST_POSITIONS = 30
_SHORTEST_MS = 1e-6
_WIDEST_LOG = 20


class Ratio(NamedTuple):
    value: float
    low: float
    high: float


class Times(Struct, frozen=True):
    ms: float
    reference_ms: float


def time_pairs(pool: Pool, positions: Sequence[str], journal: Journal[Times] | None = None) -> np.ndarray:
    """A row of milliseconds for each position: the pool's first agent, then its second, the reference."""
    times = run_series(pool, "Timing", Series(_time_both, list(enumerate(positions))), journal)
    return np.maximum([(each.ms, each.reference_ms) for each in times], _SHORTEST_MS)


def _time_both(state: WorkerState, positions: Sequence[tuple[int, str]]) -> Iterator[Times]:
    for number, text in positions:
        # Whoever goes second finds the processor's caches warm, so each goes second as often.
        order = (0, 1) if number % 2 else (1, 0)
        replies = {agent: reply for agent in order for reply in ask(state, agent, [text])}
        if replies[1].status != Status.OK:
            raise PlymarkError(
                f"The reference agent {quoted(state.specs[1].label)} failed in {text} ({replies[1].status}), "
                "so its time means nothing. Choose another --reference."
            )
        yield Times(replies[0].ms, replies[1].ms)


def time_ratio(times: np.ndarray, limit: float, level: float) -> Ratio:
    """The ratio of the total times, between bounds that are each wrong with a chance under `level`.

    The error is the jackknife's, on a log scale. One stall of the machine widens the interval by as
    much as it moves the ratio, so it can make a check inconclusive but cannot fail it. A few stalls may
    well all hit one agent, which hides the other's part of the variance. The further `limit` is from 1
    the more that can hide, so the variance is scaled up by the limit and its inverse.
    """
    count, totals = len(times), times.sum(axis=0)
    without = np.log(totals - times)
    error = math.sqrt((count - 1) * np.var(without[:, 0] - without[:, 1]) * (limit + 1 / limit))
    spread = math.exp(min(special.stdtrit(count - 1, 1 - level) * error, _WIDEST_LOG))
    value = float(totals[0] / totals[1])
    return Ratio(value, value / spread, value * spread)


def positions_to_settle_time(ratio: Ratio, limit: float, count: int, level: float) -> int | None:
    """For nine chances in ten of a verdict, should the true ratio be the one measured."""
    if ratio.value == limit:
        return None
    widening = 1 + special.ndtri(POWER) / special.ndtri(1 - level)
    size = count * (widening * math.log(ratio.high / ratio.value) / math.log(ratio.value / limit)) ** 2
    step = 10 ** (math.floor(math.log10(size)) - 1)
    return math.ceil(size / step) * step
