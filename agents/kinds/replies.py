"""What a bot sends back, before it is checked."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MOST_NOTES = 16
LONGEST_NOTE_CHARS = 8000


@dataclass(frozen=True)
class Greeting:
    """What a bot tells once it has started. A host sends these fields as JSON."""

    resets: bool = False
    batches: bool = False
    takes_line: bool = False
    concurrent: bool = False
    """Whether its host can run several calls at one time."""
    warnings: Sequence[str] = ()
    failure_hint: str = ""
    """A sentence to add to each of its failures."""
    page: str = ""
    """The path of a web page that it loads, and must be started again in."""


@dataclass(slots=True)
class RawReply:
    """A bot's reply to one position. A host sends these fields as JSON."""

    ms: float
    move: str = ""
    wrong: str = ""
    """Why the value that it returned cannot be a move. `move` then shows that value."""
    error: str = ""
    """The exception that it raised."""
    late: str = ""
    """Why the move is too late, if its kind has a time limit of its own."""
    refusal: str = ""
    """Why the bot cannot be graded at all, since it does not play here as it does at home."""
    scores: Any = None
    nodes: Any = None
    depth: Any = None
    warnings: Sequence[str] = ()
    policy: Any = None
    value: Any = None
    by_policy: bool = False
    """Whether it gave a policy and no move."""
    drew_random: bool = False
    stateless: bool = False
    stalled_ms: float = 0.0
    notes: Any = None
    unreachable: bool = False
    """Whether `error` is a ConnectionError."""


def shortened(text: str, most: int) -> str:
    """Return at most so many characters of a text, from its start and its end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def is_unreachable(error: BaseException) -> bool:
    """Return whether an error means that a service is down. A broken pipe is a bot's own dead process."""
    # `urllib` wraps the error as its `reason`, and `requests` has a class of its own with the same name.
    causes = error, getattr(error, "reason", None)
    names = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    return "ConnectionError" in names and "BrokenPipeError" not in names


def wrong_type(returned: Any, rule: str) -> dict[str, Any]:
    """Return the fields of a reply whose move has a type that breaks `rule`."""
    shown = reprlib.repr(returned)
    return {"move": shown, "wrong": f"It returned {shown} ({type(returned).__name__}), but {rule}."}


def number(given: Any) -> float:
    """Return a value as a float, or NaN if it is not a number."""
    try:
        return float(given)  # JavaScript sends infinities as text.
    except (TypeError, ValueError, OverflowError):
        return math.nan
