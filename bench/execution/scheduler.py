"""The one work loop: ordered series of steps, done in batches, journalled, and stopped by a rule.

Results are taken in order and the rule sees them in order, so neither depends on the number of workers, on
the size of a batch, or on where a job was interrupted.
"""

import collections
import contextlib
import functools
import itertools
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...engine.feedback import progress
from ...engine.validation.blame import guarding_rules
from ..storage.journal import Journal
from .pool import Pool
from .worker import WorkerState

Row = TypeVar("Row")

# Small enough that a crash loses little, and large enough that few moves meet a worker just woken.
_BATCH_SECONDS = 0.2
_LARGEST_BATCH_ITEMS = 2000
_LARGEST_UNTIMED_BATCH_ITEMS = 16
# A series' first step also warms its agent up, so it tells the pace only if it takes longer than this.
_WARM_UP_SECONDS = 2.0


@dataclass(frozen=True)
class Series(Generic[Row]):
    work: Callable[[WorkerState, Any], Iterable[Any]]
    """Runs in a worker, and gives a result for each of a slice of `items`, or until `stop` will hold."""
    items: Sequence[Any]
    row: Callable[[int, Any], Row] = lambda at, result: result
    """Runs in the main process, and makes a row of the result of `items[at]`."""
    is_row: Callable[[int, Row], bool] = lambda at, row: True
    """Returns whether a row in the journal belongs to `items[at]`."""
    stop: Callable[[Row], bool] = lambda row: False
    """Takes each row in turn, and returns True to make it the last that is computed."""
    skipped: Callable[[int], Any] | None = None
    """Gives the result of an item after the stop, if every item must have one."""
    expected: int | None = None
    """The number of items that it is likely to take, if `stop` usually ends it."""
    agents: Sequence[int] | None = None
    """The pool's agents that it asks, or None for all."""
    together: int = 1
    """If more than 1, `work` gets so many items at a time, and always the same ones, which a network's
    answers may depend on."""


def schedule(
    pool: Pool, title: str, series: Sequence[Series[Row]], journal: Journal[Any] | None = None
) -> Iterator[list[Row]]:
    """Yield the rows of each series in turn: first from the journal, and then as they are computed."""
    tallies = [_Tally(each) for each in series]
    waiting = collections.deque(tallies)

    def finished() -> Iterator[list[Row]]:
        while waiting and waiting[0].is_finished:
            yield waiting.popleft().pop_rows()

    yield from finished()
    if journal:
        for row in journal.recover():
            if not waiting:
                return  # It holds more than is asked for now, which a later job may want.
            if not waiting[0].series.is_row(waiting[0].done, row):
                break
            waiting[0].add(row)
            yield from finished()
        journal.cut()
    total = None if any(each.expected for each in series) else sum(each.left for each in waiting)
    with progress(title, total) as advance, contextlib.closing(_outcomes(pool, tallies)) as outcomes:
        for number, results, seconds in outcomes:
            pool.dependencies.check_unchanged()  # This also stores the list, before the rows that rest on it.
            rows = tallies[number].take(results, seconds)
            if journal and rows:
                journal.append(rows)
            advance(len(rows))
            yield from finished()


def run_series(pool: Pool, title: str, series: Series[Row], journal: Journal[Any] | None = None) -> list[Row]:
    [rows] = schedule(pool, title, [series], journal)
    return rows


class _Tally(Generic[Row]):
    """The progress of one series."""

    def __init__(self, series: Series[Row]) -> None:
        self.series = series
        self.done, self.is_stopped = 0, False
        self._rows: list[Row] = []
        self._batches = self._timed = self._size = self._repeated = 0
        self._seconds = 0.0

    @property
    def is_finished(self) -> bool:
        return self.done == len(self.series.items) or (self.is_stopped and not self.series.skipped)

    @property
    def left(self) -> int:
        """Return how many items are left. Past the expected number, guess as many again as are done."""
        expected, rest = self.series.expected, len(self.series.items) - self.done
        return 0 if self.is_stopped else min(rest, max(expected - self.done, self.done) if expected else rest)

    @property
    def pace(self) -> float:
        """Return the seconds that an item takes, or 0 until that is known."""
        return self._seconds / self._timed if self._timed else 0.0

    def add(self, row: Row) -> None:
        self._rows.append(row)
        self.done += 1
        self.is_stopped = self.is_stopped or self.series.stop(row)

    def take(self, results: Sequence[Any], seconds: float) -> list[Row]:
        """Add the results of a batch, and return the new rows."""
        if self._batches or seconds > _WARM_UP_SECONDS:
            self._timed, self._seconds = self._timed + len(results), self._seconds + seconds
        self._batches += 1
        before, series = len(self._rows), self.series
        results, self._repeated = results[self._repeated :], 0
        for result in results:
            if not self.is_stopped:
                self.add(series.row(self.done, result))
        while self.is_stopped and series.skipped and not self.is_finished:
            self.add(series.row(self.done, series.skipped(self.done)))
        return self._rows[before:]

    def pop_rows(self) -> list[Row]:
        rows, self._rows = self._rows, []
        return rows

    def batches(self, pool: Pool) -> Iterator[Sequence[Any]]:
        """Yield slices of the items. They grow without waiting for timings, which a slow start can delay."""
        at, items = self.done, self.series.items
        if self.is_stopped and not self.is_finished:
            yield ()  # It comes back in its turn, and its remaining items are skipped.
        if (together := self.series.together) > 1:
            self._repeated = 0 if pool.here.concurrency else at % together
            starts = range(at - self._repeated, len(items), together) if at < len(items) else ()
            yield from (items[start : start + together] for start in starts if not self.is_stopped)
            return
        while at < len(items) and not self.is_stopped:
            fitting = int(_BATCH_SECONDS / self.pace) if self.pace else _LARGEST_UNTIMED_BATCH_ITEMS
            if pool.here.concurrency and pool.keeps_here(self.series.agents):
                fitting = 1  # A step past the stop would be paid for.
            share = -(-len(items) // (4 * pool.workers))
            self._size = max(1, min(2 * self._size, fitting, share, _LARGEST_BATCH_ITEMS))
            yield items[at : at + self._size]
            at += self._size


Outcome = tuple[int, list[Any], float]


def _outcomes(pool: Pool, tallies: Sequence[_Tally[Any]]) -> Generator[Outcome, None, None]:
    """Yield the outcome of each batch, in order."""
    numbers = range(len(tallies))
    for is_here, run in itertools.groupby(numbers, lambda at: pool.keeps_here(tallies[at].series.agents)):
        run = list(run)
        tasks = (
            functools.partial(_do_batch, number, tallies[number].series.work, batch)
            for number in run
            for batch in tallies[number].batches(pool)
        )
        if is_here:
            yield from (task(pool.here) for task in tasks)
        else:
            yield from _shared_out(pool, tasks, tallies[: run[-1] + 1])


def _shared_out(
    pool: Pool, tasks: Iterator[Callable[[WorkerState], Outcome]], tallies: Sequence[_Tally[Any]]
) -> Iterator[Outcome]:
    """Do tasks in this process, until the rest is worth starting the workers for."""
    seconds_left = spent = done = 0.0
    while not pool.worth_parallelising(seconds_left):
        if (task := next(tasks, None)) is None:
            return
        yield (outcome := task(pool.here))
        number, results, seconds = outcome
        spent, done = spent + seconds, done + len(results)
        # Series of one step each, such as one game a seating, never tell a pace of their own.
        pace = tallies[number].pace or (spent / done if spent > _WARM_UP_SECONDS else 0.0)
        seconds_left = pace * sum(each.left for each in tallies[number:])
    yield from pool.map(tasks)


def _do_batch(
    number: int, work: Callable[[WorkerState, Any], Iterable[Any]], items: Sequence[Any], state: WorkerState
) -> Outcome:
    began = time.perf_counter()
    with guarding_rules(state.game, state.settings.timeout):
        results = list(work(state, items))
    return number, results, time.perf_counter() - began
