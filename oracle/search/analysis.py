"""Which questions a position's budget goes to, and in what order."""

import math
from collections.abc import Callable, Iterator, Sequence

from .questions import Question, Searcher
from .scores import WIN, Bounds, best_of

_MIN_SHARE_NODES = 256
_DISTANCE_NODES = 2000
"""Distances that nothing depends on get this many nodes, and a tenth of what the values took."""
_GRAPH_FACTOR = 8
"""Where positions recur, solving backwards is tried early: on this many times the nodes spent."""


QuestionSource = Callable[[Sequence[Bounds]], Iterator[list[Question]]]
"""Given the moves' bounds, it yields the questions still worth asking, in groups, most important first."""


class Analysis:
    """The bounds of a position's moves, which each step narrows. Every step begins with `prove_value`."""

    def __init__(self, searcher: Searcher, budget: int, plies_left: int | None) -> None:
        self._searcher, self._budget, self._plies_left = searcher, budget, plies_left
        self._stuck: set[Question] = set()
        self._graph_tried = 0
        self.nodes, self.moves, _, self._loops = searcher.work([], 0, 0)

    def prove_value(self) -> None:
        if best_of(self.moves).lower <= 0:
            self._look_two_plies()
            self._work_in_rounds(_value, self._budget)

    def prove_every_move(self) -> None:
        self.prove_value()
        self._look_two_plies()
        self._work_in_rounds(_move_values, self._budget)
        self._work_in_rounds(_distances, self._small_allowance())

    def prove_best_moves(self) -> None:
        """Find the best moves.

        A winner spends the whole budget on the quickest win, since a slower one may lead in a circle.
        """
        self.prove_value()
        won = best_of(self.moves).lower > 0
        self._work_in_rounds(_best_moves, self._budget if won else self._small_allowance())

    def _small_allowance(self) -> int:
        return min(self.nodes + self.nodes // 10 + _DISTANCE_NODES, self._budget)

    def _look_two_plies(self) -> None:
        """Look for losses in two first, so that a hard question cannot hide one."""
        unseen = [slot for slot, move in enumerate(self.moves) if move == (2 - WIN, WIN - 2)]
        self._work([Question(slot, 0) for slot in unseen], 1, self._budget)

    def _work_in_rounds(self, source: QuestionSource, stop: int) -> None:
        """Work on the questions in rounds of doubling size, so that a hard one cannot use up the budget."""
        while self.nodes < stop and (questions := self._next(source)):
            self._work(questions, max(self.nodes // len(questions), _MIN_SHARE_NODES), stop)
            if self._loops and any(source(self.moves)) and self.nodes * _GRAPH_FACTOR > 2 * self._graph_tried:
                self._solve_backwards(min(self.nodes * _GRAPH_FACTOR, stop))
        if stop == self._budget and any(source(self.moves)):
            self._solve_backwards(stop)

    def _next(self, source: QuestionSource) -> list[Question]:
        fresh = ([each for each in questions if each not in self._stuck] for questions in source(self.moves))
        return next(filter(None, fresh), [])

    def _work(self, questions: Sequence[Question], share: int, stop: int) -> None:
        if questions:
            before = self.nodes
            self.nodes, self.moves, stuck, self._loops = self._searcher.work(questions, share, stop)
            self._stuck.update(stuck if self.nodes > before else questions)

    def _solve_backwards(self, most_moves: int) -> None:
        """Solve all the reachable positions if they fit, for every distance and for endless play."""
        if most_moves <= self._graph_tried:
            return
        self._graph_tried = most_moves
        if (graph := self._searcher.reachable(most_moves)) is None:
            return
        from ..retrograde import solve_first_moves  # Numba is slow to import, and seldom needed.

        cap = math.inf if self._plies_left is None else self._plies_left
        scores = [value * (WIN - plies) if plies <= cap else 0 for value, plies in solve_first_moves(*graph)]
        self.moves = [Bounds(score, score) for score in scores]
        self.nodes += len(graph.successor)


def _value(moves: Sequence[Bounds]) -> Iterator[list[Question]]:
    yield from ([Question(None, need)] for need in (0, 1) if not best_of(moves).decides(need))


def _move_values(moves: Sequence[Bounds]) -> Iterator[list[Question]]:
    needs = [[need for need in (0, 1) if not move.decides(need)] for move in moves]
    for rank in range(2):
        yield [Question(slot, open_needs[rank]) for slot, open_needs in enumerate(needs) if open_needs[rank:]]


def _best_moves(moves: Sequence[Bounds]) -> Iterator[list[Question]]:
    best = best_of(moves)
    yield [Question(None, need) for need in _distance_thresholds(best)]
    if best.lower == best.upper:
        yield [Question(slot, best.lower) for slot, move in enumerate(moves) if not move.decides(best.lower)]


def _distances(moves: Sequence[Bounds]) -> Iterator[list[Question]]:
    yield from _best_moves(moves)
    yield [Question(slot, need) for slot, move in enumerate(moves) for need in _distance_thresholds(move)]


def _distance_thresholds(bounds: Bounds) -> list[int]:
    """Return the scores that test whether a win or a loss comes sooner than shown, and far sooner."""
    if bounds.lower == bounds.upper or bounds.lower <= 0 <= bounds.upper:
        return []
    soonest, latest = sorted(WIN - abs(bound) for bound in bounds)
    distances = dict.fromkeys([min(2 * soonest, (soonest + latest) // 2), latest - 1])
    return [WIN - plies if bounds.lower > 0 else plies + 1 - WIN for plies in distances]
