"""Finds Node.js, which runs users' JavaScript."""

import os
import shutil
from pathlib import Path

from ..errors import PlymarkError

NODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx")
PAGE_SUFFIXES = (".html", ".htm")
WEB_SUFFIXES = (*NODE_SUFFIXES, *PAGE_SUFFIXES)


def find_node() -> str:
    """Return the path of the program that `PLYMARK_NODE` names, or else of `node`."""
    if chosen := os.environ.get("PLYMARK_NODE"):
        if found := shutil.which(chosen):
            return str(Path(found).absolute())
        raise PlymarkError(
            f"PLYMARK_NODE is {chosen}, which is not a program. Set it to the path of Node.js."
        )
    if found := shutil.which("node") or shutil.which("nodejs"):
        return found
    raise PlymarkError(
        "JavaScript needs Node.js, and there is no `node` on the PATH. "
        "Install version 20 or later from https://nodejs.org, or set PLYMARK_NODE to its path."
    )
