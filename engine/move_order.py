"""A fixed order of all of a game's moves, for a network's outputs and a data set's masks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from .errors import PlymarkError, quoted


@dataclass(frozen=True)
class MoveOrder:
    size: int
    places: Callable[[Any], Sequence[int]]
    """Returns the index in the order of each of a position's `moves()`."""
    names: tuple[str, ...] = ()
    """The moves in order. It is empty if a move's text depends on the position."""

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        place = {name: at for at, name in enumerate(names)}

        def places(position: Any) -> list[int]:
            try:
                return [place[move] for move in position.moves()]
            except KeyError as missing:
                raise PlymarkError(
                    f"The game's list of all its moves lacks {quoted(str(missing.args[0]))}, "
                    f"which is legal in {quoted(str(position), 200)}."
                ) from None

        return cls(len(names), places, tuple(names))

    @classmethod
    def declared(cls, names: object) -> Self | None:
        """Check the list that a user's game declares. Return None if it declares none."""
        if names is None:
            return None
        if not isinstance(names, list | tuple):
            cause = "it is not a list"
        elif not names:
            cause = "it is empty"
        elif others := [name for name in names if not isinstance(name, str)]:
            cause = f"{others[0]!r:.60} is not text"
        elif repeated := [name for name, count in Counter(names).items() if count > 1]:
            cause = f"it lists {quoted(repeated[0])} more than once"
        else:
            return cls.of(names)
        raise PlymarkError(
            f"The game's all_moves (in JavaScript, allMoves) must list every move once, but {cause}. "
            "Fix it, or rename it if it has another purpose."
        )
