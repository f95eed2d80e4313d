"""The one supervision of all foreign bots: start, warm up, hold to a deadline, judge, start again."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator

from ...engine.errors import PlymarkError, quoted
from ...engine.game import Game
from ...engine.hosting.process import GoneError, HostedProcess, LateError
from ...engine.position import Position
from ...engine.printable import printable
from ..kinds.hosts import Hosted
from ..kinds.ugi.connection import Ugi
from ..protocol import Asked, Replies, Reply, Status
from ..specs.spec import AgentSpec, Kind
from .answers import Answer, Judge, Request, number
from .batches import Batches, batch_seed, is_usable
from .locating import missing_requirement
from .warm_up import practice_position

_START_UP_SECONDS = 60.0
_WARM_UP_SECONDS = 10.0
"""On top of a move's time. Every bot that hangs uses this up once, so it is the shorter."""
_PIPE_SECONDS = 0.1
"""How long past its deadline we wait for a move that may have been made in time."""
_BURST_SECONDS = 0.05
"""The work that a bot is sent at once, at its latest pace. Stopping early wastes no more than a burst."""


class SupervisedBot:
    """An Agent that lives in another process. Any thread may call it.

    Its dialect has the `command`, `greet` to wait until it is ready, which gives warnings, `answers` to ask
    for moves, `advice` on a failed one, and a `farewell`. Its methods raise LateError and GoneError.
    """

    def __init__(
        self, spec: AgentSpec, game: Game, timeout: float, spare: HostedProcess | None = None
    ) -> None:
        """Raises PlymarkError with the bot's own error if it cannot start. `spare` is from `hand_over`."""
        self._spec = spec
        if missing := missing_requirement(spec):
            raise self._cannot_start(missing)
        try:
            self._dialect = (Ugi if spec.kind is Kind.UGI else Hosted)(spec, game, timeout)
        except PlymarkError as error:
            raise self._cannot_start(str(error)) from None
        self._timeout = timeout
        self._start_up, self._warm_up = _allowances(timeout)
        self._practice = practice_position(game)
        self._process: HostedProcess | None = None
        self._load_seconds = 0.0
        self._cold = self._reset_due = True
        self._closed = False
        self._judge = Judge(spec.label, game, timeout)
        self._warn = self._judge.warn
        self._batches = Batches(lambda asked: self._batch(asked, timeout), self._warn)
        self._batches_well: bool | None = None
        self._lock = threading.Lock()
        try:
            if spare:
                with contextlib.suppress(PlymarkError):  # Some files can run only once in a process.
                    self._launch(spare)
            if not self._process:
                self._launch()
        except BaseException:
            self._stop()
            raise

    @property
    def batches(self) -> bool:
        if self._batches_well is None:
            dialect, practice = self._dialect, self._practice
            self._batches_well = isinstance(dialect, Hosted) and dialect.batches
            if isinstance(dialect, Hosted) and dialect.batches and dialect.chooses and practice is not None:
                self._batches_well = is_usable(self._batch([(practice, 0)], self._warm_up), self._warn)
        return bool(self._batches_well)

    def skip_warm_up(self) -> None:
        self._practice = None

    def reset(self) -> None:
        self._reset_due = True

    def choose(self, position: Position, seed: int) -> Reply:
        return self._burst([(position, seed)])[0]

    def choose_each(self, asked: Asked) -> Replies:
        """Bursts grow while the bot is quick and sound. It is idle whenever the caller has control."""
        done, size = 0, 1
        while done < len(asked):
            began = time.perf_counter()
            self.reset()
            replies = self._burst(asked[done : done + size])
            done += len(replies)
            size = 1 + int(len(replies) * min(8, _BURST_SECONDS / (time.perf_counter() - began)))
            yield from replies

    def choose_together(self, asked: Asked) -> Replies:
        return self._batches.replies(asked) if self.batches else self.choose_each(asked)

    def hand_over(self, heir: AgentSpec) -> HostedProcess | None:
        """Its process, for the same file with other options, so that libraries are imported only once."""
        own = self._spec
        if {own.kind, heir.kind} != {Kind.PYTHON_FILE} or (heir.target, heir.folder) != (
            own.target,
            own.folder,
        ):
            return None
        process, self._process = self._process, None
        return process

    def close(self) -> None:
        self._closed = True
        while not self._lock.acquire(timeout=0.02):
            if process := self._process:
                process.interrupt()
        try:
            self._stop(self._dialect.farewell)
        finally:
            self._lock.release()

    @contextlib.contextmanager
    def _calling(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except BaseException:
                self._stop()  # After Ctrl-C it may still be thinking.
                raise

    def _burst(self, asked: Asked) -> list[Reply]:
        """Up to and with the first failure that the host sees, so that no later move adds to its output."""
        with self._calling():
            requests = _requests(asked)
            try:
                process = self._warmed_up()
            except PlymarkError as error:
                return [Reply("", status=Status.CRASH, detail=str(error))]
            replies, answers = [], self._ask(process, requests, self._timeout)
            for position, _, legal in requests:
                began = time.perf_counter()
                try:
                    answer = next(answers)
                except (LateError, GoneError) as error:
                    return [*replies, self._lost(process, error, began)]
                replies.append(reply := self._judge.reply(answer, position, legal))
                if reply.status is not Status.OK:
                    self._explain(reply, process)
                    if not answer.by_policy or reply.status is Status.TIMEOUT:
                        break
            return replies

    def _batch(self, asked: Asked, seconds: float) -> list[Reply] | Reply:
        assert isinstance(self._dialect, Hosted)
        with self._calling():
            requests = _requests(asked)
            try:
                process = self._warmed_up()
            except PlymarkError as error:
                return Reply("", status=Status.CRASH, detail=str(error))
            began, self._reset_due = time.perf_counter(), True
            try:
                answers = self._dialect.batch(process, requests, batch_seed(asked), *self._waits(seconds))
            except (LateError, GoneError) as error:
                return self._lost(process, error, began)
            if isinstance(answers, Answer):
                return self._explain(
                    Reply("", status=Status.CRASH, ms=answers.ms, detail=answers.error), process
                )
            each = zip(answers, requests, strict=True)
            return [self._judge.reply(answer, position, legal) for answer, (position, _, legal) in each]

    def _lost(self, process: HostedProcess, error: LateError | GoneError, began: float) -> Reply:
        """The failure that ends a process."""
        ms = min(time.perf_counter() - began, self._timeout) * 1000
        crash = Reply("", status=Status.CRASH, ms=ms, detail=str(error))
        reply = self._explain(Reply.late(self._timeout) if isinstance(error, LateError) else crash, process)
        self._stop()
        return reply

    def _explain(self, failure: Reply, process: HostedProcess) -> Reply:
        failure.detail = _with_output(f"{failure.detail}\n{self._dialect.advice(failure)}".strip(), process)
        return failure

    def _ask(self, process: HostedProcess, requests: list[Request], seconds: float) -> Iterator[Answer]:
        reset, self._reset_due = self._reset_due, False
        return self._dialect.answers(process, requests, reset, *self._waits(seconds))

    def _waits(self, seconds: float) -> tuple[float, float]:
        """For a reset, which may do all that loading did, and for a move."""
        return seconds + _PIPE_SECONDS + 2 * self._load_seconds, seconds + _PIPE_SECONDS

    def _warmed_up(self) -> HostedProcess:
        """Not done at the start, so that seeing whether a bot starts is quick even if it then hangs."""
        process = self._process or self._launch()
        if self._cold and self._practice is not None:
            try:
                next(self._ask(process, [(self._practice, 0, self._practice.moves())], self._warm_up))
                process.take_output()
            except (LateError, GoneError):
                # It may yet play other positions, and those are its results.
                self._practice = None
                self._stop()
                process = self._launch()
            self._cold, self._reset_due = False, True
        return process

    def _launch(self, spare: HostedProcess | None = None) -> HostedProcess:
        if self._closed:
            raise PlymarkError(f"{self._spec.label} has been closed.")
        began = time.perf_counter()
        try:
            self._process = process = spare or HostedProcess(self._dialect.command, self._spec.folder)
            for warning in self._dialect.greet(process, began + self._start_up):
                self._warn(printable(warning))
        except GoneError as error:
            cause = str(error)
        except LateError:
            cause = (
                f"It was not ready within {self._start_up:g} s. PLYMARK_STARTUP_TIMEOUT sets that allowance."
            )
        else:
            self._load_seconds = time.perf_counter() - began
            self._cold = self._reset_due = True
            return process
        cause = _with_output(cause, self._process) if self._process else cause
        self._stop()
        raise self._cannot_start(cause)

    def _stop(self, farewell: bytes = b"") -> None:
        process, self._process = self._process, None
        if process:
            process.close(farewell)

    def _cannot_start(self, cause: str) -> PlymarkError:
        return PlymarkError(f"{self._spec.label} cannot start. {cause}")


def _requests(asked: Asked) -> list[Request]:
    return [(position, seed, position.moves()) for position, seed in asked]


def _with_output(cause: str, process: HostedProcess) -> str:
    output = process.take_output().strip("\r\n")
    return printable(f"{cause}\n{output}".strip())


def _allowances(timeout: float) -> tuple[float, float]:
    """The seconds for start-up and for warm-up."""
    text = os.environ.get("PLYMARK_STARTUP_TIMEOUT")
    if not text:
        return max(_START_UP_SECONDS, timeout), _WARM_UP_SECONDS + timeout
    if not (seconds := number(text)) > 0:
        raise PlymarkError(
            f"PLYMARK_STARTUP_TIMEOUT must be a number of seconds above 0, not {quoted(text)}."
        )
    return seconds, seconds
