"""How well each faulty search explains a bot's answers.

A search allows a set of moves in each position. The bot is modelled as playing from that set, or from its
sound part, which a good evaluation may find, or by a slip from all moves. The likelihood of that mixture is
higher the smaller the sets are, so a fault that allows nearly every move gains nothing.
"""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..trials import Trial
from .search import Search, SoundSearch, WinElseBlock
from .trees import WHOLE_GAME, Tree

MOST_UNEXPLAINED = 0.15
"""The share of a bot's misses that a fault may fail to predict."""
# A fault that rules out few wrong moves may leave fewer: this share of those that it would leave by chance.
_SHARE_OF_CHANCE = 0.25
_ALWAYS_UNEXPLAINED = 0.04
# This also counts the right moves that the fault says the bot cannot find.
_MOST_CONTRADICTIONS = 0.25
_UNSTATED_DEPTHS = (1, 2, 3, 4, WHOLE_GAME)
_FURTHEST_REACH = 6
_EM_STEPS = 40
# Without it, a bot that has not slipped yet would be thought unable to.
_SLIP_FLOOR = 0.002
_STEADY_WEIGHT = 0.15
# A bot that draws random numbers and states no depth is most often an MCTS.
_MCTS_PRIOR = 4

Moves = frozenset[str]


@dataclass(frozen=True, eq=False)
class Observation:
    tree: Tree
    move: str = ""
    extra_depth: int = 0
    """How much deeper than usual the bot says that it searched for this move."""
    miss: Trial | None = None


@dataclass(frozen=True)
class Fit:
    search: Search
    score: float
    """The log-likelihood, with the log of the search's prior."""
    gain: float
    """The score, less the log-likelihood of the best model that has no fault."""
    misses: Sequence[Observation]
    """The misses that the same search would not make without its fault."""
    explained: Sequence[Observation]


class Fitter:
    """Fits searches to the answers of one bot. `depth` is the depth that it usually states."""

    def __init__(self, depth: int | None, habits: Mapping[str, float]) -> None:
        self._depth, self._habits = depth, habits
        self.predictor = functools.cache(_predictor)
        self._weight = functools.cache(self._weight_of)
        # Many bots search one ply more than their depth says, since they count the root's move apart.
        self._depths = (depth, depth + 1) if depth else _UNSTATED_DEPTHS

    def fits(self, faults: Iterable[type[Search]], seen: Sequence[Observation]) -> list[Fit]:
        """Return the fits of the faults that predict nearly all the misses, the likeliest first."""
        mixture = functools.cache(functools.partial(self.mixture, seen))
        missed, found = [each for each in seen if each.miss], []
        for search, forms in self._searches(faults, [each.tree for each in seen]):
            misses = self.not_allowed(search.without_fault, missed)
            if not (explained := self._explained(search, misses, seen)):
                continue
            if len(self.not_allowed(search, seen)) > _MOST_CONTRADICTIONS * len(seen):
                continue
            likelihood, weight = mixture(search)
            # A fault with many forms would more easily fit by chance.
            gain = likelihood - math.log(forms)
            score = gain + (_MCTS_PRIOR if search.is_for_mcts else 0)
            gain -= max(mixture(each)[0] for each in self._faultless(search, weight >= _STEADY_WEIGHT))
            found.append(Fit(search, score, gain, misses, explained))
        return sorted(found, key=lambda fit: -fit.score)

    def not_allowed(self, search: Search, seen: Iterable[Observation]) -> list[Observation]:
        predict = self.predictor(search)
        return [each for each in seen if each.move not in predict(each)]

    def mixture(self, seen: Sequence[Observation], search: Search) -> tuple[float, float]:
        """Return the log-likelihood at the best weights, and the weight of playing any allowed move."""
        sound = (SoundSearch(search.depth, counts) for counts in (search.counts_distance, True))
        predict, *sound = map(self.predictor, (search, *sound))
        rows = []
        for each in seen:
            allowed, same, best = predict(each), sound[0](each), sound[1](each)
            sets = each.tree.legal, allowed, same & allowed or allowed, best & allowed or allowed, best
            rows.append([1 / self._weight(moves) if each.move in moves else 0 for moves in sets])
        chances = np.array(rows)
        chances[:, 1:] = (1 - _SLIP_FLOOR) * chances[:, 1:] + _SLIP_FLOOR * chances[:, :1]
        weights = np.full(chances.shape[1], 1 / chances.shape[1])
        for _ in range(_EM_STEPS):
            weights *= (1 / (chances @ weights)) @ chances / len(seen)
        # The weight of the move that was played is left out, since it is the same for every search.
        return float(np.log(chances @ weights).sum()), float(weights[1])

    def _searches(
        self, faults: Iterable[type[Search]], trees: Sequence[Tree]
    ) -> Iterator[tuple[Search, int]]:
        """Yield each form of each fault, with the number of forms that its fault has."""
        for fault in faults:
            variants = list(fault.variants(trees))
            searches = (
                fault(depth, **{"counts_distance": counts} | variant)
                for depth in self._depths
                for counts in (True, False)
                for variant in variants
            )
            yield from ((search, len(variants)) for search in dict.fromkeys(searches))

    def _explained(
        self, search: Search, misses: Sequence[Observation], seen: Sequence[Observation]
    ) -> list[Observation]:
        """Return the misses that the search predicts, or none if it leaves too many."""
        predict, explained = self.predictor(search), []
        for tried, each in enumerate(misses, 1):
            if each.move in predict(each):
                explained.append(each)
            elif tried - len(explained) > MOST_UNEXPLAINED * len(misses):
                return []
        if len(explained) == len(misses):
            return explained
        sound = self.predictor(search.without_fault)
        wrong = [(each, moves) for each in seen if (moves := each.tree.legal - sound(each))]
        by_chance = np.mean(
            [self._weight(moves - predict(each)) / self._weight(moves) for each, moves in wrong]
        )
        allowed = max(_ALWAYS_UNEXPLAINED, _SHARE_OF_CHANCE * float(by_chance))
        return explained if 1 - len(explained) / len(misses) <= allowed else []

    def _faultless(self, search: Search, is_steady: bool) -> Iterator[Search]:
        """Yield the models that a fault must beat: sound searches that slip anywhere past some ply."""
        if not self._depth:
            yield WinElseBlock(1)
        modes = [True] if search.is_about_distance else [True, False]
        for depth in self._depths:
            reaches = [*range(min(depth, _FURTHEST_REACH)), WHOLE_GAME]
            if search.loses_last_ply and search.depth == self._depth and is_steady:
                # A search that steadily misses its last ply is what this fault claims.
                reaches = [reach for reach in reaches if reach < search.depth - 1]
            for counts in modes:
                yield SoundSearch(depth, counts)
                yield from (Search(depth, counts, reach) for reach in reaches)

    def _weight_of(self, moves: Moves) -> float:
        """Weigh moves by the bot's habits, so that a liking for some moves is no evidence of a fault."""
        return math.fsum(self._habits.get(move, 0) + 0.01 for move in moves)


def _predictor(search: Search) -> Callable[[Observation], Moves]:
    """Return a function that gives the moves which the search allows, at the depth of each answer."""
    deeper = functools.cache(lambda plies: replace(search, depth=max(1, search.depth + plies)))
    return functools.cache(lambda seen: frozenset(deeper(seen.extra_depth).moves(seen.tree)))
