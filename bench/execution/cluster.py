"""Tasks on a Dask cluster, with the game, the agents and the user's source files that they need there.

They go through Dask's own client. joblib's backend for it waits for ever on a task that kills its workers,
and with one thread in all it runs the tasks on this machine.
"""

import collections
import contextlib
import functools
import hashlib
import importlib.metadata
import pickle
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...agents.bots import missing_requirement, pickled_spec, source_files
from ...agents.specs.spec import FILE_KINDS, AgentSpec, Kind
from ...agents.specs.sweeps import is_file
from ...engine.cache import cache_folder
from ...engine.errors import PlymarkError
from ...engine.feedback import log
from ...engine.game import Game, UserOracle
from ...engine.hosting.sources import INSTALL_FOLDERS, digest_files
from ...engine.registry import load_game, with_oracle
from ..settings import Settings
from ..storage.manifest import input_digest
from .worker import Notices, Outcome, WorkerState, close_states, run_task

_CONNECT_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 60
_TASKS_AHEAD = 4


@dataclass(frozen=True)
class Shipment:
    """It rides with every task, so a worker that joins late is served, and checked, like the rest."""

    version: str
    game: str
    rules_version: str
    specs: Sequence[bytes]
    digests: Sequence[str | None]
    """Of each bot's files, where the worker's own copy must be the same as ours."""
    files: Mapping[str, bytes]
    """By their absolute paths on the sending machine."""
    inputs: Mapping[str, str]
    """The digests of checkpoints and the like, by their paths. They are too large to ride along."""
    max_positions: int | None
    user_oracle: UserOracle | None
    settings: Settings

    def open_state(self) -> WorkerState:
        if (version := importlib.metadata.version("plymark")) != self.version:
            raise PlymarkError(f"It has Plymark {version}, and this machine has {self.version}.")
        for path, digest in self.inputs.items():
            if not Path(path).exists():
                raise PlymarkError(f"It has no {path}. Data files are not shipped: share or copy them.")
            if input_digest(Path(path)) != digest:
                raise PlymarkError(f"Its copy of {path} differs from this machine's.")
        root = self._unpacked()
        main = next((path for path in self.files if self.game.startswith(path)), None)
        address = self.game.replace(main, str(_moved(main, root)), 1) if main else self.game
        game = load_game(address, max_positions=self.max_positions)
        if game.rules_version != self.rules_version:
            raise PlymarkError(f"Its rules for {game.title} differ from this machine's.")
        game = with_oracle(
            game, self.user_oracle and self.user_oracle.moved(lambda path: _moved(str(path), root))
        )
        specs = [_relocated(pickle.loads(spec), root) for spec in self.specs]
        for spec, digest in zip(specs, self.digests, strict=True):
            if spec.is_bot and (missing := missing_requirement(spec)):
                raise PlymarkError(missing)
            if digest is not None and digest_files(source_files(spec)) != digest:
                raise PlymarkError(f"Its copy of {spec.label} differs from this machine's.")
        return WorkerState(game, self.settings, specs)

    def _unpacked(self) -> Path:
        name = hashlib.sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:16]
        root = cache_folder("shipped", name)
        with FileLock(f"{root}.lock"):
            for path, content in self.files.items():
                copy = _moved(path, root)
                if not copy.is_file() or copy.read_bytes() != content:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(content)
        return root


def pack(game: Game, settings: Settings, specs: Sequence[AgentSpec]) -> Shipment:
    """Engines and installed packages stay behind: they are built for their machine."""
    sources = [source_files(spec) if spec.is_bot else [] for spec in specs]
    travelling = [files for spec, files in zip(specs, sources, strict=True) if spec.kind != Kind.UGI]
    own = {
        path
        for files in (game.files, *travelling)
        for path in files
        if not any(part in INSTALL_FOLDERS for part in path.parts)
    }
    own |= {Path(spec.target) for spec in specs if spec.kind in FILE_KINDS}
    own |= set(game.user_oracle.files if game.user_oracle else ())
    compared = (Kind.UGI, Kind.PYTHON_MODULE)
    inputs = [_inputs(spec, own) for spec in specs]
    anchored = [
        replace(spec, options={**spec.options, **its}) for spec, its in zip(specs, inputs, strict=True)
    ]
    return Shipment(
        version=importlib.metadata.version("plymark"),
        game=game.address or game.name,
        rules_version=game.rules_version,
        # A worker lives long, so a module imported there by name could be yesterday's.
        specs=[pickled_spec(spec, own) for spec in anchored],
        digests=[
            digest_files(files) if spec.kind in compared else None
            for spec, files in zip(specs, sources, strict=True)
        ],
        files={str(path): path.read_bytes() for path in own},
        inputs={path: input_digest(Path(path)) for path in {path for its in inputs for path in its.values()}},
        max_positions=game.max_positions,
        user_oracle=game.user_oracle,
        settings=settings,
    )


def _inputs(spec: AgentSpec, shipped: Set[Path]) -> dict[str, str]:
    """By option, the absolute paths of the data that it names. On a worker a bot runs in another folder."""
    named = {
        option: Path(spec.folder, value)
        for option, value in spec.options.items()
        if isinstance(value, str) and spec.kind != Kind.UGI
        if value in spec.inputs or (is_file(value, spec.folder) and _is_relative_file_name(value))
    }
    return {option: path.as_posix() for option, path in named.items() if path.resolve() not in shipped}


def _is_relative_file_name(text: str) -> bool:
    return bool(Path(text).suffix) and not Path(text).is_absolute()


def _moved(path: str, root: Path) -> Path:
    """Where a path of the sender's lies here. The sender may be another system."""
    return root.joinpath(*path.replace(":", "").replace("\\", "/").split("/"))


def _relocated(spec: AgentSpec, root: Path) -> AgentSpec:
    if spec.kind == Kind.UGI:
        return spec if Path(spec.folder).is_dir() else replace(spec, folder=str(Path.cwd()))
    folder = _moved(spec.folder, root)
    folder.mkdir(parents=True, exist_ok=True)
    target = str(_moved(spec.target, root)) if spec.kind in FILE_KINDS else spec.target
    return replace(spec, target=target, folder=str(folder))


class Cluster:
    def __init__(self, client: Any, shipment: Shipment) -> None:
        self._client, self._shipment = client, shipment
        self.job = uuid.uuid4().hex
        self.threads: int = sum(client.nthreads().values())

    def map(
        self, tasks: Iterable[Callable[[WorkerState], Outcome]]
    ) -> Generator[tuple[Outcome, Notices], None, None]:
        running: collections.deque[Any] = collections.deque()
        for task in tasks:
            # No arguments are left loose: Dask would take a list or a tuple among them for a graph.
            call = functools.partial(run_task, self.job, self._shipment.open_state, task)
            running.append(self._client.submit(call, key=f"plymark-{uuid.uuid4().hex}"))
            if len(running) == _TASKS_AHEAD * self.threads:
                yield self._result(running.popleft())
        while running:
            yield self._result(running.popleft())

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        staffed = time.monotonic()
        while time.monotonic() - staffed < _SECONDS_WITHOUT_WORKERS:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                staffed = time.monotonic() if self._client.nthreads() else staffed
            except KilledWorker as error:
                raise PlymarkError(
                    f"One task killed {error.allowed_failures + 1} of the cluster's workers, the last at "
                    f"{error.last_worker.address}, whose log has the cause: often a lack of memory, or a "
                    "crash in the game's rules. Mend that, then go on with --resume."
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
def connect(game: Game, settings: Settings, specs: Sequence[AgentSpec]) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise PlymarkError(
            '--cluster needs Dask. Install the extra: pip install ".[cluster]" in a clone.'
        ) from None
    shipment = pack(game, settings, specs)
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
        _check_workers(client, shipment)
        cluster = Cluster(client, shipment)
        try:
            yield cluster
        finally:
            with contextlib.suppress(OSError):
                client.run(close_states, cluster.job, on_error="ignore")


def _check_workers(client: Any, shipment: Shipment) -> None:
    """Before any work: each worker has Plymark, and can start every agent."""
    versions = client.run(importlib.metadata.version, "plymark", on_error="return")
    for worker, version in versions.items():
        if version != shipment.version:
            has = f"Plymark {version}" if isinstance(version, str) else "no Plymark"
            raise PlymarkError(f"The worker {worker} has {has}. Install Plymark {shipment.version} there.")
    trials = {worker: client.submit(_fault, shipment, workers=[worker], pure=False) for worker in versions}
    for worker, trial in trials.items():
        while not trial.done() and worker in client.nthreads():
            with contextlib.suppress(TimeoutError):
                trial.result(timeout=1)
        if trial.done() and (fault := trial.result()):
            raise PlymarkError(f"The worker {worker} cannot take part. {fault}")


def _fault(shipment: Shipment) -> str:
    try:
        with contextlib.closing(shipment.open_state()) as state:
            state.try_agents()
    except (PlymarkError, ImportError, OSError) as error:
        return str(error)
    return ""
