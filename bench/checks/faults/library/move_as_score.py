from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..search import Score, Search, best_moves, flipped
from ..trees import Tree


@dataclass(frozen=True)
class MoveAsScore(Search):
    sign: int = 1

    name = "move_as_score"
    advice = "Below the root, return the best score. Return the move only at the root."

    @classmethod
    def variants(cls, trees: Sequence[Tree]) -> Iterable[dict[str, Any]]:
        return [{"sign": 1}, {"sign": -1}]

    def describe(self) -> str:
        return "returns a move where a score is read"

    def choose(self, tree: Tree, scores: Mapping[str, Score]) -> set[str]:
        if self.depth == 1:
            return best_moves(scores)
        return best_moves({move: self._reply_as_score(tree, move) or scores[move] for move in scores})

    def _reply_as_score(self, tree: Tree, move: str) -> Score | None:
        """Return the place of the best reply among the replies, from 0 to 1."""
        replies = list(tree.replies[move])
        places = [replies.index(win) / max(1, len(replies) - 1) for win in tree.winning_replies(move)]
        score = (min(places), max(places)) if places else (0.01, 0.99)
        return None if not replies else score if self.sign > 0 else flipped(score)


FAULT = MoveAsScore
