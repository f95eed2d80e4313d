from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..search import QUIET, WIN_SCORE, Score, Search, either, highest, lowest
from ..trees import Node


@dataclass(frozen=True)
class PastTheWin(Search):
    name = "past_the_win"
    advice = "Test for the end of the game at every node, and not only at the last ply."

    def describe(self) -> str:
        return "plays on after the game has ended"

    def score_result(self, result: int, ply: int) -> Score:
        # It scores a line only at its horizon, where it cannot tell when the win came.
        return result * WIN_SCORE, result * WIN_SCORE

    def compare(self, node: Node, children: Iterable[Node], scores: Sequence[Score]) -> Sequence[Score]:
        """Let a win be answered by any win that the other side has after some other move."""
        worst = lowest(scores) if node.is_mine else highest(scores)
        is_threatened = worst[0] < QUIET[0] if node.is_mine else worst[1] > QUIET[1]
        pairs = zip(children, scores, strict=True)
        return [either(score, worst) if child.result and is_threatened else score for child, score in pairs]


FAULT = PastTheWin
