"""What a game's positions must offer."""

from collections.abc import Hashable, Sequence
from typing import Protocol, Self


class Position(Protocol):
    """An immutable, hashable state of a two-player game. `str(position)` is its notation.

    Optional: a `parse(text)` classmethod; `evaluate()`, a guess at the value for `player`; and, in a game
    with a move cap, `plies_left` with `key()`, the position's identity without its clock.
    """

    @property
    def player(self) -> int:
        """The side to move, 0 or 1. The same player may move twice running."""
        ...

    def moves(self) -> Sequence[str]:
        """The legal moves; empty once the game is over."""
        ...

    def play(self, move: str) -> Self:
        """The position after a legal move."""
        ...

    def outcome(self) -> int | None:
        """+1, 0 or -1 for `player` once the game is over, else None."""
        ...


def plies_left(position: Position) -> int | None:
    """The plies until the move cap draws the game; None without a cap."""
    return getattr(position, "plies_left", None)


def identity(position: Position) -> Hashable:
    """What makes this position the one it is, its clock aside."""
    key = getattr(position, "key", None)
    return key() if callable(key) else position
