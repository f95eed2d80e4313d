"""`plymark.toml`: settings and named agents, for any number of games."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ..agents.registry import Agents, Named, resolve_agents
from ..agents.specs.spec import AgentSpec
from ..agents.specs.sweeps import Sweeps
from ..agents.specs.syntax import SCRIPT, split_label
from ..engine.errors import PlymarkError, unknown
from ..engine.game import Game
from ..engine.registry import BUILT_IN, load_game, with_oracle
from ..engine.validation.watchdog import deadline
from .settings import Settings, StrPath, flag, resolved
from .storage.text_files import read_text

FILE_NAME = "plymark.toml"
VERSION = 1

Keys = Mapping[str, tuple[Any, str]]
"""Each key of a table: its type, and the name of that for a message."""

GAME_KEYS: Keys = {
    "positions": (int | str, 'a number, "all" or a path'),
    "sample": (str, "text"),
    "seed": (int, "a whole number"),
    "jobs": (int, "a whole number"),
    "timeout": (float, "a number of seconds"),
    "budget": (int, "a whole number"),
    "max_positions": (int, "a whole number"),
    "oracle": (str, "FILE.py:NAME"),
    "agents": (dict, "a table of labels and specs"),
    "check": (dict, "a table"),
}


class Filed(tuple[str, ...]):
    """Labels or specs that the file gives outside its `agents` table. Their paths start from the file too."""


@dataclass(frozen=True)
class Config:
    """A game, and what the configuration file says of it."""

    game: Game
    table: Mapping[str, Any] = field(default_factory=dict)
    folder: Path = Path()

    def settings(self, **given: Any) -> Settings:
        """What the caller gave, or else the file, or else the defaults."""
        return resolved(Settings, given, self.table)

    def agents(self, given: Agents, default: Agents = (), sweep: Sweeps = None) -> list[AgentSpec]:
        """The agents that the caller gave, or else all of the file's, or else the default ones."""
        named = dict(self.table.get("agents", {}))
        if isinstance(given, Filed):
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
    """Each game's checked table, by a spec that loads the game from the working folder."""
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
        if key in GAME_KEYS:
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
            # A misspelt name would else be passed over in silence.
            load_game(spec)
        tables[spec] = checked_table(name, table, GAME_KEYS, folder)
    return tables


def _lowered_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {key.lower().replace("-", "_"): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise PlymarkError(f"One of the keys {', '.join(table)} is given twice, in two spellings.")
    return lowered


def checked_table(name: str, table: dict[str, Any], keys: Keys, folder: Path) -> dict[str, Any]:
    """The table `[games.NAME]`, with its keys in one spelling and its file of positions found."""
    table = _lowered_keys(table)
    for key, value in table.items():
        if key not in keys:
            raise unknown(f"key in [games.{name}]:", key, keys)
        kind, wanted = keys[key]
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError:
            raise PlymarkError(f"`{key}` in [games.{name}] must be {wanted}, not {value!r}.") from None
    positions = table.get("positions")
    if isinstance(positions, str) and not re.fullmatch(r"(?i)all|[0-9]+", positions):
        table["positions"] = folder / positions
    return table


def anchored(spec: str, folder: Path) -> str:
    """One spelling for a game's spec, with its path made relative to the working folder where it can be."""
    if found := re.fullmatch(rf"({SCRIPT})(:.+)?", spec):
        path = (folder / found[1]).resolve()
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return shown.as_posix() + (found[2] or "")
    return spec.lower() if spec.lower() in BUILT_IN else spec
