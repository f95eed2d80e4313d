"""What is known of each move of a position: from the move table, or else from a search with a budget."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from ....agents.builtin import negamax
from ....agents.protocol import WIN_SCORE
from ....engine.game import Game
from ....engine.position import Position, plies_left
from ....oracle.protocol import Solution, Value
from ...execution.worker import WorkerState

WIN, DRAW, LOSS = 1, 0, -1
_RESULTS = {Value.WIN: WIN, Value.LOSS: LOSS}

_DEEPEST = 12
# Nodes for a position. Rules in Python are this many times slower than compiled ones, and a pipe more so.
_NODES, _PYTHON_COST, _PIPE_COST = 20_000, 50, 200


class Truth(Struct, frozen=True):
    ends: dict[str, tuple[int, int | None]]
    """The moves known to win or to lose by force: the result, and the plies to it if they are known."""
    horizon: int | None = None
    """Every forced end within so many plies is listed. None where all are, and the other moves draw."""

    def result(self, move: str) -> int:
        return self.ends.get(move, (DRAW, None))[0]

    def reaches(self, plies: int) -> bool:
        return self.horizon is None or self.horizon >= plies

    @property
    def win_in(self) -> int | None:
        return min((plies for result, plies in self.ends.values() if result == WIN and plies), default=None)


def of_solution(solution: Solution) -> Truth:
    ends = solution.moves.items()
    return Truth({move: (_RESULTS[end.value], end.plies) for move, end in ends if end.value in _RESULTS})


def search_nodes(game: Game) -> int:
    """What a search may spend on each of a thousand positions."""
    if game.compiled and (game.has_table() or not game.table):
        return _NODES
    return _NODES // (_PIPE_COST if game.files and game.files[0].suffix != ".py" else _PYTHON_COST)


def judge(state: WorkerState, effort: int = 1, depth: int = _DEEPEST) -> Callable[[Position], Truth]:
    if state.game.has_table():
        return lambda position: of_solution(state.oracle.solve(position))
    search = negamax.build(state.game, {"depth": depth, "nodes": effort * search_nodes(state.game)}, True)

    def searched(position: Position) -> Truth:
        reply = search(position, np.random.default_rng(0), math.inf)
        ends: dict[str, tuple[int, int | None]] = {
            move: (WIN if score > 0 else LOSS, round(plies))
            for move, score in (reply.scores or {}).items()
            if 0 < (plies := WIN_SCORE - abs(score)) <= depth
        }
        is_whole = len(ends) == len(position.moves()) or reply.depth == plies_left(position)
        return Truth(ends, None if is_whole else reply.depth)

    return searched


def truths(effort: int, depth: int, state: WorkerState, texts: Sequence[str]) -> Iterator[Truth]:
    return map(judge(state, effort, min(depth, 2 * _DEEPEST)), map(state.game.read, texts))
