"""`plymark.toml`: settings and named agents, for any number of games."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args

import msgspec
from msgspec import Meta

from ..agents.registry import Agents, Named, resolve_agents
from ..agents.specs.spec import AgentSpec
from ..agents.specs.sweeps import Sweeps
from ..agents.specs.syntax import SCRIPT, split_label
from ..engine.errors import PlymarkError, unknown
from ..engine.game import Game
from ..engine.registry import BUILT_IN, load_game, with_oracle
from ..engine.validation.watchdog import deadline
from .inputs.text import read_text
from .settings import Settings, StrPath, flag, resolved

FILE_NAME = "plymark.toml"
VERSION = 1

# A description ends the sentence "`KEY` must be ...".
WholeNumber = Annotated[int, Meta(description="a whole number")]


class SuiteKeys(TypedDict, total=False):
    """The keys that a game's table and its `check` table share."""

    positions: Annotated[int | str, Meta(description='a number, "all" or a path')]
    sample: Annotated[str, Meta(description="text")]
    seed: WholeNumber
    timeout: Annotated[float, Meta(description="a number of seconds")]


class GameTable(SuiteKeys, total=False):
    jobs: WholeNumber
    budget: WholeNumber
    max_positions: WholeNumber
    oracle: Annotated[str, Meta(description="FILE.py:NAME")]
    agents: Annotated[dict[str, Any], Meta(description="a table of labels and specs")]
    check: Annotated[dict[str, Any], Meta(description="a table")]


class ConfigSpecs(tuple[str, ...]):
    """Labels or specs that the file gives outside its `agents` table. Their paths start from the file too."""


@dataclass(frozen=True)
class Config:
    """A game, and what the configuration file says of it."""

    game: Game
    table: Mapping[str, Any] = field(default_factory=dict)
    folder: Path = Path()

    def settings(self, **given: Any) -> Settings:
        """Return the settings from the caller, or else from the file, or else the defaults."""
        return resolved(Settings, given, self.table)

    def agents(self, given: Agents, default: Agents = (), sweep: Sweeps = None) -> list[AgentSpec]:
        """Return the agents that the caller gave, or else all of the file's, or else the default ones."""
        named = dict(self.table.get("agents", {}))
        if isinstance(given, ConfigSpecs):
            pairs = [(entry, named[entry]) if entry in named else split_label(entry) for entry in given]
            given = [label or spec for label, spec in pairs]
            named |= {label or spec: spec for label, spec in pairs}
        chosen = (list(named) or default) if given is None else given
        return resolve_agents(chosen, self.game, Named(named, self.folder), sweep)

    def one_agent(self, given: Agents, option: str) -> AgentSpec:
        spec, *others = self.agents(given)
        if others:
            raise PlymarkError(f"{flag(option)} takes one agent, not a range of {len(others) + 1}.")
        return spec


def configured(
    game: Any,
    config: StrPath | None,
    max_positions: int | None = None,
    timeout: float | None = None,
    oracle: Any = None,
) -> Config:
    """Load a game, by spec or otherwise, with its table in the file `config`."""
    tables = read_config(config) if config else {}
    spec = game if isinstance(game, str) else getattr(game, "name", "")
    table = tables.get(anchored(spec, Path()), {})
    limit = table.get("max_positions") if max_positions is None else max_positions
    folder, timeout = (
        Path(config).parent if config else Path(),
        resolved(Settings, {"timeout": timeout}, table).timeout,
    )
    # Loading plays a few games, so it is where rules that never return show first.
    with deadline(timeout):
        game = load_game(game, max_positions=limit)
    if oracle is not None or "oracle" in table:
        from ..agents.bots.solver import hosted_solver

        named = (table["oracle"], folder) if oracle is None else (oracle, Path())
        game = with_oracle(game, hosted_solver(*named, timeout))
    return Config(game, table, folder)


def read_config(config: StrPath) -> dict[str, dict[str, Any]]:
    """Return each game's checked table, keyed by a spec that loads the game from the working folder."""
    path = Path(config)
    try:
        document = tomllib.loads(read_text(path, max_megabytes=1))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise PlymarkError(f"{path} is not valid TOML: {error}.") from None
    try:
        return _game_tables(document, path.parent)
    except PlymarkError as error:
        raise PlymarkError(f"{path}: {error}") from None


def _game_tables(document: dict[str, Any], folder: Path) -> dict[str, dict[str, Any]]:
    document = _lowered_keys(document)
    version = document.pop("version", VERSION)
    if type(version) is not int:
        raise PlymarkError(f"`version` must be a whole number, with no quotes, not {version!r}.")
    if version != VERSION:
        raise PlymarkError(
            f"It has version = {version!r}, and this Plymark reads version = {VERSION}. "
            "If a later Plymark wrote it, upgrade."
        )
    games = document.pop("games", {})
    for key in document:
        if key in GameTable.__annotations__:
            raise PlymarkError(f"`{key}` belongs under a game's heading, such as [games.shift-three].")
        raise unknown("key", key, ["version", "games"])
    if not isinstance(games, dict) or not all(isinstance(table, dict) for table in games.values()):
        raise PlymarkError("`games` must hold a table for each game, such as [games.shift-three].")
    tables = {}
    for name, table in games.items():
        spec = anchored(name, folder)
        if spec in tables:
            raise PlymarkError(f"It has two tables for the game {name}.")
        if re.fullmatch(r"[\w -]+", spec):
            # Without this, the table of a misspelt game would be ignored with no message.
            load_game(spec)
        tables[spec] = checked_table(name, table, GameTable, folder)
    return tables


def _lowered_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise PlymarkError(f"One of the keys {', '.join(table)} is given twice, in two spellings.")
    return lowered


def checked_table(
    name: str, table: dict[str, Any], kind: type, folder: Path, other_keys: Iterable[str] = ()
) -> dict[str, Any]:
    """Check `[games.NAME]` against a TypedDict, and return it with its keys and paths in one spelling.

    The caller checks the values of `other_keys`.
    """
    table, types = _lowered_keys(table), dict.fromkeys(other_keys, Any) | kind.__annotations__
    for key, value in table.items():
        if key not in types:
            raise unknown(f"key in [games.{name}]:", key, types)
        try:
            msgspec.convert(value, types[key])
        except msgspec.ValidationError:
            wanted = get_args(types[key])[-1].description
            raise PlymarkError(f"`{key}` in [games.{name}] must be {wanted}, not {value!r}.") from None
    positions = table.get("positions")
    if isinstance(positions, str) and not re.fullmatch(r"(?i)all|[0-9]+", positions):
        table["positions"] = folder / positions
    return table


def anchored(spec: str, folder: Path) -> str:
    """Return one spelling for a game's spec, with its path relative to the working folder if possible."""
    if found := re.fullmatch(rf"({SCRIPT})(:.+)?", spec):
        path = (folder / found[1]).resolve()
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return shown.as_posix() + (found[2] or "")
    return spec.lower() if spec.lower() in BUILT_IN else spec
