"""The syntax of a spec, `[LABEL=]SOURCE[:OPTION=VALUE,…]`, apart from what its names mean."""

import os
import re
from collections.abc import Sequence

import oslex

from ...engine.errors import PlymarkError, quoted
from ...engine.hosting.node import WEB_SUFFIXES

SCRIPT = rf"(?i:.*?(?:{'|'.join(map(re.escape, ('.py', *WEB_SUFFIXES)))}))"


def split_label(text: str) -> tuple[str | None, str]:
    found = re.fullmatch(r"([\w-][\w.-]*)=(.*)", text.strip(), re.DOTALL)
    # A sweep's folders have names like `model.lr=0.1`.
    if found and "." in found[1] and os.path.isfile(found[0].partition(":")[0]):  # noqa: PTH113
        found = None
    return (found[1], found[2].strip()) if found else (None, text.strip())


def split_command(command: str) -> tuple[str, ...]:
    """Split a command by this system's rules for quotes. No shell runs it, so `&` and `%` are plain text."""
    try:
        return tuple(oslex.split(command, ms_like_cmd=False, ms_ucrt=True))
    except ValueError as error:
        raise PlymarkError(f"Cannot read the command {quoted(command)}: {error}.") from None


def join_command(words: Sequence[str]) -> str:
    return oslex.join(words, ms_for_cmd=False)
