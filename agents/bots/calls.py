"""The count of a command's calls to users' bots, its limit, and the retries while a bot's service is down."""

import collections
import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar

from ...engine.errors import PlymarkError
from ...engine.feedback import log
from ..protocol import Reply

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")
Key = tuple[str, str, str, str]
"""The game, the bot's label, the position and the seed of a call."""

MAX_CONCURRENCY = 512
_TRIES = 7
_FIRST_WAIT_SECONDS = 0.5
"""Each later wait is twice as long, so all take about 30 seconds."""


class StoppedError(PlymarkError):
    """A bot can be asked no more for now. The job can be resumed."""


class NoAnswerError(StoppedError):
    """A bot raised ConnectionError, so it has made neither a move nor a mistake."""


@dataclass
class Calls:
    """What one command has asked of users' bots, and what it may still ask."""

    given_concurrency: int | None = None
    limit: float = math.inf
    made: collections.Counter[str] = field(default_factory=collections.Counter)
    """By label."""
    earlier: int = 0
    """How many of those were made before a resume, and so do not count against the limit."""
    totals: collections.Counter[tuple[str, str]] = field(default_factory=collections.Counter)
    """The sum of each number in the notes, by label and key."""
    paid: dict[Key, list[Reply]] = field(default_factory=dict)
    """The replies from before a resume. Each takes the place of one call."""
    store: Callable[[Key, Reply], None] | None = None
    """It is None until a folder has begun to keep these calls."""

    @property
    def concurrency(self) -> int | None:
        """Return the most calls of a bot at one time. If set, calls cost money, and no extra one is made."""
        return self.given_concurrency or (1 if self.limit < math.inf else None)

    def restrict(self, concurrency: int | None = None, limit: int | None = None) -> None:
        """Apply `--concurrency` or `--calls`. An earlier value holds."""
        if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
            raise PlymarkError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}, not {concurrency}.")
        if limit is not None and limit < 1:
            raise PlymarkError(f"--calls must be at least 1, not {limit}.")
        self.given_concurrency = self.given_concurrency or concurrency
        self.limit = min(self.limit, limit or math.inf)

    def add(self, label: str, count: int, notes: Mapping[str, str | float] | None = None) -> None:
        self.made[label] += count
        for key, value in notes.items() if notes else ():
            if not isinstance(value, str):
                self.totals[label, key] += value  # pyright: ignore[reportArgumentType]

    def allowed(self, wanted: int) -> int:
        """Return how many of so many calls may be made, or raise StoppedError if none may."""
        if (left := self.limit + self.earlier - self.made.total()) <= 0:
            raise StoppedError(f"Stopped at --calls {self.limit}, with more to ask.")
        return int(min(wanted, left))


_calls = ContextVar[Calls | None]("calls", default=None)


def current_calls() -> Calls:
    """Return the calls of the running command. Outside one, nothing is limited and the count is dropped."""
    return _calls.get() or Calls(store=lambda key, reply: None)


@contextlib.contextmanager
def counting_calls(calls: Calls) -> Iterator[Calls]:
    token = _calls.set(calls)
    try:
        yield calls
    finally:
        _calls.reset(token)


def retried(ask: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Make a function try again after NoAnswerError, with longer and longer waits."""

    @functools.wraps(ask)
    def patient(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        try:
            return ask(*arguments, **keywords)
        except NoAnswerError as error:
            log.warning(f"Trying again for about 30 s: {error}")
        import tenacity  # Only now, since it is slow to import and adds time to every call.

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(NoAnswerError),
            wait=tenacity.wait_exponential(_FIRST_WAIT_SECONDS),
            stop=tenacity.stop_after_attempt(_TRIES),
            reraise=True,
        )
        return retrying(ask, *arguments, **keywords)

    return patient
