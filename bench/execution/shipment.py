"""What a cluster's worker is sent: the game, the agents and the user's source files.

A worker unpacks the files under one folder, with the sender's paths. Each file near them gets a stand-in: a
link to the worker's own copy of data, or else an empty file. If a bot loads an empty one late in a job, the
worker's report shows it, and the sender adds that file and repeats the task.
"""

import contextlib
import hashlib
import importlib.metadata
import itertools
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from ...agents.bots import missing_requirement, pickled_spec, source_files
from ...agents.kinds.registry import kind_of
from ...agents.specs.spec import AgentSpec
from ...agents.specs.sweeps import is_file
from ...engine.cache import cache_folder
from ...engine.errors import PlymarkError
from ...engine.game import Game, UserOracle
from ...engine.hosting.dependencies import Dependencies, digest_files, files_at, named_paths, source_paths
from ...engine.hosting.node import WEB_SUFFIXES
from ...engine.hosting.recorder import DATA, WRITTEN, installed_package
from ...engine.registry import load_game, with_oracle
from ..settings import Settings
from ..storage.manifest import input_digest
from .worker import WorkerState

_MOST_NEARBY_FILES = 1000


@dataclass(frozen=True)
class Shipment:
    """It is sent with every task, so a worker that joins late is served and checked like the rest."""

    version: str
    game: str
    rules_version: str
    specs: Sequence[bytes]
    engine_digests: Sequence[str | None]
    """For each agent that is not sent, the digest that the worker's own copy must have."""
    files: Mapping[str, bytes]
    """By their absolute paths on the sending machine."""
    nearby: Sequence[str]
    """The paths of the files that get a stand-in."""
    inputs: Mapping[str, str]
    """The digests of the data that the rules read or the options name, by their paths."""
    max_positions: int | None
    user_oracle: UserOracle | None
    settings: Settings

    @property
    def folder_name(self) -> str:
        return hashlib.sha256(repr((sorted(self.files.items()), self.nearby)).encode()).hexdigest()[:16]

    def with_files(self, paths: Iterable[Path]) -> "Shipment":
        return replace(self, files={**self.files, **{str(path): path.read_bytes() for path in paths}})

    def senders_path(self, path: Path) -> Path:
        """Return the path on the sending machine of a file that a worker has read."""
        _, is_unpacked, rest = str(path).replace("\\", "/").partition(f"/shipped/{self.folder_name}/")
        if not is_unpacked:
            return path
        return Path(rest.replace("/", ":/", 1) if sys.platform == "win32" else f"/{rest}")

    def open_state(self) -> WorkerState:
        if (version := importlib.metadata.version("plymark")) != self.version:
            raise PlymarkError(f"It has Plymark {version}, and this machine has {self.version}.")
        for path, digest in self.inputs.items():
            if not Path(path).exists():
                raise PlymarkError(f"It has no {path}. Data files are not shipped: share or copy them.")
            if input_digest(Path(path)) != digest:
                raise PlymarkError(f"Its copy of {path} differs from this machine's.")
        root = self._unpack()
        main = next((path for path in self.files if self.game.startswith(path)), None)
        address = self.game.replace(main, str(_moved(main, root)), 1) if main else self.game
        game = load_game(address, max_positions=self.max_positions)
        if not game.files and game.rules_version != self.rules_version:
            raise PlymarkError(f"Its rules for {game.title} differ from this machine's.")
        game = with_oracle(
            game, self.user_oracle and self.user_oracle.moved(lambda path: _moved(str(path), root))
        )
        specs = [_relocated(pickle.loads(spec), root) for spec in self.specs]
        for spec, digest in zip(specs, self.engine_digests, strict=True):
            if spec.is_bot and (missing := missing_requirement(spec)):
                raise PlymarkError(missing)
            if digest is not None and digest_files(source_files(spec)) != digest:
                raise PlymarkError(f"Its copy of {spec.label} differs from this machine's.")
        return WorkerState(game, self.settings, specs)

    def _unpack(self) -> Path:
        root = cache_folder("shipped", self.folder_name)
        with FileLock(f"{root}.lock"):
            for path in (*self.files, *self.nearby):
                copy, content = _moved(path, root), self.files.get(path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                if content is None:
                    _make_stand_in(copy, Path(path))
                elif not copy.is_file() or copy.read_bytes() != content:
                    copy.write_bytes(content)
        return root


def _make_stand_in(copy: Path, original: Path) -> None:
    is_data = original.suffix.lower() not in (".py", *WEB_SUFFIXES) and original.is_file()
    if is_data and not (copy.exists() and copy.samefile(original)):
        copy.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            # On Windows only an administrator may make a symbolic link.
            (os.link if sys.platform == "win32" else os.symlink)(original, copy)
    if not copy.exists():
        copy.unlink(missing_ok=True)
        copy.touch()


def pack(game: Game, settings: Settings, specs: Sequence[AgentSpec], read: Dependencies) -> Shipment:
    """Return the shipment for agents that have been started here, and have loaded what `read` lists.

    Engines and installed packages are not sent, because they are built for their machine.
    """
    digests, rules_digests = read.update(), game.rules.dependencies.digests() if game.rules else {}
    sources = [*source_paths(rules_digests), *(game.user_oracle.files if game.user_oracle else ())]
    for spec in specs:
        if spec.is_bot and _is_sent(spec):
            sources += [*source_files(spec), *read.sources_by_owner.get(spec.source, ())]
    own = {path for path in sources if not installed_package(path)}
    own |= {Path(spec.target) for spec in specs if _targets_file(spec)}
    written = named_paths((name for name in digests if digests[name] == WRITTEN), DATA)
    read_data = (
        file for path in named_paths(digests, DATA) if path not in written for file in files_at(path)
    )
    nearby = {*_files_near(own), *read_data}.difference(own, written)
    inputs = [_inputs(spec, own) for spec in specs]
    anchored = [
        replace(spec, options={**spec.options, **its}) for spec, its in zip(specs, inputs, strict=True)
    ]
    data = {path for its in inputs for path in its.values()}
    data |= {str(path) for path in named_paths(rules_digests, DATA) if path.is_file() and path not in own}
    return Shipment(
        version=importlib.metadata.version("plymark"),
        game=game.address or game.name,
        rules_version=game.rules_version,
        # A worker lives long, so a module imported there by name could be an old version.
        specs=[pickled_spec(spec, own) for spec in anchored],
        engine_digests=[None if _is_sent(spec) else digest_files(source_files(spec)) for spec in specs],
        files={str(path): path.read_bytes() for path in own},
        nearby=sorted(map(str, nearby)),
        inputs={path: input_digest(Path(path)) for path in data},
        max_positions=game.max_positions,
        user_oracle=game.user_oracle,
        settings=settings,
    )


def _is_sent(spec: AgentSpec) -> bool:
    return not spec.is_bot or kind_of(spec).is_portable


def _targets_file(spec: AgentSpec) -> bool:
    return spec.is_bot and kind_of(spec).is_file


def _files_near(files: Set[Path]) -> Iterator[Path]:
    """Return the files in and below the folders of these, nearest first, up to a limit."""

    def breadth_first(folders: list[Path]) -> Iterator[Path]:
        for folder in folders:
            with contextlib.suppress(OSError):
                for path in sorted(folder.iterdir()):
                    if path.is_file():
                        yield path
                    elif path.is_dir() and not path.is_symlink() and path not in folders and _is_users(path):
                        folders.append(path)

    return itertools.islice(breadth_first(sorted({file.parent for file in files})), _MOST_NEARBY_FILES)


def _is_users(folder: Path) -> bool:
    is_tools = folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules")
    return not (is_tools or (folder / "pyvenv.cfg").exists())


def _inputs(spec: AgentSpec, shipped: Set[Path]) -> dict[str, str]:
    """Return the absolute path of the data that each option names. A worker runs bots in another folder."""
    named = {
        option: Path(spec.folder, value)
        for option, value in spec.options.items()
        if isinstance(value, str) and _is_sent(spec)
        if value in spec.inputs or (is_file(value, spec.folder) and _is_relative_file_name(value))
    }
    return {option: path.as_posix() for option, path in named.items() if path.resolve() not in shipped}


def _is_relative_file_name(text: str) -> bool:
    return bool(Path(text).suffix) and not Path(text).is_absolute()


def _moved(path: str, root: Path) -> Path:
    """Return where one of the sender's paths is unpacked here. The sender may run another system."""
    return root.joinpath(*path.replace(":", "").replace("\\", "/").split("/"))


def _relocated(spec: AgentSpec, root: Path) -> AgentSpec:
    if not _is_sent(spec):
        return spec if Path(spec.folder).is_dir() else replace(spec, folder=str(Path.cwd()))
    folder = _moved(spec.folder, root)
    folder.mkdir(parents=True, exist_ok=True)
    target = str(_moved(spec.target, root)) if _targets_file(spec) else spec.target
    return replace(spec, target=target, folder=str(folder))
