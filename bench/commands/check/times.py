"""An agent's time as a multiple of a reference agent's, with the two taking turns on each position."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from ....agents.protocol import Status
from ....engine.errors import PlymarkError, quoted
from ...execution.pool import Pool
from ...execution.scheduler import Series, run_series
from ...execution.worker import WorkerState
from ...measure.answers import answer_each
from ...storage.journal import Journal

FEWEST_POSITIONS = 30
_SHORTEST_MS = 1e-6


class Times(Struct, frozen=True):
    ms: float
    reference_ms: float


def time_pairs(pool: Pool, positions: Sequence[str], journal: Journal[Times] | None = None) -> np.ndarray:
    """Return a row of milliseconds for each position: the pool's first agent, then the reference."""
    times = run_series(pool, "Timing", Series(_time_both, list(enumerate(positions))), journal)
    pool.calls.update({0: len(times), 1: len(times)})
    return np.maximum([(each.ms, each.reference_ms) for each in times], _SHORTEST_MS)


def _time_both(state: WorkerState, positions: Sequence[tuple[int, str]]) -> Iterator[Times]:
    for number, text in positions:
        # Whoever goes second finds the processor's caches warm, so each goes second as often.
        order = (0, 1) if number % 2 else (1, 0)
        replies = {agent: reply for agent in order for reply in answer_each(state, [text], agent)}
        if replies[1].status != Status.OK:
            raise PlymarkError(
                f"The reference agent {quoted(state.specs[1].label)} failed in {text} ({replies[1].status}), "
                "so its time means nothing. Choose another --reference."
            )
        yield Times(replies[0].ms or 0.0, replies[1].ms or 0.0)
