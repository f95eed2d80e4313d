"""What an oracle answers."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from ..engine.position import Position


class Value(StrEnum):
    """The result of best play, for the side to move."""

    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    UNKNOWN = "unknown"


BY_OUTCOME = {1: Value.WIN, 0: Value.DRAW, -1: Value.LOSS}
# For the properties of Solution, which a census reads many thousands of times.
_UNKNOWN = Value.UNKNOWN
_VALUE = operator.itemgetter(0)


class Verdict(NamedTuple):
    value: Value
    plies: int | None = None
    """This counts the plies to the end under best play, with the move itself.

    It is None in a draw, or if unproved.
    """


@dataclass(frozen=True, slots=True)
class Solution:
    """The value of a position and of its moves. A move's verdict is for the player who makes it."""

    position: str
    value: Value
    plies: int | None
    moves: Mapping[str, Verdict]
    """Each move's verdict, in the order of the position's `moves()`. It is empty once the game is over."""
    kind: str = ""
    """The oracle's name for this sort of position, such as `quiet win`."""
    line: tuple[str, ...] = ()
    """A forced line that wins, both sides' moves, where the oracle has one."""
    hint: str = ""
    """Advice on what would prove an unknown value, other than a larger budget."""

    @property
    def proved(self) -> bool:
        """Return whether every move has a value."""
        return _UNKNOWN not in map(_VALUE, self.moves.values())

    @property
    def optimal(self) -> list[str]:
        """Return the moves proved to keep the position's value."""
        return [move for move, verdict in self.moves.items() if verdict.value == self.value != _UNKNOWN]

    @property
    def decisive(self) -> bool:
        """Return whether some move is proved to be a mistake."""
        return len({_UNKNOWN, *map(_VALUE, self.moves.values())}) > 2


def advice(unproved: Iterable[Solution]) -> str:
    """Return what a user can do about unknown values."""
    hints = sorted({solution.hint for solution in unproved} - {""})
    return " ".join(["A larger --budget may prove more.", *hints])


class BestMoves(NamedTuple):
    moves: Sequence[str]
    proved: bool


@dataclass(frozen=True)
class StandardSuite:
    """Fully proved positions that ship with a game."""

    solutions: Sequence[Solution]
    kinds: tuple[str, ...] = ()
    """The order in which tables show the kinds."""
    unproved: int = 0
    """How many candidates were left out, because a move could not be proved."""


class Oracle(Protocol):
    """An oracle gives a proved value or `unknown`, and never guesses. Its node budget is fixed when it loads.

    A `deadline` is a `time.perf_counter()` reading, past which OutOfTimeError is raised.
    """

    @property
    def budget(self) -> int | None:
        """Return the nodes that it may spend on a position; None where it proves every position at once."""
        ...

    def solve(self, position: Position, deadline: float = math.inf) -> Solution:
        """Return the value of a position, finished or not, and of each move."""
        ...

    def verdict(self, position: Position, deadline: float = math.inf) -> Verdict:
        """Return the value of the position alone, which can be far cheaper."""
        ...

    def best_moves(self, position: Position, deadline: float = math.inf) -> BestMoves:
        """Return the optimal moves that `perfect` picks from: the best by distance, where that is known.

        In a won position each of them makes progress. With no proof, they are the moves not proved worse.
        """
        ...

    def shipped_suite(self, sample: str) -> StandardSuite | None:
        """Return the suite behind `--sample standard` or `--sample balanced`, if the game has one.

        A balanced suite is in triples: a win, a draw and a loss of one ply.
        """
        ...
