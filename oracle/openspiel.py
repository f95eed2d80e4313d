"""Our own solvers, for the OpenSpiel games that are ours under other names.

Each game numbers its actions in the order of our moves at the start, as `plymark verify --by-order` confirms.
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ..engine.game import Game
from ..engine.position import Position
from .protocol import BestMoves, Oracle, Solution, StandardSuite, Verdict


def _qubic_actions(position: Any) -> Iterable[int]:
    """Return actions that reach a live position. It holds no line, so its marks can be made in any order."""
    turns = itertools.zip_longest(
        *([cell for cell in range(64) if side >> cell & 1] for side in position.sides)
    )
    return (cell for turn in turns for cell in turn if cell is not None)


_ACTIONS: dict[str, Callable[[Any], Iterable[int]]] = {
    "connect-four": lambda position: (int(column) - 1 for column in position.played),
    "qubic": _qubic_actions,
}


@dataclass(frozen=True)
class TranslatedOracle:
    theirs: Game
    ours: Game
    oracle: Oracle
    _suites: dict[str, StandardSuite | None] = field(default_factory=dict, compare=False)

    @property
    def budget(self) -> int | None:
        return self.oracle.budget

    def solve(self, position: Position, deadline: float = math.inf) -> Solution:
        return self._translated(self.oracle.solve(self._our_position(position), deadline), position)

    def verdict(self, position: Position, deadline: float = math.inf) -> Verdict:
        return self.oracle.verdict(self._our_position(position), deadline)

    def best_moves(self, position: Position, deadline: float = math.inf) -> BestMoves:
        own = self._our_position(position)
        best, names = (
            self.oracle.best_moves(own, deadline),
            dict(zip(own.moves(), position.moves(), strict=True)),
        )
        return BestMoves([names[move] for move in best.moves], best.proved)

    def shipped_suite(self, sample: str) -> StandardSuite | None:
        if sample not in self._suites:
            self._suites[sample] = self._translated_suite(sample)
        return self._suites[sample]

    def _translated_suite(self, sample: str) -> StandardSuite | None:
        if (suite := self.oracle.shipped_suite(sample)) is None:
            return None
        lines = (_ACTIONS[self.ours.name](self.ours.read(each.position)) for each in suite.solutions)
        positions = (functools.reduce(_after, line, self.theirs.start()) for line in lines)
        return replace(suite, solutions=tuple(map(self._translated, suite.solutions, positions)))

    @functools.cached_property
    def _our_moves(self) -> list[str]:
        """Return our name for each of OpenSpiel's action numbers."""
        return list(self.ours.start().moves())

    def _our_position(self, position: Any) -> Position:
        return self.ours.replay([self._our_moves[action] for action in position.state.history()])

    def _translated(self, solution: Solution, position: Any) -> Solution:
        line, after = [], position
        for move in solution.line:
            line.append(_name(after, self._our_moves.index(move)))
            after = after.play(line[-1])
        moves = dict(zip(position.moves(), solution.moves.values(), strict=True))
        return replace(solution, position=str(position), moves=moves, line=tuple(line))


def _name(position: Any, action: int) -> str:
    return next(name for name, each in position.actions.items() if each == action)


def _after(position: Any, action: int) -> Any:
    return position.play(_name(position, action))
