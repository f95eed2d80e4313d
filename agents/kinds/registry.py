"""The list of the kinds of bot, and which of them the text of a spec names."""

import re
from pathlib import Path
from typing import Any

from ...engine.errors import PlymarkError
from ...engine.options import read_options
from ..specs.spec import AgentSpec
from .browser.kind import BROWSER
from .javascript.kind import JAVASCRIPT
from .kaggle.kind import KAGGLE
from .protocol import Kind
from .python.kind import PYTHON_FILE, PYTHON_MODULE, PYTHON_OBJECT
from .ugi.kind import UGI

# A spec has the first kind whose syntax it fits, so those with a prefix come first.
KINDS: dict[str, Kind] = {
    kind.name: kind for kind in (UGI, KAGGLE, PYTHON_MODULE, PYTHON_FILE, JAVASCRIPT, BROWSER, PYTHON_OBJECT)
}


def kind_of(spec: AgentSpec) -> Kind:
    """Return the kind of a user's bot. A built-in agent has none."""
    return KINDS[spec.kind]


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """Return the source of any agent's spec, and its options."""
    sources = [*(kind.syntax for kind in KINDS.values()), "[^:]*"]
    matches = (re.fullmatch(rf"(?P<source>{each})(?::(?P<options>.*))?", text, re.DOTALL) for each in sources)
    found = next(filter(None, matches))
    return found["source"].strip(), read_options(found["options"])


def read_source(source: str, folder: Path) -> AgentSpec | None:
    """Return the bot that a source names, or None if it fits no kind. Its paths start from `folder`."""
    for kind in KINDS.values():
        if found := re.fullmatch(kind.syntax, source, re.DOTALL):
            if not found["target"].strip():
                raise PlymarkError(f"Nothing follows `{source[: found.start('target')]}`.")
            target, name = kind.read_target(found["target"], folder), found.groupdict().get("name") or ""
            return AgentSpec(source, source, kind.name, target, name, folder=str(folder.resolve()))
    return None
