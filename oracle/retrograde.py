"""The oracle of any game with a move table: solve it backwards from its ends."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.game import Game
from ..engine.kernels.compiled_rules import LIVE
from ..engine.kernels.compiler import kernel
from ..engine.move_table import MoveTable
from ..engine.position import Position, plies_left
from .protocol import BestMoves, Solution, Value, Verdict

_MAX_UNCOMPILED_MOVES = 150_000


def load(game: Game, budget: int | None) -> "RetrogradeOracle":
    return table_oracle(game)


@functools.lru_cache(maxsize=2)
def table_oracle(game: Game) -> "RetrogradeOracle":
    """Return the oracle of a game's move table. If the game can have no table, the error says why."""
    assert game.table
    return RetrogradeOracle(game.table())


class RetrogradeOracle:
    budget = None

    def __init__(self, table: MoveTable) -> None:
        self.table = table
        solved = _solve(table.first, table.successor, table.player, table.outcome)
        self.values: NDArray[np.int8] = solved[0]
        """Each position's value, as +1, 0 or -1, with no move cap. Endless play is a draw."""
        self.plies: NDArray[np.int32] = solved[1]
        """The distance of each win and loss; 0 in a draw."""
        scores = (self.plies + 1) * self.values * (1 - 2 * table.player)
        # Player 0's scores, as `_verdict` reads them. A memoryview gives single items faster than an array.
        self._scores, self._first, self._successor = scores.data, table.first.data, table.successor.data

    def solve(self, position: Position, deadline: float = math.inf) -> Solution:
        if position.outcome() is not None:
            return Solution(str(position), *self.verdict(position), moves={})
        return self._solution(position, self.table.index(position), {})

    def solutions(self, indices: Iterable[int]) -> Iterator[Solution]:
        """Yield the solutions of the positions with these numbers.

        Equal `moves` are shared, to save memory.
        """
        shared = {}
        for index in map(int, indices):
            position = self.table.position(index)
            yield self._solution(position, index, shared) if position.moves() else self.solve(position)

    def _solution(self, position: Position, index: int, shared: dict[Any, dict[str, Verdict]]) -> Solution:
        after = self._successor[self._first[index] : self._first[index + 1]]
        legal, sign, left = tuple(position.moves()), 1 - 2 * position.player, plies_left(position)
        verdicts = tuple([_verdict(sign * self._scores[each], 1, left) for each in after])
        if (moves := shared.get((legal, verdicts))) is None:
            moves = shared[legal, verdicts] = dict(zip(legal, verdicts, strict=True))
        return Solution(str(position), *_verdict(sign * self._scores[index], 0, left), moves)

    def verdict(self, position: Position, deadline: float = math.inf) -> Verdict:
        if (outcome := position.outcome()) is not None:
            return _verdict(outcome, 0, None)
        score = self._scores[self.table.index(position)]
        return _verdict(-score if position.player else score, 0, plies_left(position))

    def best_moves(self, position: Position, deadline: float = math.inf) -> BestMoves:
        solution = self.solve(position)
        best = (solution.value, solution.plies)
        return BestMoves([move for move, verdict in solution.moves.items() if verdict == best], proved=True)

    def shipped_suite(self, sample: str) -> None:
        return None


def solve_first_moves(
    first: Sequence[int], successor: Sequence[int], player: Sequence[int], outcome: Sequence[int | None]
) -> list[tuple[int, int]]:
    """Return the value and the distance of each move of position 0, in arrays laid out as a move table's."""
    ends = np.array([LIVE if each is None else each for each in outcome], np.int8)
    # This may run within a move's time, where a small graph cannot wait for the compiler.
    solve = _solve if len(successor) > _MAX_UNCOMPILED_MOVES else _solve_backwards
    values, plies = solve(
        np.array(first, np.int32), np.array(successor, np.int32), np.array(player, np.int8), ends
    )
    return [
        (values.item(after) * (1 if player[after] == player[0] else -1), plies.item(after) + 1)
        for after in successor[: first[1]]
    ]


@functools.lru_cache(maxsize=4096)
def _verdict(score: int, ahead: int, left: int | None) -> Verdict:
    """Return the verdict that follows from the score of the position `ahead` plies later.

    A score is a position's value times one more than its distance.
    """
    plies = ahead + abs(score) - 1
    if score == 0 or (left is not None and plies > left):
        return Verdict(Value.DRAW)
    return Verdict(Value.WIN if score > 0 else Value.LOSS, plies)


def _solve_backwards(first: Any, successor: Any, player: Any, outcome: Any) -> tuple[Any, Any]:
    """Return each position's value and distance, working breadth first from the won and lost ends.

    So a win gets its least distance, and a loss its greatest.
    A position is won once one move wins, and lost once all lose. What is never reached is drawn.
    """
    count = len(outcome)
    ends = np.zeros(count + 1, np.int32)
    for after in successor:
        ends[after] += 1
    for index in range(count):
        ends[index + 1] += ends[index]
    # Filling each run from its end leaves `ends` pointing at the starts.
    parents = np.empty(len(successor), np.int32)
    for index in range(count):
        for edge in range(first[index], first[index + 1]):
            ends[successor[edge]] -= 1
            parents[ends[successor[edge]]] = index

    values, plies = np.zeros(count, np.int8), np.zeros(count, np.int32)
    not_losing, queue = np.empty(count, np.int32), np.empty(count, np.int32)
    head = tail = 0
    for index in range(count):
        not_losing[index] = first[index + 1] - first[index]
        if outcome[index] != LIVE and outcome[index] != 0:
            values[index] = outcome[index]
            queue[tail] = index
            tail += 1
    while head < tail:
        index = queue[head]
        head += 1
        for edge in range(ends[index], ends[index + 1]):
            parent = parents[edge]
            if values[parent] != 0:
                continue
            value = values[index] if player[parent] == player[index] else -values[index]
            not_losing[parent] -= 1
            if value == 1 or not_losing[parent] == 0:
                values[parent], plies[parent] = value, plies[index] + 1
                queue[tail] = parent
                tail += 1
    return values, plies


_solve = kernel(_solve_backwards)
