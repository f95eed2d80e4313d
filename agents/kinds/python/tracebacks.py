"""What a Python bot raised, without Plymark's own frames."""

import importlib
import os
import traceback
from pathlib import Path

from ....engine import errors

_FRAMES_SHOWN = 12
_FOLDERS = (Path(__file__).parents[2], Path(errors.__file__).parent, Path(importlib.__file__).parent)
_NOT_THE_BOTS = (*(f"{folder}{os.sep}" for folder in _FOLDERS), "<frozen")


def cause_and_place(error: BaseException) -> tuple[str, str]:
    """The cause in a line, and where in the bot it happened."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if not frame.filename.startswith(_NOT_THE_BOTS)]
    lines = traceback.format_exception_only(error)
    source = lines[:-1] if isinstance(error, SyntaxError) else []
    cause = "".join(lines[len(source) :]).strip()
    if isinstance(error, SystemExit):
        cause = f"It called sys.exit({error.code!r})."
    return cause[:500], "".join([*traceback.format_list(frames[-_FRAMES_SHOWN:]), *source])
