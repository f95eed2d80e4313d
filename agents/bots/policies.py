"""Reads the policy that a bot gave: a mapping from moves, or an array in the game's order of moves."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...engine.game import Game
from ...engine.position import Position

_ROUNDING = 0.02
"""How far from 1 a softmax in 16 bits may add up."""


class Policy(NamedTuple):
    likeliest: str | None = None
    """The legal move with the highest number, or the first of several."""
    chances: dict[str, float] | None = None
    """The probability of each legal move. It is None if the numbers are not probabilities."""
    illegal_mass: float = 0.0
    fault: str = ""


def read_policy(given: Any, game: Game, position: Position, legal: Sequence[str]) -> Policy:
    try:
        numbers = list(map(float, given.values() if isinstance(given, dict) else given))
    except (TypeError, ValueError, OverflowError):
        return Policy(
            fault="`policy` must map moves to probabilities, or be an array of them. It is not graded."
        )
    if isinstance(given, dict):
        by_move = {move: float(given[move]) for move in legal if move in given}
        if not by_move:
            return Policy(
                chances={} if 0 < sum(numbers) < math.inf and min(numbers) >= 0 else None,
                illegal_mass=1.0,
                fault="`policy` names no legal move. Its keys are moves, spelt as the position lists them.",
            )
    elif game.move_order is None:
        return Policy(
            fault="This game has no fixed order of moves, so `policy` must map moves to probabilities."
        )
    elif len(numbers) != (size := game.move_order.size):
        return Policy(
            fault=f"An array `policy` must have {size} numbers, not {len(numbers)}. It is not graded."
        )
    else:
        by_move = {
            move: numbers[at] for move, at in zip(legal, game.move_order.places(position), strict=True)
        }
    total = sum(numbers)
    if math.isnan(total):
        return Policy(fault="`policy` holds NaN, so it is not graded.")
    likeliest = max(by_move, key=by_move.__getitem__)
    if min(numbers) < 0 or not 0 < total < math.inf:
        return Policy(
            likeliest,
            fault="`policy` does not hold probabilities, so it is not graded. Logits need a softmax.",
        )
    fault = (
        "`policy` does not add up to 1, so it is divided by its sum." if abs(total - 1) > _ROUNDING else ""
    )
    chances = {move: each / total for move, each in by_move.items()}
    return Policy(likeliest, chances, max(0.0, 1 - sum(by_move.values()) / total), fault)
