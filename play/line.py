"""A whole game that is given to the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from ..engine.notation import play_line, read_line, split_line
from ..engine.position import Position

Steps = tuple[tuple[str, Position], ...]
"""Each move as the rules spell it, with the position after it."""


def steps_of(opening: Position, line: str | Sequence[str]) -> Steps:
    """Return each move of a line with the position after it. Raise PlymarkError at the first illegal move."""
    start = _RecordedPosition(opening)
    if not isinstance(line, str):
        end = play_line(start, line)
    else:
        end = (line.strip() and read_line(start, line)) or play_line(start, split_line(line))
    return cast(_RecordedPosition, end).steps


@dataclass(frozen=True)
class _RecordedPosition:
    """A position that records the moves played from the opening, and the position after each."""

    position: Position
    steps: Steps = ()

    @property
    def player(self) -> int:
        return self.position.player

    def moves(self) -> Sequence[str]:
        return self.position.moves()

    def outcome(self) -> int | None:
        return self.position.outcome()

    def play(self, move: str) -> "_RecordedPosition":
        after = self.position.play(move)
        return _RecordedPosition(after, (*self.steps, (move, after)))

    def __str__(self) -> str:
        return str(self.position)
