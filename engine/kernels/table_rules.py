"""Compiled rules for any game with a move table.

`a` is the position's number, `b` is unused, and a move is its place among the position's edges.
"""

from collections.abc import Callable
from typing import Any

from .compiled_rules import EVALUATION_LIMIT, LIVE, CompiledRules
from .compiler import inlined

_FIRST, _SUCCESSOR, _PLAYER, _OUTCOME, _EVALUATION = range(5)
_MOVE_BITS = 24
_MOVE_MASK = (1 << _MOVE_BITS) - 1


def table_rules(arrays: tuple[Any, ...], number: Callable[[Any], int], unscale: Any) -> CompiledRules:
    first = arrays[_FIRST]

    def encode(position: Any) -> tuple[int, int, range]:
        index = number(position)
        return index, 0, range(first[index + 1] - first[index])

    return CompiledRules(
        name="table",
        data=arrays,
        candidates=_candidates,
        play=_play,
        outcome=_outcome,
        evaluate=_evaluate,
        encode=encode,
        max_moves=int((first[1:] - first[:-1]).max()),
        unscale=unscale,
    )


@inlined
def _play(data: Any, a: int, b: int, move: int) -> tuple[int, int, bool]:
    after = data[_SUCCESSOR][data[_FIRST][a] + move]
    return after + 0, 0, data[_PLAYER][after] == data[_PLAYER][a]


@inlined
def _outcome(data: Any, a: int, b: int) -> int:
    return data[_OUTCOME][a]


@inlined
def _evaluate(data: Any, a: int, b: int) -> int:
    return data[_EVALUATION][a]


@inlined
def _candidates(data: Any, a: int, b: int, depth: int, out: Any, at: int) -> int:
    """List the moves by their score one ply on, best first.

    At depth 1 that score is final, so one move is enough.
    """
    count = data[_FIRST][a + 1] - data[_FIRST][a]
    for move in range(count):
        after, _, again = _play(data, a, b, move)
        result = data[_OUTCOME][after]
        score = data[_EVALUATION][after] if result == LIVE else result * EVALUATION_LIMIT
        score = score if again else -score
        if score == EVALUATION_LIMIT:
            out[at] = move
            return 1
        ranked = (score << _MOVE_BITS) | move
        if depth == 1:
            out[at] = ranked if move == 0 else max(out[at], ranked)
            continue
        place = at + move
        while place > at and out[place - 1] < ranked:
            out[place] = out[place - 1]
            place -= 1
        out[place] = ranked
    count = 1 if depth == 1 else count
    for place in range(at, at + count):
        out[place] &= _MOVE_MASK
    return count
