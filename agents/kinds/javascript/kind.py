"""A JavaScript bot is a script, a module or a page. `host.cjs` runs it in Node.js."""

import json
from pathlib import Path
from typing import Any

from ....engine.game import Game
from ....engine.hosting.node import WEB_SUFFIXES, find_node
from ....engine.position import Position
from ...specs.spec import AgentSpec
from ..files import FUNCTION_SYNTAX, FileKind, path_syntax
from ..hosts import HostConnection
from ..watched_names import WatchedName

_WATCH_KEY = "plymark.watch"
"""This tells `watch.cjs` which option to watch."""


def _connect(spec: AgentSpec, game: Game, timeout: float) -> HostConnection:
    def describe(position: Position) -> dict[str, Any]:
        # The host adds `moves`.
        return {**game.fields(position), "text": str(game.own(position)), "player": position.player}

    command = [find_node(), str(Path(__file__).with_name("host.cjs"))]
    options = dict(spec.options)
    if watched := next((name for name in options if isinstance(name, WatchedName)), None):
        options[_WATCH_KEY] = watched
    setup = {"file": str(spec.target), "name": spec.name, "options": options, "ms": timeout * 1000}
    return HostConnection(command, spec.folder, setup, _json_line, describe)


def _json_line(message: Any) -> bytes:
    return json.dumps(message, default=_json_value, separators=(",", ":")).encode() + b"\n"


def _json_value(value: Any) -> Any:
    """Convert what JSON lacks, such as TOML's dates and NumPy's numbers."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


JAVASCRIPT = FileKind(
    "javascript",
    rf"(?P<target>{path_syntax(WEB_SUFFIXES)}){FUNCTION_SYNTAX}",
    _connect,
    find_runtime=find_node,
)
