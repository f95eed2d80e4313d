"""Formats a Python bot's exception, without Plymark's own frames."""

import importlib
import os
import traceback
from pathlib import Path

from ....engine import errors

_FRAMES_SHOWN = 12
_LONGEST_CAUSE_CHARS = 800
_FOLDERS = (Path(__file__).parents[2], Path(errors.__file__).parent, Path(importlib.__file__).parent)
_NOT_THE_BOTS = (*(f"{folder}{os.sep}" for folder in _FOLDERS), "<frozen")


def cause_and_place(error: BaseException) -> tuple[str, str]:
    """Return the cause of an error, and the frames of the bot where it happened."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [frame for frame in stack if not frame.filename.startswith(_NOT_THE_BOTS)]
    lines = traceback.format_exception_only(error)
    source = lines[:-1] if isinstance(error, SyntaxError) else []
    cause = "".join(lines[len(source) :]).strip()
    if isinstance(error, SystemExit):
        cause = f"It called sys.exit({error.code!r})."
    return cause[:_LONGEST_CAUSE_CHARS], "".join([*traceback.format_list(frames[-_FRAMES_SHOWN:]), *source])
