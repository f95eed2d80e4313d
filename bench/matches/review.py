"""The move on which a game was thrown away."""

import functools
from collections.abc import Sequence

from ...engine.errors import PlymarkError
from ...engine.position import Position
from ...oracle.protocol import BY_OUTCOME, Oracle, Value
from .records import FLAWLESS, SEATS, THROWN, Review

_POINTS = {value: outcome for outcome, value in BY_OUTCOME.items()}


def review(oracle: Oracle, line: Sequence[Position], moves: Sequence[str], opener: int) -> Review:
    """The last move that changed the value: from there on, the result stood.

    It works back from the end, where proofs are cheap, and stops at the first position that has none.
    """
    last = line[-1]
    for ply in reversed(range(len(moves))):
        position = line[ply]
        result = (last.outcome() or 0) * (1 if position.player == last.player else -1)
        value = _value(oracle, position)
        if value == Value.UNKNOWN:
            return Review()
        if _POINTS[value] != result:
            seat = SEATS[position.player != opener]
            return Review(
                THROWN, seat, ply + 1, str(position), moves[ply], str(value), str(BY_OUTCOME[result])
            )
    return Review(FLAWLESS)


@functools.lru_cache(maxsize=10_000)
def _value(oracle: Oracle, position: Position) -> Value:
    try:
        return oracle.verdict(position).value
    except PlymarkError:
        # A user's opening may lie outside what was solved.
        return Value.UNKNOWN
