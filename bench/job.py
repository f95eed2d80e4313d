"""Opening a job: from a command's arguments to its game, settings, agents, folder and pool."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, ParamSpec, Self, TypedDict, TypeVar, get_args

from ..agents import bots
from ..agents.bots.calls import Calls, counting_calls, current_calls
from ..agents.protocol import DEFAULT_BATCH
from ..agents.specs.spec import AgentSpec
from ..engine.errors import PlymarkError
from ..engine.game import Game
from ..engine.hosting.dependencies import recording
from ..engine.validation.blame import guarding_rules
from .config import Config, configured
from .execution.pool import Pool, open_pool
from .settings import Settings, StrPath
from .storage.folder import Folder, open_folder
from .storage.job_dependencies import JobDependencies
from .storage.manifest import Manifest, new_manifest

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


class JobOptions(TypedDict, total=False):
    """The keyword arguments that every command takes. None stands for the configured or default value."""

    seed: int | None
    jobs: int | None
    timeout: float | None
    budget: int | None
    max_positions: int | None
    oracle: str | Callable[[Any], Any] | None
    out: StrPath | None
    resume: bool
    cluster: str | None
    config: StrPath | None


class CountedOptions(JobOptions, total=False):
    """The keyword arguments of a command that counts the calls to users' bots."""

    concurrency: int | None


@dataclass(frozen=True)
class Job:
    """A command's game and settings, from which it opens its folder and its pool."""

    config: Config
    settings: Settings
    options: JobOptions

    @property
    def game(self) -> Game:
        return self.config.game

    def manifest(self, kind: type[Manifest], specs: Sequence[AgentSpec], **fields: Any) -> Manifest:
        """Describe the job before it begins. `fields` are those that its kind of manifest adds."""
        path = self.options.get("config")
        return new_manifest(kind, self.game, self.settings, specs, config=path and str(path), **fields)

    @contextlib.contextmanager
    def folder(
        self, kind: type[Manifest], specs: Sequence[AgentSpec], **fields: Any
    ) -> Iterator[Folder[Manifest]]:
        """Open the job's folder, whose manifest is the stored one if the job is being resumed."""
        asked, out = self.manifest(kind, specs, **fields), self.options.get("out")
        with recording() as read:
            dependencies = JobDependencies(read, self.game, specs)
            with (
                open_folder(out, asked, bool(self.options.get("resume")), dependencies) as folder,
                contextlib.nullcontext() if current_calls().store else folder.counting(current_calls()),
            ):
                yield folder

    def pool(self, specs: Sequence[AgentSpec] = ()) -> AbstractContextManager[Pool]:
        return open_pool(self.game, self.settings, specs)

    def guarding_rules(self) -> AbstractContextManager[None]:
        """Hold the game's rules to the job's deadline, and name their faults as theirs."""
        return guarding_rules(self.game, self.settings.timeout)

    def stored_in(self, out: StrPath | None) -> Self:
        """Return a part of this job, with a folder of its own that is resumed if it is there."""
        return replace(self, options={**self.options, "out": out, "resume": out is not None})

    def in_batches(
        self, specs: Sequence[AgentSpec], batch: int | None, in_process: bool | None
    ) -> tuple[Self, list[AgentSpec]]:
        """Return the job with its batch size, and the specs with each bot placed in its process.

        Unless `in_process` says otherwise, the objects that have `choose_batch` stay in this process.
        """
        cluster = self.settings.cluster
        if in_process and cluster:
            raise PlymarkError("in_process keeps bots in this process, so it cannot go with a cluster.")

        def stays(bot: object) -> bool:
            by_default = bots.batch_function(bot) and not cluster and not current_calls().concurrency
            return bool(by_default if in_process is None else in_process)

        placed = [replace(spec, in_process=spec.is_object and stays(spec.target)) for spec in specs]
        settings = replace(self.settings, batch=DEFAULT_BATCH if batch is None else batch)
        return replace(self, settings=settings), placed


def load_job(game: str | Game | type, options: JobOptions) -> Job:
    """Load the game, and take each setting from `options`, or else from the configuration file."""
    loading = (options.get(name) for name in ("config", "max_positions", "timeout", "oracle"))
    config = configured(game, *loading)  # pyright: ignore[reportArgumentType]
    return Job(config, config.settings(**options), options)


@contextlib.contextmanager
def open_job(game: str | Game | type, options: JobOptions) -> Iterator[Job]:
    """Load a job, and guard the game's rules until it ends."""
    job = load_job(game, options)
    with job.guarding_rules():
        yield job


def command(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Spell out a function's `**options: Unpack[…]`, so that `help` lists them and a wrong one is refused."""
    signature = inspect.signature(function)
    *own, options = signature.parameters.values()
    listed = [
        inspect.Parameter(name, options.KEYWORD_ONLY, default=False if kind is bool else None)
        for name, kind in get_args(options.annotation)[0].__annotations__.items()
        if name not in signature.parameters
    ]
    signature = signature.replace(parameters=own + listed)

    @functools.wraps(function)
    def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        signature.bind(*arguments, **keywords)
        if "concurrency" not in signature.parameters:
            return function(*arguments, **keywords)
        with counting_calls(Calls()) as calls:
            calls.restrict(keywords.get("concurrency"))  # pyright: ignore[reportArgumentType]
            return function(*arguments, **keywords)

    vars(checked)["__signature__"] = signature
    return checked
