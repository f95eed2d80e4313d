"""Users' text, made safe for a terminal and for a UTF-8 or XML file."""

import re
import unicodedata

_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m|\r(?=\n)")
# Emoji and some scripts need the two joiners.
_KEPT = "\n\u200c\u200d"


def printable(text: str) -> str:
    """Drop colour codes, and write each other character that a terminal would obey as its escape."""
    if text.isprintable():
        return text
    return "".join(map(_shown, _COLOUR_CODES.sub("", text).expandtabs(4)))


def _shown(char: str) -> str:
    is_safe = char.isprintable() or char in _KEPT or unicodedata.category(char) in ("Zs", "Co")
    return char if is_safe else repr(char)[1:-1]
