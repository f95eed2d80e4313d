"""The move on which a game was thrown away."""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ....engine.errors import PlymarkError
from ....engine.position import Position
from ....oracle.protocol import BY_OUTCOME, Oracle, Value

SEATS: tuple[Literal["first"], Literal["second"]] = ("first", "second")
THROWN, FLAWLESS, UNKNOWN = "thrown", "flawless", "unknown"
POINTS = {value: outcome for outcome, value in BY_OUTCOME.items()}


class Review(NamedTuple):
    review: Literal["thrown", "flawless", "unknown"] = UNKNOWN
    thrown_by: str = ""
    thrown_ply: int | None = None
    """Counted from the opening, from 1."""
    thrown_position: str = ""
    thrown_move: str = ""
    thrown_from: str = ""
    thrown_to: str = ""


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
        if POINTS[value] != result:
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
