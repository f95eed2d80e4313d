from collections.abc import Sequence
from dataclasses import dataclass

from ..search import Score, Search, either
from ..trees import Node


@dataclass(frozen=True)
class BothBounds(Search):
    name = "both_bounds"
    advice = "Pass (-beta, -alpha) to the child, and raise only alpha where the side to move maximises."

    def describe(self) -> str:
        return "cuts off with the wrong bound or window, so that only the first reply is sure to be searched"

    def back_up(self, node: Node, scores: Sequence[Score]) -> Score:
        return either(scores[0], super().back_up(node, scores))


FAULT = BothBounds
