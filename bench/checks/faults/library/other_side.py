from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..search import Score, Search
from ..trees import Tree


@dataclass(frozen=True)
class OtherSide(Search):
    name = "other_side"
    advice = "Start the search with the side that is to move."

    @classmethod
    def variants(cls, trees: Sequence[Tree]) -> Iterable[dict[str, Any]]:
        return [{"only_as": player} for player in (None, 0, 1)]

    def describe(self) -> str:
        return "runs as the other side, and plays the move that the other side wants"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        # The other side takes its own win, and so blocks it. Or else it blocks ours, and so takes it.
        if not self.counts_distance and len(tree.blocks | tree.wins) > 1:
            return set(scores)
        return set(tree.blocks or (tree.wins if self.depth > 1 else ()) or scores)


FAULT = OtherSide
