"""Reporting a fault of the rules that first shows in play, in a game that was never explored."""

import contextlib
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import PlymarkError, quoted
from ..game import Game
from .faults import RULES_ERRORS, FaultError, ForeignError, explain, is_timeout, place
from .watchdog import deadline, describe, rules_call

_ADVICE = "`plymark verify` looks for the shortest line to it."


@contextlib.contextmanager
def guarding_rules(game: Game, seconds: float | None) -> Iterator[None]:
    """Give the rules `seconds` for each answer, and turn whatever they raise into one message."""
    with deadline(seconds), blaming_rules(game):
        yield


@contextlib.contextmanager
def blaming_rules(game: Game, line: Sequence[str] | None = None, opening: str = "") -> Iterator[None]:
    """Turn an exception in the user's rules into one message. `line` is the moves played, and may grow."""
    try:
        yield
    except FaultError:
        raise
    except RULES_ERRORS as error:
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        call = rules_call(frames)
        is_explained = isinstance(error, ForeignError) or is_timeout(error)
        if not (call or is_explained or any(Path(each.f_code.co_filename) in game.files for each in frames)):
            raise
        what = "".join(describe(call)) if call and not is_explained else "they"
        where = f" from {quoted(opening)}" if opening else ""
        if line is not None:
            where += f" {place(tuple(line))}, or in a search from there"
        raise PlymarkError(
            f"The rules of {game.name} have a fault{where}: {explain(what, error)} {_ADVICE}"
        ) from error
