"""What a search below one position is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .scores import Bounds


class Question(NamedTuple):
    slot: int | None
    """The place of a move among the position's, or None for the position itself."""
    need: int
    """The score that the position's mover is to reach."""


class Progress(NamedTuple):
    nodes: int
    """The nodes spent so far. A node is a move played, or followed again."""
    moves: Sequence[Bounds]
    stuck: Sequence[Question]
    """The questions just asked that repetitions keep the search from answering."""
    loops: bool
    """Whether some position may have come round again, its clock aside."""


class Reachable(NamedTuple):
    """All the positions that one can reach, as a move table's arrays. That one is number 0."""

    first: Sequence[int]
    successor: Sequence[int]
    player: Sequence[int]
    outcome: Sequence[int | None]


class Searcher(Protocol):
    """A `Prover`, here or in Node."""

    def work(self, questions: Sequence[Question], share: int, budget: int) -> Progress: ...

    def reachable(self, most_moves: int) -> Reachable | None: ...
