"""A fault in a game's rules, and the line of moves that reaches it."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..errors import PlymarkError, quoted
from ..notation import write_line

_LONGEST_SHOWN = 200
_ENGINE_FOLDER = Path(__file__).parents[1]

T = TypeVar("T")

RULES_ERRORS = (Exception, SystemExit)
"""What counts as a fault of the rules when they raise it. Ctrl-C does not."""


@dataclass(frozen=True)
class Fault:
    kind: str
    problem: str
    """A sentence that gives the cause and the fix."""
    line: tuple[str, ...]
    """The moves from the start that reach it."""

    def __str__(self) -> str:
        return f"{place(self.line)}: {self.problem}"


class FaultError(PlymarkError):
    def __init__(self, fault: Fault, game: str = "") -> None:
        super().__init__(fault, game)
        self.fault, self.game = fault, game

    def __str__(self) -> str:
        return f"The rules of {self.game or 'the game'} have a fault {self.fault}"


class Visit(NamedTuple):
    """A position, and the moves that led to it."""

    position: Any
    before: Visit | None = None
    move: str = ""

    @property
    def line(self) -> tuple[str, ...]:
        moves, visit = [], self
        while visit.before is not None:
            moves.append(visit.move)
            visit = visit.before
        return tuple(reversed(moves))

    def after(self, move: str) -> Visit:
        attempt = Visit(None, self, move)
        return Visit(attempt.call(f"play({quoted(move)})", self.position.play, move), self, move)

    def fault(self, kind: str, problem: str) -> FaultError:
        return FaultError(Fault(kind, problem, self.line))

    def call(self, what: str, function: Callable[..., T], *args: Any) -> T:
        """Call a function of the user's rules, and report what it raises as a fault at this position."""
        try:
            return function(*args)
        except RULES_ERRORS as error:
            kind = error.kind if isinstance(error, ForeignError | TimeoutExit) else "error"
            raise self.fault(kind, explain(what, error)) from error


class ForeignError(PlymarkError):
    """An error of JavaScript rules, or a missed deadline. Its message says what failed, and where."""

    def __init__(self, message: str, kind: str = "error") -> None:
        super().__init__(message)
        self.kind = kind


class TimeoutExit(SystemExit):
    """Stops Python rules that missed their deadline and caught the first error with `except Exception`."""

    kind = "timeout"


def is_timeout(error: BaseException) -> bool:
    """Return whether the rules gave no answer in time."""
    return isinstance(error, ForeignError | TimeoutExit) and error.kind == "timeout"


def place(line: tuple[str, ...]) -> str:
    if len(line) <= _LONGEST_SHOWN:
        return f"after {write_line(line)}" if line else "at the start"
    return f"after the {len(line):,} moves {write_line(line[:20])} … {write_line(line[-20:])}"


def explain(what: str, error: BaseException) -> str:
    """Describe an exception in the user's code in one sentence, with its file and line."""
    if isinstance(error, ForeignError | TimeoutExit):
        return str(error)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<") and not Path(frame.filename).is_relative_to(_ENGINE_FOLDER)
    ]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    said = f": {str(error).strip().rstrip('.')}" if str(error) else ""
    return f"{what} raised {type(error).__name__}{said}{where}."
