"""What a game gives the one compiled negamax."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

LIVE = 2
"""This stands in place of an outcome while the game goes on."""
EVALUATION_LIMIT = 1 << 24
"""Every evaluation is smaller than this in size."""


@dataclass(frozen=True, eq=False, kw_only=True)
class CompiledRules:
    """Rules over a state of two int64 words, `a` and `b`, which identify a position without its clock.

    The four functions are module-level and `register_jitable`, make no array, and take `data` first.
    A move is a small integer, from 0, of the game's choosing.
    """

    name: str
    """An identifier, shared by games that share the four functions."""
    data: Any
    """An array, or a tuple of arrays."""
    candidates: Callable[..., int]
    """`(data, a, b, depth, out, at) -> count`: writes moves to `out[at:]`, likeliest first.

    It may leave out a move that cannot change the minimax score with `depth` plies (1 or more) to go: all
    but a win in one, or from depth 2 all but a forced block. At least one move remains.
    """
    play: Callable[..., tuple[int, int, bool]]
    """`(data, a, b, move) -> (a, b, again)`, where `again` says that the same player moves next."""
    outcome: Callable[..., int]
    """`(data, a, b)`: +1, 0 or -1 for the side to move, or LIVE. The search applies the move cap."""
    evaluate: Callable[..., int]
    """`(data, a, b)`: a guess for the side to move in a live position."""
    encode: Callable[[Any], tuple[int, int, Sequence[int]]]
    """In Python: a position's `a`, `b`, and the number of each of its `moves()`, in that order."""
    max_moves: int
    """The most legal moves in any position."""
    unscale: Callable[[int], float] = float
    """Turns an evaluation back into the game's own units, where those are not small integers."""
