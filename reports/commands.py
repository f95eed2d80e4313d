"""The parts of a command that repeats something from a stored result."""

import functools
import importlib.metadata
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import oslex

from ..agents.kinds.registry import split_options
from ..agents.protocol import DEFAULT_TIMEOUT
from ..agents.specs.options import spelled
from ..agents.specs.spec import spec_text
from ..agents.specs.syntax import SCRIPT, split_label
from ..bench.storage.manifest import Header, StoredSpec
from ..engine.errors import PlymarkError
from ..engine.registry import BUILT_IN


@functools.cache
def has_spec(game: str) -> bool:
    """Return whether a command can name the game. It cannot name a class that was given in Python."""
    if game in BUILT_IN or re.fullmatch(rf"(?i:openspiel):.*|{SCRIPT}(:.*)?", game):
        return True
    return game in importlib.metadata.entry_points(group="plymark.games").names


def game_command(manifest: Header, name: str, *words: Any) -> str:
    """Return a command for the result's game, or "" if only Python can name that game."""
    every = ["plymark", name, manifest.game, *words, *limit_words(manifest, "max_positions")]
    return command_line(every) if has_spec(manifest.game) else ""


def position_command(manifest: Header, position: str) -> str:
    return game_command(manifest, "play", "--position", position)


def timeout_words(manifest: Header) -> list[Any]:
    return ["--timeout", manifest.timeout] if manifest.timeout != DEFAULT_TIMEOUT else []


def limit_words(manifest: Header, *names: str) -> list[Any]:
    given = {name: manifest.request.get(name) for name in names}
    return [word for name, value in given.items() if value for word in (f"--{name.replace('_', '-')}", value)]


def agent_words(manifest: Header, spec: StoredSpec) -> list[str]:
    """Return the arguments that name an agent: its whole spec, or else its name in the configuration file."""
    config = manifest.config
    if spec.is_object:
        return []
    paths_hold = not config or not spec.is_bot or PurePath(config).parent == PurePath()
    if paths_hold and _reads_back(spec):
        # Most commands take the user's oracle only from there.
        return [*(["--config", config] if config and manifest.oracle else []), "-a", _full_text(spec)]
    if not (config and spec.typed):
        return []
    if not spec.swept:
        return ["--config", config, "-a", spec.typed]
    swept = swept_settings(spec)
    text = spec_text(spec.typed, swept)
    return ["--config", config, "-a", text] if _parsed(text) == (spec.typed, swept) else []


def swept_settings(spec: StoredSpec) -> dict[str, Any]:
    """Return the options that a sweep gave this agent, as a command writes them."""
    return spelled({name: spec.settings.get(name, 0) for name in spec.swept}, spec.prefixed)


def _full_text(spec: StoredSpec) -> str:
    return spec_text(spec.source, spelled(spec.settings, spec.prefixed))


def _reads_back(spec: StoredSpec) -> bool:
    """Return whether a spec can express these options. It cannot hold text with a comma, for example."""
    return _parsed(_full_text(spec)) == (spec.source, spelled(spec.settings, spec.prefixed))


def _parsed(text: str) -> tuple[str, dict[str, Any]] | None:
    try:
        return split_options(text) if split_label(text)[0] is None else None
    except PlymarkError:
        return None


def command_line(words: Iterable[Any]) -> str:
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    """Quote a word. Double quotes are preferred, since every shell reads them and a report gets shared."""
    is_portable = re.fullmatch(r"(?=.*[ ,()\[\]|])[\w ./:=+,()\[\]|-]+", word, re.ASCII)
    return f'"{word}"' if is_portable else oslex.quote(word)
