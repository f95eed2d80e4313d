"""Decide which openings give both sides a chance."""

from ...engine.game import Game
from ...engine.position import Position
from ...oracle.protocol import Value
from ...oracle.registry import load_oracle
from .truth import value_of

# If the first few proofs all fail, the openings are beyond the oracle, and the rest get a part of its budget.
_FIRST_TRIES = 3
_QUICK_BUDGET_DIVISOR = 100


class Balance:
    """Admits an opening that is proved drawn, or that is not proved won for either side."""

    def __init__(self, game: Game, budget: int | None) -> None:
        self._game, self._oracle = game, load_oracle(game, budget)
        self._may_hurry = budget is None
        self._asked = 0
        self.unproved = 0
        """How many it has admitted without a proof."""

    def admits(self, opening: Position) -> bool:
        value = value_of(self._oracle, opening)
        self.unproved += value == Value.UNKNOWN
        self._asked += 1
        if self._may_hurry and self._oracle.budget and self.unproved == self._asked == _FIRST_TRIES:
            self._oracle = load_oracle(self._game, max(self._oracle.budget // _QUICK_BUDGET_DIVISOR, 1))
        return value in (Value.DRAW, Value.UNKNOWN)
