"""Runs a bot of any kind: starts it, warms it up, enforces its deadline, and restarts it after a crash."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator

from ...engine.errors import PlymarkError, quoted
from ...engine.game import Game
from ...engine.hosting.dependencies import Dependencies, DependencyFile, current_dependencies
from ...engine.hosting.process import GoneError, HostedProcess, LateError
from ...engine.lines import Line, line_to
from ...engine.position import Position
from ...engine.printable import printable
from ...engine.redaction import hide_values
from ..kinds.hosts import HostConnection
from ..kinds.protocol import Request, RestartError, Waits
from ..kinds.registry import kind_of
from ..kinds.replies import RawReply, number
from ..protocol import Asked, Replies, Reply, Status
from ..specs.spec import AgentSpec
from .batches import Batches, batch_seed
from .calls import NoAnswerError, current_calls, retried
from .judge import Judge
from .warm_up import warm_up_position

_START_UP_SECONDS = 60.0
_WARM_UP_SECONDS = 10.0
"""This is added to a move's time. It is short, because every bot that hangs uses it up once."""
_PIPE_SECONDS = 0.1
"""How long past its deadline we wait for a move that may have been made in time."""
_LONGEST_BATCH_SECONDS = 300.0
"""A batch gets the time of all its positions, up to this, so that a hang is found in minutes."""
_BURST_SECONDS = 0.05
"""A bot is sent about this much work at once, so stopping early wastes no more than this."""


class SupervisedBot:
    """An Agent that lives in another process. Any thread may call it."""

    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        """Raises PlymarkError with the bot's own error if it cannot start."""
        self._spec, self._game, kind = spec, game, kind_of(spec)
        try:
            kind.check(spec)
            self._connection = kind.connect(spec, game, timeout)
        except PlymarkError as error:
            raise self._cannot_start(str(error)) from None
        self._timeout = timeout
        self._dependencies = current_dependencies() or Dependencies()
        self._main_file = next(iter(kind.named_files(spec)), None)
        self._start_up_seconds, self._warm_up_seconds = _allowances(timeout)
        self._warm_up_position = None if current_calls().concurrency else warm_up_position(game)
        self._process: HostedProcess | None = None
        self._load_seconds = 0.0
        self._needs_warm_up = self._reset_due = True
        self._closed = False
        self._longest_batch_seconds = max(timeout, _LONGEST_BATCH_SECONDS)
        self._judge = Judge(spec, game, timeout)
        self._batches = Batches(self._batch, self._judge.warn)
        self._lock = threading.Lock()
        with self._calling():
            self._launch()

    @property
    def batches(self) -> bool:
        return self._greeting.batches

    @property
    def resets(self) -> bool:
        return self._greeting.resets

    @property
    def is_concurrent(self) -> bool:
        """Return whether its calls may overlap. A reset would spoil the calls that are still running."""
        return self._greeting.concurrent and not self.resets and not self._spec.watched

    def skip_warm_up(self) -> None:
        self._warm_up_position = None

    def reset(self) -> None:
        self._reset_due = True

    def choose(self, position: Position, seed: int, line: Line | None = None) -> Reply:
        return self._burst([(position, seed)], line)[0]

    def choose_each(self, asked: Asked) -> Replies:
        """Ask in bursts, which grow while the bot is quick. It is idle whenever the caller has control."""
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

    @retried
    def choose_at_once(self, asked: Asked, concurrency: int, take: Callable[[int, Reply], None]) -> None:
        """Keep so many calls running, and give `take` the place and the reply of each as it ends.

        At least one is answered. Those that had no connection, or had not begun at a crash, are left out.
        """
        assert isinstance(self._connection, HostConnection)
        with self._calling():
            requests, process = self._requests(asked), self._process or self._launch()
            waiting, causes, began = dict(enumerate(requests)), [], time.perf_counter()
            # The host holds each call to its deadline. This wait is for a host that is stuck.
            seconds = self._timeout + self._warm_up_seconds
            try:
                for at, raw in self._connection.ask_at_once(process, requests, concurrency, seconds):
                    position, _, legal, _ = waiting.pop(at)
                    if raw.unreachable:
                        causes.append(raw.error)
                        continue
                    reply = self._judge.reply(raw, position, legal)
                    take(at, reply if reply.status is Status.OK else self._explain(reply, process))
            except (LateError, GoneError) as error:
                running = list(waiting)[:concurrency]
                lost = self._lost(process, error, began, len(running))
                for at in running:
                    take(at, lost)
            if len(causes) == len(asked):
                raise self._judge.no_answer(causes[0])

    def close(self) -> None:
        self._closed = True
        while not self._lock.acquire(timeout=0.02):
            if process := self._process:
                process.interrupt()
        try:
            self._stop(self._connection.quit_message)
        finally:
            self._lock.release()

    @contextlib.contextmanager
    def _calling(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except NoAnswerError:
                raise
            except BaseException:
                self._stop()  # After Ctrl-C it may still be thinking.
                raise

    @retried
    def _burst(self, asked: Asked, line: Line | None = None) -> list[Reply]:
        """Return the replies up to the first failure that the host notices, where the host stops too."""
        with self._calling():
            requests = self._requests(asked, line)
            try:
                process = self._warmed_up()
            except PlymarkError as error:
                return [Reply("", status=Status.CRASH, detail=self._judge.shareable(str(error)))]
            replies, raw_replies = [], self._ask(process, requests, self._timeout)
            for position, _, legal, _ in requests:
                began = time.perf_counter()
                try:
                    raw = next(raw_replies)
                except (LateError, GoneError) as error:
                    return [*replies, self._lost(process, error, began)]
                if raw.unreachable:
                    if replies:
                        break
                    raise self._judge.no_answer(raw.error)
                replies.append(reply := self._judge.reply(raw, position, legal))
                if reply.status is not Status.OK:
                    self._explain(reply, process)
                    if not raw.by_policy or reply.status is Status.TIMEOUT:
                        break
            return replies

    @retried
    def _batch(self, asked: Asked) -> list[Reply] | Reply:
        assert isinstance(self._connection, HostConnection)
        with self._calling():
            requests = self._requests(asked)
            try:
                process = self._warmed_up()
            except PlymarkError as error:
                return Reply("", status=Status.CRASH, detail=self._judge.shareable(str(error)))
            began, self._reset_due = time.perf_counter(), True
            seconds = min(self._timeout * len(asked), self._longest_batch_seconds)
            try:
                result = self._connection.ask_batch(
                    process, requests, batch_seed(asked), self._waits(seconds)
                )
            except (LateError, GoneError) as error:
                if isinstance(error, LateError) and seconds == self._timeout * len(asked):
                    self._longest_batch_seconds = self._timeout  # It hangs, so wait that long only once.
                return self._lost(process, error, began, len(asked))
            if isinstance(result, RawReply):
                if result.unreachable:
                    raise self._judge.no_answer(result.error)
                self._judge.count(len(asked))
                return self._explain(
                    Reply("", status=Status.CRASH, ms=result.ms, detail=result.error), process
                )
            each = zip(result, requests, strict=True)
            return [self._judge.reply(raw, position, legal) for raw, (position, _, legal, _) in each]

    def _requests(self, asked: Asked, line: Line | None = None) -> list[Request]:
        finds_line = self._greeting.takes_line and line is None
        return [
            (position, seed, position.moves(), line_to(self._game, position) if finds_line else line)
            for position, seed in asked
        ]

    def _lost(
        self, process: HostedProcess, error: LateError | GoneError, began: float, calls: int = 1
    ) -> Reply:
        """End a process that hung or died in so many calls, and return the failure."""
        self._judge.count(calls)
        ms = min(time.perf_counter() - began, self._timeout) * 1000
        crash = Reply("", status=Status.CRASH, ms=ms, detail=str(error))
        reply = self._explain(Reply.late(self._timeout) if isinstance(error, LateError) else crash, process)
        self._stop()
        return reply

    def _explain(self, failure: Reply, process: HostedProcess) -> Reply:
        detail = _with_output(f"{failure.detail}\n{self._greeting.failure_hint}".strip(), process)
        failure.detail = self._judge.shareable(detail)
        return failure

    def _ask(self, process: HostedProcess, requests: list[Request], seconds: float) -> Iterator[RawReply]:
        reset, self._reset_due = self._reset_due, False
        return self._connection.ask(process, requests, reset, self._waits(seconds))

    def _waits(self, seconds: float) -> Waits:
        # A reset may do all that loading did.
        return Waits(seconds + _PIPE_SECONDS + 2 * self._load_seconds, seconds + _PIPE_SECONDS)

    def _warmed_up(self) -> HostedProcess:
        """Return the process, after one untimed move. The start skips that, so it is quick if a bot hangs."""
        process = self._process or self._launch()
        if self._needs_warm_up and self._warm_up_position is not None:
            try:
                requests = self._requests([(self._warm_up_position, 0)])
                raw = next(self._ask(process, requests, self._warm_up_seconds))
                self._judge.count(int(not raw.unreachable), raw.notes)
                process.take_output()
            except (LateError, GoneError):
                self._judge.count(1)
                # It may still play other positions, and only those count.
                self._warm_up_position = None
                self._stop()
                process = self._launch()
            self._needs_warm_up, self._reset_due = False, True
        return process

    def _launch(self) -> HostedProcess:
        connection = self._connection
        while not self._closed:
            began = time.perf_counter()
            reads = DependencyFile(self._dependencies, self._spec.source, self._main_file)
            try:
                self._process = process = HostedProcess(
                    connection.command, connection.folder, self._spec.variables, reads=reads
                )
                self._greeting = connection.start(process, began + self._start_up_seconds)
            except RestartError:
                self._stop()
                continue
            except (LateError, GoneError) as error:
                raise self._start_failure(error) from None
            self._load_seconds = time.perf_counter() - began
            reads.read()  # Now, before the user can edit what it has loaded.
            self._needs_warm_up = self._reset_due = True
            for warning in self._greeting.warnings:
                self._judge.warn(warning)
            return process
        raise PlymarkError(f"{self._spec.label} has been closed.")

    def _start_failure(self, error: LateError | GoneError) -> PlymarkError:
        """End a process that did not get ready, and return the error to raise."""
        cause = str(error)
        if isinstance(error, LateError):
            seconds = self._start_up_seconds
            cause = f"It was not ready within {seconds:g} s. PLYMARK_STARTUP_TIMEOUT sets that limit."
        if self._process:
            cause = _with_output(cause, self._process)
        self._stop()
        return self._cannot_start(cause)

    def _stop(self, quit_message: bytes = b"") -> None:
        process, self._process = self._process, None
        if process:
            process.close(quit_message)

    def _cannot_start(self, cause: str) -> PlymarkError:
        return PlymarkError(f"{self._spec.label} cannot start. {hide_values(cause, self._spec.secrets)}")


def _with_output(cause: str, process: HostedProcess) -> str:
    output = process.take_output().strip("\r\n")
    return printable(f"{cause}\n{output}".strip())


def _allowances(timeout: float) -> tuple[float, float]:
    """Return the seconds allowed for start-up and for warm-up."""
    text = os.environ.get("PLYMARK_STARTUP_TIMEOUT")
    if not text:
        return max(_START_UP_SECONDS, timeout), _WARM_UP_SECONDS + timeout
    if not (seconds := number(text)) > 0:
        raise PlymarkError(
            f"PLYMARK_STARTUP_TIMEOUT must be a number of seconds above 0, not {quoted(text)}."
        )
    return seconds, seconds
