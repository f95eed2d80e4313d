from collections.abc import Mapping
from dataclasses import dataclass

from ..search import Score, Search, best_moves
from ..trees import Tree


@dataclass(frozen=True)
class BlockFirst(Search):
    name = "block_first"
    advice = "Look for a win before you look for a block."

    def describe(self) -> str:
        return "blocks a threat even when it could win at once"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        return set(tree.blocks) or best_moves(scores)


FAULT = BlockFirst
