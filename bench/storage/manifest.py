"""The parts that all stored results share: their kinds, their header, and the function that reads them."""

from __future__ import annotations

import contextlib
import datetime
import hashlib
import html
import importlib.metadata
import inspect
import json
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import joblib
import msgspec
from msgspec import Struct

from ...agents import bots
from ...agents.capabilities import Capabilities, capabilities
from ...agents.specs.secret_options import hidden
from ...agents.specs.spec import BUILT_IN, OBJECT, AgentSpec, all_settings, weakening_options
from ...engine.errors import PlymarkError
from ...engine.game import Game
from ...engine.hosting.dependencies import digest_files, file_digest
from ...engine.redaction import hide_settings
from ..inputs.text import read_text
from ..settings import Settings, StrPath
from .stored_secrets import StoredSecrets, with_short_error

if TYPE_CHECKING:
    import pandas as pd

_MOST_NOTES = 4
_LIBRARIES = ("plymark", "numpy", "numba", "pandas", "joblib")


class ResultKind(NamedTuple):
    noun: str
    manifest: str
    format: int
    """The newest format, which is the one that Plymark writes."""
    tables: tuple[str, ...]
    """The other files that such a job writes. A new folder must not hold them."""


RUN = ResultKind(
    "run",
    "run.json",
    1,
    ("moves.csv", "suite.jsonl", "play-outs.csv", "rating-games.csv", "own-games.csv", "own-games"),
)
MATCH = ResultKind("match", "match.json", 2, ("games.csv", "answers.csv"))
TUNING = ResultKind("tuning", "tune.json", 1, ("measurements", "held-out"))
DIAGNOSIS = ResultKind("diagnosis", "diagnose.json", 2, ("answers",))
EXPLOIT = ResultKind("exploit", "exploit.json", 2, ("answers",))
REVIEW = ResultKind("review", "review.json", 1, ("games.jsonl", "positions"))
CHECK = ResultKind("check", "check.json", 1, ("positions",))
KINDS = (RUN, MATCH, TUNING, DIAGNOSIS, EXPLOIT, REVIEW, CHECK)


class Machine(Struct, frozen=True):
    host: str
    system: str
    processor: str
    cores: int


class SourceFile(Struct, frozen=True):
    name: str
    sha256: str


class StoredSpec(Struct, frozen=True):
    """An agent as a manifest has it, with a digest of its code."""

    agent: str
    spec: str
    typed: str
    kind: str
    source: str
    options: dict[str, Any]
    noise: float
    temperature: float
    preset: bool
    files: list[SourceFile]
    code: str | None
    guard: bool | None = None
    prefixed: list[str] = []
    swept: dict[str, str] = {}
    inputs: list[SourceFile] = []
    """The files that a sweep names, by their paths as given."""

    def __post_init__(self) -> None:
        if not self.is_bot and not all(type(value) in (int, float) for value in self.options.values()):
            raise ValueError(f"the options of {self.agent} must be numbers")

    @property
    def is_bot(self) -> bool:
        return self.kind != BUILT_IN

    @property
    def is_object(self) -> bool:
        return self.kind == OBJECT

    @property
    def weakening(self) -> dict[str, Any]:
        return weakening_options(self.noise, self.temperature, self.guard)

    @property
    def settings(self) -> dict[str, Any]:
        """The bot's options and Plymark's, under the names that `swept` has for them."""
        return all_settings(self.options, self.weakening)

    @property
    def capabilities(self) -> Capabilities:
        spec = AgentSpec("", self.source, self.kind, self.source, options=self.options)
        return capabilities(replace(spec, noise=self.noise, temperature=self.temperature))


class Usage(Struct, frozen=True):
    """What a bot cost: all its calls, graded or not, and the sum of each number in their notes."""

    calls: int
    totals: dict[str, int | float]


class Header(Struct, frozen=True, kw_only=True):
    """The start of every manifest: what was asked for, when, and on what."""

    KIND: ClassVar[ResultKind]

    format: int
    complete: bool = True
    game: str
    title: str
    rules_version: str
    source_digest: str = ""
    dependencies: dict[str, str] | None = None
    """The digest of each file and variable that the user's code has read. Older folders have none."""
    oracle: str | None = None
    """The user's own solver, if the values come from it and are not proved by Plymark."""
    oracle_spec: str = ""
    config: str | None = None
    """The path of the configuration file, if one was read."""
    seed: int
    timeout: float
    request: dict[str, Any] = {}
    """The other options that decide the results, which a resumed job must repeat."""
    specs: list[StoredSpec] = []
    concurrency: int | None = None
    usage: dict[str, Usage] = {}
    """By label, for the users' bots of a command that counts their calls."""
    created: str
    machine: Machine
    versions: dict[str, str]

    def picked(self, *names: str) -> dict[str, Any]:
        """Return the named fields, and always `oracle`, as JSON data."""
        return to_data({name: getattr(self, name) for name in (*names, "oracle")})


Manifest = TypeVar("Manifest", bound=Header)
Stored = TypeVar("Stored")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[Manifest]):
    """A finished job, which shows itself at a prompt and in a notebook."""

    manifest: Manifest
    folder: Path | None

    @cached_property
    def summary(self) -> pd.DataFrame:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Return what `--format json` prints."""
        raise NotImplementedError

    def _headline(self) -> tuple[str, pd.DataFrame]:
        """Return the caption that follows the game's title, and the main figures."""
        raise NotImplementedError

    def _notes(self) -> list[str]:
        """Return the notes to print below the figures, such as why a bot failed."""
        return []

    def __repr__(self) -> str:
        caption, frame = self._headline()
        return "\n".join(
            [f"{self.manifest.title}, {caption}", frame.to_string(), *self._notes()[:_MOST_NOTES]]
        )

    def _repr_html_(self) -> str:
        caption, frame = self._headline()
        captioned = frame.rename_axis(columns=f"{self.manifest.title}, {caption}")
        notes = "".join(f"<pre>{html.escape(note)}</pre>" for note in self._notes()[:_MOST_NOTES])
        return captioned.to_html(float_format="{:.6g}".format) + notes


def new_manifest(
    kind: type[Manifest], game: Game, settings: Settings, specs: Sequence[AgentSpec], **own: Any
) -> Manifest:
    """Return the manifest of a new job. `own` holds the fields that its kind adds, and its `request`."""
    system = f"{platform.system()} {platform.machine()}"
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return kind(
        format=kind.KIND.format,
        complete=False,
        game=game.name,
        title=game.credited_title,
        rules_version=game.rules_version,
        source_digest=digest_files(game.files),
        dependencies={},
        oracle=game.user_oracle.name if game.user_oracle else None,
        oracle_spec=game.user_oracle.spec if game.user_oracle else "",
        seed=int(settings.seed),
        timeout=settings.timeout,
        request={
            "oracle": game.user_oracle and game.user_oracle.version,
            "budget": settings.budget,
            "max_positions": game.max_positions,
            **own.pop("request", {}),
        },
        specs=[_stored_spec(spec) for spec in specs],
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        machine=Machine(platform.node(), system, _processor(), joblib.cpu_count()),
        versions={"python": platform.python_version(), **versions},
        **own,
    )


def to_data(value: Any) -> Any:
    """Return results as JSON data."""
    return msgspec.to_builtins(value, enc_hook=lambda other: other.item())


def to_frame(data: Any, **options: Any) -> pd.DataFrame:
    """Return results as a data frame. pandas is imported only here, because that is slow."""
    import pandas as pd

    return pd.DataFrame(data, **options)


def load_manifest(folder: StrPath, kind: type[Manifest]) -> Manifest:
    """Return the manifest of a finished job, or raise PlymarkError."""
    noun, name, newest, _ = kind.KIND
    if not Path(folder, name).is_file():
        raise PlymarkError(f"{folder} is not a {noun} folder: it has no {name}.")
    manifest = read_stored(Path(folder, name), kind, newest)
    if not manifest.specs and kind.KIND not in (TUNING, REVIEW):
        raise damaged(Path(folder, name), "it names no agents")
    if not manifest.complete:
        raise PlymarkError(f"The {noun} in {folder} is unfinished. Repeat its command with --resume.")
    return manifest


class _Versioned(Struct):
    format: int


def read_stored(path: Path, kind: type[Stored], newest: int) -> Stored:
    """Read one of Plymark's JSON files, and check its format number and its types."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is no JSON number")

    text = read_text(path, max_megabytes=200)
    try:
        # Unlike msgspec's parser, this one takes the lone surrogates that a bot's output may hold.
        document = json.loads(text, parse_constant=refuse, object_hook=with_short_error)
        if (secrets := StoredSecrets(document)).values:
            document = secrets.removed_from(document)
        if 1 <= (version := msgspec.convert(document, _Versioned).format) <= newest:
            return msgspec.convert(document, kind)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise damaged(path, error) from None
    if version < 1:
        raise damaged(path, f"there is no format {version}")
    raise PlymarkError(
        f"{path} has format {version}, and this Plymark reads up to {newest}. Upgrade Plymark."
    )


def damaged(path: Path, cause: object) -> PlymarkError:
    return PlymarkError(f"{path} is damaged, or is not a file of Plymark's: {cause!s:.300}.")


def _stored_spec(spec: AgentSpec) -> StoredSpec:
    files = bots.source_files(spec) if spec.is_bot else []
    return StoredSpec(
        agent=spec.label,
        spec=spec.text,
        typed=spec.typed,
        kind=spec.kind,
        source=spec.source,
        options=json.loads(json.dumps(hidden(dict(spec.options)), default=_option_data), parse_constant=str),
        noise=spec.noise,
        temperature=spec.temperature,
        guard=spec.guard,
        prefixed=list(spec.prefixed),
        preset=spec.preset,
        files=[SourceFile(path.name, file_digest(path)) for path in files],
        code=_code_digest(spec.target) if spec.is_object else None,
        swept=dict(spec.swept),
        inputs=[SourceFile(path, input_digest(Path(spec.folder, path))) for path in spec.inputs],
    )


def _option_data(value: Any) -> str:
    return value.as_posix() if isinstance(value, Path) else hide_settings(repr(value))


def input_digest(path: Path) -> str:
    """Return the digest of a file, or of a folder such as a checkpoint."""
    if path.is_file():
        return file_digest(path)
    files = sorted(each for each in path.rglob("*") if each.is_file())
    listing = [(each.relative_to(path).as_posix(), file_digest(each)) for each in files]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


def _code_digest(bot: Any) -> str:
    """Return a digest of the bytecode of a bot given as an object, which may have no file."""

    def parts(code: Any) -> Iterator[Any]:
        yield code.co_code, code.co_names
        for constant in code.co_consts:
            if inspect.iscode(constant):
                yield from parts(constant)
            else:
                yield sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant

    owner = bot if inspect.isclass(bot) else type(bot)
    functions = [getattr(bot, "func", bot), *vars(owner).values()]
    codes = [function.__code__ for function in functions if hasattr(function, "__code__")]
    return hashlib.sha256(repr([list(parts(code)) for code in codes]).encode()).hexdigest()


def _processor() -> str:
    with contextlib.suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor()
