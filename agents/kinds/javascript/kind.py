"""A JavaScript bot is a script, a module or a page. `host.cjs` runs it in Node.js."""

import json
from pathlib import Path
from typing import Any

from ....engine.game import Game
from ....engine.hosting.node import find_node
from ....engine.hosting.sources import WEB_SUFFIXES
from ....engine.position import Position
from ...specs.spec import AgentSpec
from ..files import FUNCTION_SYNTAX, FileKind, path_syntax
from ..hosts import HostConnection


def _connect(spec: AgentSpec, game: Game, timeout: float) -> HostConnection:
    def describe(position: Position) -> dict[str, Any]:
        # The host adds `moves`.
        return {**game.fields(position), "text": str(game.own(position)), "player": position.player}

    command = [find_node(), str(Path(__file__).with_name("host.cjs"))]
    setup = {"file": str(spec.target), "name": spec.name, "options": dict(spec.options), "ms": timeout * 1000}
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
