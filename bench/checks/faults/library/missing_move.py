from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...finding import Kind
from ..search import Score, Search, best_moves
from ..trees import Tree


@dataclass(frozen=True)
class MissingMove(Search):
    move: str = ""

    name = "missing_move"
    kind = Kind.BLIND_SPOT
    advice = "Its list of moves lacks that one, or the code takes it for no move, as it may with index 0."

    @classmethod
    def variants(cls, trees: Sequence[Tree]) -> Iterable[dict[str, Any]]:
        ends = {tree.case.moves[at] for tree in trees if len(tree.moves) > 2 for at in (0, -1)}
        return [{"move": move} for move in sorted(ends)]

    def describe(self) -> str:
        return f"does not play {self.move} when that is the best move"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        best = best_moves(scores)
        return set(scores) if self.move in best else best


FAULT = MissingMove
