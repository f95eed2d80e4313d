from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..search import Score, Search, highest
from ..trees import Node, Tree

_FORMS = {
    "helps": "is an MCTS that backs results up for its own side only, as if the other side would help it",
    "loses": "is an MCTS that backs results up for the other side only",
    "swapped": "is an MCTS that gives each result to the wrong side",
}


@dataclass(frozen=True)
class NotFlipped(Search):
    form: str = ""

    name = "not_flipped"
    is_for_mcts = True
    advice = "Add each result to a node from the view of the side that moved into it."

    @classmethod
    def variants(cls, trees: Sequence[Tree]) -> Iterable[dict[str, Any]]:
        return [{"form": form, "only_as": player} for form in _FORMS for player in (None, 0, 1)]

    def describe(self) -> str:
        return _FORMS[self.form]

    def score_result(self, result: int, ply: int) -> Score:
        return super().score_result(result if self.form == "helps" else -result, ply)

    def back_up(self, node: Node, scores: Sequence[Score]) -> Score:
        return super().back_up(node, scores) if self.form == "swapped" else highest(scores)


FAULT = NotFlipped
