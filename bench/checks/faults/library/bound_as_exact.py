from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..search import QUIET, Score, Search, best_moves, either
from ..trees import Node, Tree


@dataclass(frozen=True)
class BoundAsExact(Search):
    in_a_table: bool = False

    name = "bound_as_exact"
    advice = (
        "After a cut-off, a score is only a bound. At the root, take a move only if its score is higher than "
        "the best. In a table, store the depth and the kind of bound."
    )

    @classmethod
    def variants(cls, trees: Sequence[Tree]) -> Iterable[dict[str, Any]]:
        return [{}, {"in_a_table": True}]

    def describe(self) -> str:
        if self.in_a_table:
            return "stores a bound, or a shallower result, as an exact score"
        return "takes a bound for an exact score, so that a later move ties with the best"

    def score(self, node: Node) -> Score:
        score = super().score(node)
        return either(score, QUIET) if self.in_a_table and node.is_transposed else score

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        best, moves = best_moves(scores), list(scores)
        if self.in_a_table or tree.case.has_win_in_one:
            return best
        return set(moves[min(map(moves.index, best)) :])


FAULT = BoundAsExact
