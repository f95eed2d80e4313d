"""A page's spec names a function in it. `host.cjs` opens the page in a browser."""

from ....engine.hosting.node import PAGE_SUFFIXES
from ..files import FUNCTION_SYNTAX, FileKind, path_syntax
from .connection import ScriptConnection, browser_command

BROWSER = FileKind(
    "browser",
    rf"(?P<target>{path_syntax(PAGE_SUFFIXES)}){FUNCTION_SYNTAX}",
    lambda spec, game, timeout: ScriptConnection(browser_command(), spec, game, timeout, page=spec.target),
    find_runtime=browser_command,
)
