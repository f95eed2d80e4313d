"""Slow work, kept off the threads that answer the page: agents' moves and the oracle's values."""

import functools
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any

from ..engine.errors import PlymarkError
from ..engine.game import Game
from ..engine.position import Position
from ..oracle.protocol import Oracle
from ..oracle.registry import check_budget, load_oracle

JsonObject = dict[str, Any]

_JOBS_KEPT = 512


@dataclass
class _Job:
    work: Callable[[], JsonObject]
    asked_at: float = 0.0
    future: Future[JsonObject] = field(default_factory=Future)


class Worker:
    """Does one job at a time, the latest asked for first, and skips those that nobody asks for any more.

    So a run of undos leaves no queue of dead questions in front of the live one.
    """

    def __init__(self, wait_seconds: float = 0.5) -> None:
        self._wait_seconds = wait_seconds
        self._jobs: dict[Hashable, _Job] = {}
        self._lock = threading.Lock()
        self._busy = False

    def ask(self, key: Hashable, work: Callable[[], JsonObject]) -> JsonObject | None:
        """Return what `work` returns, or raise what it raises.

        If it is not done yet, return None; ask again with the same key.
        """
        with self._lock:
            job = self._jobs[key] = self._jobs.pop(key, None) or _Job(work)
            job.asked_at = time.monotonic()
            if len(self._jobs) > _JOBS_KEPT:
                del self._jobs[next(iter(self._jobs))]
            if not self._busy:
                self._busy = True
                # Not an executor's thread: Ctrl-C must not wait for a proof or a compilation.
                threading.Thread(target=self._drain, daemon=True).start()
        return job.future.result() if wait([job.future], self._wait_seconds).done else None

    def _drain(self) -> None:
        while job := self._take():
            try:
                job.future.set_result(job.work())
            except BaseException as error:  # A user's rules may even call exit().
                job.future.set_exception(error)

    def _take(self) -> _Job | None:
        with self._lock:
            stale = time.monotonic() - 2 * self._wait_seconds
            wanted = (job for job in reversed(self._jobs.values()) if job.asked_at > stale)
            job = next((job for job in wanted if not job.future.done()), None)
            self._busy = job is not None
            return job


class Adviser:
    """Loads the oracle at the first question, since that may compile it or explore a whole game."""

    def __init__(self, game: Game, budget: int | None) -> None:
        check_budget(budget)
        self._game, self._budget = game, budget
        self._worker = Worker()

    def values(self, position: Position, *, of_moves: bool) -> JsonObject | None:
        """Return the position's value, and each move's if asked, or why there is none.

        Return None while it works.
        """
        return self._worker.ask((str(position), of_moves), lambda: self._values(position, of_moves))

    @functools.cached_property
    def _oracle(self) -> Oracle:
        return load_oracle(self._game, self._budget)

    def _values(self, position: Position, of_moves: bool) -> JsonObject:
        try:
            if not of_moves:
                return self._oracle.verdict(position)._asdict()
            solution = self._oracle.solve(position)
        except PlymarkError as error:
            return {"value": "unknown", "unavailable": str(error)}
        return {
            "value": solution.value,
            "plies": solution.plies,
            # Pairs, since JavaScript reorders an object's keys where they look like numbers.
            "moves": [(move, verdict._asdict()) for move, verdict in solution.moves.items()],
            "hint": solution.hint,
        }
