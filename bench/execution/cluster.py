"""Runs tasks on a Dask cluster, and checks that each worker read the same files as this machine has.

It uses Dask's own client. joblib's backend for Dask waits for ever on a task that kills its workers, and with
one thread in all it runs the tasks on this machine.
"""

import collections
import contextlib
import functools
import importlib.metadata
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from ...agents.specs.spec import AgentSpec
from ...engine.errors import PlymarkError
from ...engine.feedback import log
from ...engine.game import Game
from ...engine.hosting.dependencies import (
    ABSENT,
    Dependencies,
    Digests,
    describe,
    digest_now,
    source_paths,
    with_paths,
)
from ...engine.hosting.recorder import SOURCE, VARIABLE, WRITTEN
from ..settings import Settings
from .shipment import Shipment, pack
from .worker import Outcome, Report, WorkerState, close_states, report_of, run_task

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 60
_TASKS_AHEAD_PER_THREAD = 4


class Cluster:
    def __init__(self, client: Any, shipment: Shipment, read: Dependencies) -> None:
        self._client, self._shipment, self._read = client, shipment, read
        self.jobs = [uuid.uuid4().hex]
        """One name for each version of the shipment. A worker keeps its agents under that name."""
        self.threads: int = sum(client.nthreads().values())

    def map(
        self, tasks: Iterable[Callable[[WorkerState], Outcome]]
    ) -> Generator[tuple[Outcome, Report], None, None]:
        running: collections.deque[Callable[[], tuple[Outcome, Report]]] = collections.deque()
        for task in tasks:
            running.append(self._submit(task))
            if len(running) == _TASKS_AHEAD_PER_THREAD * self.threads:
                yield running.popleft()()
        while running:
            yield running.popleft()()

    def check_workers(self) -> None:
        """Check that each worker has this version of Plymark, and can start every agent."""
        versions, wanted = (
            self._client.run(importlib.metadata.version, "plymark", on_error="return"),
            self._shipment.version,
        )
        for worker, version in versions.items():
            if version != wanted:
                has = f"Plymark {version}" if isinstance(version, str) else "no Plymark"
                raise PlymarkError(f"The worker {worker} has {has}. Install Plymark {wanted} there.")
        # If a worker is lost meanwhile, its trial goes to another.
        trials = {
            worker: self._submit(WorkerState.try_agents, workers=[worker], allow_other_workers=True)
            for worker in versions
        }
        for worker, wait in trials.items():
            try:
                wait()
            except (PlymarkError, ImportError, OSError) as error:
                raise PlymarkError(f"The worker {worker} cannot take part. {error}") from None

    def _submit(
        self, task: Callable[[WorkerState], Outcome], **placement: Any
    ) -> Callable[[], tuple[Outcome, Report]]:
        """Start a task, and return a function that waits for its result."""
        shipment = self._shipment
        # No arguments are left loose: Dask would take a list or a tuple among them for a graph.
        call = functools.partial(_run_and_report, self.jobs[-1], shipment.open_state, task)
        future = self._client.submit(call, key=f"plymark-{uuid.uuid4().hex}", **placement)

        def wait() -> tuple[Outcome, Report]:
            outcome, remote = self._result(future)
            rules, bots = (
                with_paths(each, shipment.senders_path) for each in (remote.rules_read, remote.bots_read)
            )
            loaded = source_paths(rules | bots)
            if late := [
                path for path in loaded if str(path) in shipment.nearby and str(path) not in shipment.files
            ]:
                if any(str(path) not in self._shipment.files for path in late):
                    self._shipment = self._shipment.with_files(late)
                    self.jobs.append(uuid.uuid4().hex)
                return self._submit(task, **placement)()
            report = Report(remote.notices, self._compared(rules), self._compared(bots), remote.calls)
            if isinstance(outcome, PlymarkError):
                raise outcome
            return outcome, report

        return wait

    def _compared(self, remote: Digests) -> Digests:
        """Return what a worker read that this machine has too, or raise an error if anything differs."""
        known, same = self._read.update(), {}
        for name, digest in remote.items():
            ours = known.get(name) or digest_now(name)
            if digest == ours or WRITTEN in (digest, ours):
                same[name] = digest
                continue
            if name.startswith(SOURCE) and ours == ABSENT:
                # An installed package may lie in another folder there.
                namesakes = [known[each] for each in known if Path(each).parts[-2:] == Path(name).parts[-2:]]
                if digest in namesakes or not namesakes:
                    continue
            fix = (
                "Set it alike on every machine."
                if name.startswith(VARIABLE)
                else "Only source files are shipped: share or copy the others."
            )
            raise PlymarkError(
                f"On a worker, {describe(name)} is missing or differs from this machine's. {fix}"
            )
        return same

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        last_seen_workers = time.monotonic()
        while time.monotonic() - last_seen_workers < _SECONDS_WITHOUT_WORKERS:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                last_seen_workers = time.monotonic() if self._client.nthreads() else last_seen_workers
            except KilledWorker as error:
                raise PlymarkError(
                    f"One task killed {error.allowed_failures + 1} of the cluster's workers, the last at "
                    f"{error.last_worker.address}, whose log has the cause: often a lack of memory, or a "
                    "crash in the game's rules. Fix that, then go on with --resume."
                ) from None
            except CancelledError:
                raise PlymarkError(
                    "The cluster's scheduler is gone. Start it, then go on with --resume."
                ) from None
        raise PlymarkError(
            f"All the cluster's workers died, and none came back in {_SECONDS_WITHOUT_WORKERS} s. Their logs "
            "have the cause. Start some, then go on with --resume."
        )


@contextlib.contextmanager
def connect(
    game: Game, settings: Settings, specs: Sequence[AgentSpec], read: Dependencies
) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise PlymarkError(
            '--cluster needs Dask. Install the extra: pip install ".[cluster]" in a clone.'
        ) from None
    shipment = pack(game, settings, specs, read)
    try:
        client: Any = Client(settings.cluster, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError, TypeError) as error:
        raise PlymarkError(f"No Dask scheduler answers at {settings.cluster}: {error}") from None
    with client:
        if not (threads := client.nthreads()):
            raise PlymarkError(
                f"The cluster at {settings.cluster} has no workers. Start some with `dask worker`."
            )
        if max(threads.values()) > 1:
            log.warning(
                "Some workers run several threads, which spoils latency. Start them with --nthreads 1."
            )
        cluster = Cluster(client, shipment, read)
        try:
            cluster.check_workers()
            yield cluster
        finally:
            with contextlib.suppress(OSError):
                for job in cluster.jobs:
                    client.run(close_states, job, on_error="ignore")


def _run_and_report(
    job: str, open_state: Callable[[], WorkerState], task: Callable[[WorkerState], Outcome]
) -> tuple[Outcome | PlymarkError, Report]:
    """Run a task in a worker. An error comes back with the report, which may show its cause."""
    try:
        return run_task(job, open_state, task)
    except PlymarkError as error:
        return error, report_of(job)
