from collections.abc import Mapping
from dataclasses import dataclass

from ....measure.truth import WIN
from ..search import Score, Search, best_moves
from ..trees import Tree


@dataclass(frozen=True)
class NotUndone(Search):
    name = "not_undone"
    advice = "Undo the move on every path out of the loop: before each return, and before a cut-off."

    def describe(self) -> str:
        return "leaves a move on the board, so that only its first move is searched in the right position"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        first, *rest = scores
        if tree.moves[first].result == WIN:
            return {first}
        return (
            set(rest)
            if rest and tree.winning_replies(first) and first not in best_moves(scores)
            else set(scores)
        )


FAULT = NotUndone
