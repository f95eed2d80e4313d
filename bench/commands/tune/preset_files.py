"""Write presets into a user's TOML or JSON file, and leave the rest of it unchanged."""

import collections
import contextlib
import json
import os
import re
import stat
import tomllib
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from pygments.lexers.configs import TOMLLexer
from pygments.token import Comment
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table, Whitespace

from ....agents.kinds.registry import kind_of, split_options
from ....agents.specs.secret_options import hidden, secrets_of
from ....agents.specs.spec import AgentSpec, spec_text
from ....agents.specs.syntax import SCRIPT
from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.rules import CLASS_PREFIX
from ...config import VERSION, anchored, read_config
from ...inputs.text import read_text
from ...storage.text_files import write_whole


def save_presets(path: Path, game: Game, presets: Mapping[str, AgentSpec]) -> None:
    text = saved_text(path, game, presets)
    mode = path.stat().st_mode if path.exists() else None
    if mode is not None and b"\r" in path.read_bytes():
        text = text.replace("\n", "\r\n")
    write_whole(path, text)
    if mode is not None:
        path.chmod(stat.S_IMODE(mode))


def saved_text(path: Path, game: Game, presets: Mapping[str, AgentSpec]) -> str:
    """Return the file's text with the presets added. Raise PlymarkError if it cannot take them."""
    suffix, folder = path.suffix.lower(), path.absolute().parent
    if suffix not in (".toml", ".json"):
        raise PlymarkError(f"--save takes a file that ends in .toml or .json, not {path}.")
    if not folder.is_dir():
        raise PlymarkError(f"Cannot save to {path}: there is no folder {path.parent}.")
    if game.address.startswith(CLASS_PREFIX):
        raise PlymarkError("A file cannot name a game that was given as a class. Give it as FILE.py:CLASS.")
    before = read_text(path, max_megabytes=1) if path.exists() else ""
    tables = {name: _table(spec, folder) for name, spec in presets.items()}
    if suffix == ".json":
        return _into_json(path, before, game, tables)
    if before:
        read_config(path)
    return _into_toml(path, before, game, tables)


def _table(spec: AgentSpec, folder: Path) -> dict[str, Any]:
    """Return an agent's table for `plymark.toml`, with paths that start from `folder`."""
    table = (
        kind_of(spec).table(spec, lambda path: _relative(path, folder))
        if spec.is_bot
        else {"use": spec.source}
    )
    return table | spec.settings


def _without_new_secrets(table: dict[str, Any], replaced: Any) -> dict[str, Any]:
    """Hide a preset's secrets, unless the entry that it replaces has them: the user would lose them."""
    return table if secrets_of(table) <= secrets_of(replaced) else hidden(table)


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()
    except ValueError:  # On another drive.
        return path.as_posix()


def _agents_keys(document: Mapping[str, Any], game: Game, folder: Path) -> tuple[str, str, str]:
    """Return the keys that lead to the game's agents, as the file spells them."""
    name, wanted = game.name, anchored(game.name, Path())
    if found := re.fullmatch(rf"({SCRIPT})(:.+)?", name):
        name = _relative(Path(found[1]), folder) + (found[2] or "")
    games = next((key for key in document if key.lower() == "games"), "games")
    name = next((key for key in document.get(games, {}) if anchored(key, folder) == wanted), name)
    table = document.get(games, {}).get(name, {})
    return games, name, next((key for key in table if key.lower() == "agents"), "agents")


def _table_at(table: Any, keys: Sequence[str], new: Callable[[], Any]) -> Any:
    for key in keys:
        if key not in table:
            table[key] = new()
        table = table[key]
    return table


def _into_json(path: Path, before: str, game: Game, tables: Mapping[str, Any]) -> str:
    try:
        document = json.loads(before) if before.strip() else {"version": VERSION}
        agents = _table_at(document, _agents_keys(document, game, path.parent), dict)
        agents.update({name: _without_new_secrets(table, agents.get(name)) for name, table in tables.items()})
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise PlymarkError(
            f"{path} is not a JSON object that presets can be added to. Fix it, or save to another file."
        ) from None
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _into_toml(path: Path, before: str, game: Game, tables: Mapping[str, Any]) -> str:
    before = before if before.strip() else f"version = {VERSION}\n"
    expected = tomllib.loads(before)
    keys = _agents_keys(expected, game, path.parent)
    try:
        document = tomlkit.parse(_with_heading(before, keys))
        agents = _table_at(document, keys, tomlkit.inline_table)
        with _above_the_gap(agents):
            for name, table in tables.items():
                _table_at(expected, keys, dict)[name] = _set_agent(
                    agents, name, _without_new_secrets(table, agents.get(name))
                )
        after = tomlkit.dumps(document)
        is_faithful = tomllib.loads(after) == expected
    except (TOMLKitError, ValueError, TypeError):
        is_faithful, after = False, ""
    if not is_faithful:
        raise PlymarkError(f"Cannot add presets to {path} and keep the rest as it is. Save to another file.")
    # A comment inside a value that was replaced has lost its place.
    displaced = (_comments(before) - _comments(after)).elements()
    return "\n".join([after.rstrip("\n"), *displaced]) + "\n"


def _with_heading(text: str, keys: Sequence[str]) -> str:
    """Add the table's heading at the end if TOML allows it. There it splits no comment from its subject."""
    longer = text.rstrip("\n") + f"\n\n[{tomlkit.key(list(keys)).as_string()}]\n"
    try:
        return text if tomllib.loads(longer) == tomllib.loads(text) else longer
    except tomllib.TOMLDecodeError:
        return text


@contextlib.contextmanager
def _above_the_gap(table: Any) -> Iterator[None]:
    """Put new keys before a table's last blank line, since comments after it describe the next table."""
    body = table.value.body if isinstance(table, Table) else []
    last_key = max((at for at, (key, _) in enumerate(body) if key), default=-1)
    gap = next(
        (at for at in range(last_key + 1, len(body)) if isinstance(body[at][1], Whitespace)), len(body)
    )
    tail, body[gap:] = body[gap:], []
    yield
    body += tail


def _set_agent(agents: MutableMapping[str, Any], name: str, table: dict[str, Any]) -> Any:
    """Write an agent, as a spec if possible and it has no heading of its own. Return what was written."""
    if isinstance(old := agents.get(name), Table):
        for key in old.keys() - table.keys():
            del old[key]
        old.update(table)
        return table
    options = {key: value for key, value in table.items() if key != "use"}
    text = spec_text(table.get("use", ""), options)
    if "use" in table and _reads_back(text, table["use"], options):
        agents[name] = text
        return text
    inline = tomlkit.inline_table()
    inline.update(table)
    agents[name] = inline
    return table


def _reads_back(text: str, source: str, options: Mapping[str, Any]) -> bool:
    try:
        return split_options(text) == (source, options)
    except PlymarkError:
        return False


def _comments(text: str) -> collections.Counter[str]:
    return collections.Counter(
        word.rstrip() for kind, word in TOMLLexer().get_tokens(text) if kind in Comment
    )
