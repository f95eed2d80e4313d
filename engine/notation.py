"""A line of moves as text. Moves may hold spaces, commas and quotes."""

import contextlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .errors import PlymarkError, quoted
from .position import Position

COUNTS_FROM_ZERO = re.compile(r"(?i)\W{0,9}#\s*columns (count|start) (from|at) (0|zero)\b")
"""Matches the comment by which a file says that its columns count from 0."""
_BARE = re.compile(r'[^\s"]+')
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')
_PLAIN_WORD = re.compile(r"[\s,]*([^\s,]*)[\s,]*")
_GAP = re.compile(r"[\s,]+|$")
_AFTER = " after "


def write_line(moves: Sequence[str]) -> str:
    """Join moves with spaces. A move that contains a space is put in double quotes."""
    return " ".join(move if _BARE.fullmatch(move) else json.dumps(move, ensure_ascii=False) for move in moves)


def split_line(text: str) -> list[str]:
    """Split a line that `write_line` wrote into its moves."""
    try:
        return [json.loads(word) if word.startswith('"') else word for word in _WORD.findall(text)]
    except json.JSONDecodeError:
        raise PlymarkError(f"The line of moves {quoted(text)} has a broken quotation.") from None


def play_line(position: Position, moves: Iterable[str], first_number: int = 1) -> Position:
    """Return the position after these moves. Upper and lower case count as the same."""
    for number, text in enumerate(moves, first_number):
        if (move := _find_move(position, text)) is None:
            legal = write_line(position.moves())
            cause = f"the legal moves are {legal}" if legal else "the game is over"
            raise PlymarkError(f"Move {number}, {quoted(text)}, cannot be played in {position}: {cause}.")
        position = position.play(move)
    return position


def read_line(start: Position, text: str) -> Position | None:
    """Return the position after the moves in `text`, or None if it does not begin with a legal move.

    It reads what `write_line` wrote, and also what people type: moves with commas between, and no quotes.
    """
    ends = []
    for first_move in (_written_move, _longest_move, _plain_move):
        position, played, rest = _follow(start, text.strip(), first_move)
        if played and not rest:
            return position
        ends.append((position, played, rest))
    position, played, rest = min(ends, key=lambda end: len(end[2]))
    word = _written_move(position, rest)[0] if rest.startswith('"') else _plain_move(position, rest)[0]
    return play_line(position, [rest if _find_move(position, word) else word], played + 1) if played else None


def _follow(
    position: Position, text: str, first_move: Callable[[Position, str], tuple[str, str]]
) -> tuple[Position, int, str]:
    """Play while `first_move` finds a legal move. Return the position, the plies and the unread text."""
    played = 0
    while text:
        word, rest = first_move(position, text)
        if (move := _find_move(position, word)) is None:
            break
        position, text, played = position.play(move), rest, played + 1
    return position, played, text


def _written_move(position: Position, text: str) -> tuple[str, str]:
    word = next(_WORD.finditer(text))
    with contextlib.suppress(PlymarkError):
        return split_line(word[0])[0], text[word.end() :].lstrip()
    return text, ""


def _longest_move(position: Position, text: str) -> tuple[str, str]:
    for move in sorted(position.moves(), key=len, reverse=True):
        if text[: len(move)].lower() == move.lower() and (gap := _GAP.match(text, len(move))):
            return _find_move(position, text[: len(move)]) or move, text[gap.end() :]
    return "", text


def _plain_move(position: Position, text: str) -> tuple[str, str]:
    word = next(_PLAIN_WORD.finditer(text))
    return word[1], text[word.end() :]


def _find_move(position: Position, text: str) -> str | None:
    if text in (moves := position.moves()):
        return text or None
    alike = [move for move in moves if move.lower() == text.lower()]
    return alike[0] if len(alike) == 1 else None


class PositionWithLine:
    """Wraps a position, and prints it as `TEXT after MOVES` because TEXT alone could not be read back.

    With `text_suffices` it prints TEXT alone: at the start, and for a position taken from the move table.
    """

    __slots__ = ("_line", "_text_suffices", "inner")

    def __init__(self, inner: Position, line: tuple[str, ...] = (), *, text_suffices: bool = False) -> None:
        self.inner, self._line, self._text_suffices = inner, line, text_suffices

    @property
    def player(self) -> int:
        return self.inner.player

    @property
    def line_played(self) -> tuple[str, ...]:
        return self._line

    def moves(self) -> Sequence[str]:
        return self.inner.moves()

    def outcome(self) -> int | None:
        return self.inner.outcome()

    def play(self, move: str) -> "PositionWithLine":
        return PositionWithLine(self.inner.play(move), (*self._line, move))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "inner":
            raise AttributeError(name)
        return getattr(self.inner, name)

    def __eq__(self, other: object) -> bool:
        return self.inner == without_line(other)

    def __hash__(self) -> int:
        return hash(self.inner)

    def __str__(self) -> str:
        return str(self.inner) if self._text_suffices else f"{self.inner}{_AFTER}{write_line(self._line)}"

    def __repr__(self) -> str:
        return f"<{self}>"


def without_line(position: Any) -> Any:
    return position.inner if type(position) is PositionWithLine else position


def read_with_line(start: Position, text: str) -> Position | None:
    """Return the position that prints as `TEXT after MOVES`, if there is one."""
    # The game's own text, or a move, may hold the same word.
    for found in re.finditer(f"(?={_AFTER})", text):
        with contextlib.suppress(PlymarkError):
            position = read_line(start, text[found.start() + len(_AFTER) :])
            if position is not None and str(without_line(position)).strip() == text[: found.start()].strip():
                return position
    return None
