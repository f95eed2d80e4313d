"""A JavaScript bot is a script or a module. `host.cjs` runs it in Node.js."""

from pathlib import Path

from ....engine.hosting.node import NODE_SUFFIXES, find_node
from ..browser.connection import ScriptConnection
from ..files import FUNCTION_SYNTAX, FileKind, path_syntax

_HOST = str(Path(__file__).with_name("host.cjs"))

JAVASCRIPT = FileKind(
    "javascript",
    rf"(?P<target>{path_syntax(NODE_SUFFIXES)}){FUNCTION_SYNTAX}",
    lambda spec, game, timeout: ScriptConnection([find_node(), _HOST], spec, game, timeout),
    find_runtime=find_node,
)
