from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...finding import Kind
from ..search import Score, Search
from ..trees import Tree


@dataclass(frozen=True)
class FixedSide(Search):
    name = "fixed_side"
    kind = Kind.ONE_SIDE
    advice = "Look for a player that is fixed in the code, where the side to move is meant."

    @classmethod
    def variants(cls, trees: Sequence[Tree]) -> Iterable[dict[str, Any]]:
        return [{"only_as": player} for player in (0, 1)]

    def describe(self) -> str:
        return "goes wrong only"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        return set(scores)


FAULT = FixedSide
