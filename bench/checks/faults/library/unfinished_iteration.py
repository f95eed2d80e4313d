import itertools
from collections.abc import Mapping
from dataclasses import dataclass

from ..search import Score, Search
from ..trees import Tree


@dataclass(frozen=True)
class UnfinishedIteration(Search):
    name = "unfinished_iteration"
    advice = "When time runs out, play the best move of the last depth that was searched in full."

    def describe(self) -> str:
        return "plays the best of its first few moves, as it would if it were cut short"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        floors = itertools.accumulate((low for low, _ in scores.values()), max)
        return {move for move, floor in zip(scores, floors, strict=True) if scores[move][1] >= floor}


FAULT = UnfinishedIteration
