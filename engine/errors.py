"""The errors that Plymark raises on purpose."""

import difflib
from collections.abc import Iterable

from .redaction import hide_settings


class PlymarkError(ValueError):
    """A user's mistake. The message gives the cause and the fix."""

    def __init__(self, *arguments: object) -> None:
        # A message may quote a spec that could not even be parsed.
        super().__init__(*(hide_settings(each) if isinstance(each, str) else each for each in arguments))


class TooLargeError(PlymarkError):
    """The game has too many positions for a move table."""


class OutOfTimeError(Exception):
    """A search reached its deadline."""


def unknown(what: str, name: str, choices: Iterable[str], guess: str = "") -> PlymarkError:
    """Return the error for a name that is not in `choices`. It suggests similar names, or else `guess`."""
    known = list(dict.fromkeys(choices))
    near = difflib.get_close_matches(name.lower(), known, n=3, cutoff=0.6)
    if guess and not near:
        near = [guess]
    guess = f" Did you mean {' or '.join(near)}?" if near else ""
    listing = f" Choose from: {', '.join(known)}." if known else " There are none."
    return PlymarkError(f"Unknown {what} {quoted(name)}.{guess}{listing}")


def quoted(text: str, limit: int = 90) -> str:
    """Return a user's text in quotes, shortened and made printable for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")
