from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..search import Score, Search
from ..trees import Tree


@dataclass(frozen=True)
class SameMove(Search):
    """Many faults end in this, so it names none. It keeps a looser fault from being blamed."""

    is_last: bool = False

    name = "same_move"
    names_a_cause = False
    advice = "Print the score of each move. The cause was not identified, but they may all be equal."

    @classmethod
    def variants(cls, trees: Sequence[Tree]) -> Iterable[dict[str, Any]]:
        return [{}, {"is_last": True}]

    def describe(self) -> str:
        return f"nearly always plays the {'last' if self.is_last else 'first'} legal move"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        return {list(scores)[-1 if self.is_last else 0]}


FAULT = SameMove
