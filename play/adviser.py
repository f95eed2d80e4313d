"""The oracle, as the page asks it."""

import functools

from ..engine.errors import PlymarkError
from ..engine.game import Game
from ..engine.position import Position
from ..oracle.protocol import Oracle
from ..oracle.registry import check_budget, load_oracle
from .worker import Answer, Worker


class Adviser:
    """Loads the oracle at the first question, since that may compile it or explore a whole game."""

    def __init__(self, game: Game, budget: int | None) -> None:
        check_budget(budget)
        self._game, self._budget = game, budget
        self._worker = Worker()

    def values(self, position: Position, *, of_moves: bool) -> Answer | None:
        """The position's value, and each move's if asked, or why there is none. None while it works."""
        return self._worker.ask((str(position), of_moves), lambda: self._values(position, of_moves))

    @functools.cached_property
    def _oracle(self) -> Oracle:
        return load_oracle(self._game, self._budget)

    def _values(self, position: Position, of_moves: bool) -> Answer:
        try:
            if not of_moves:
                return self._oracle.verdict(position)._asdict()
            solution = self._oracle.solve(position)
        except PlymarkError as error:
            return {"value": "unknown", "unavailable": str(error)}
        return {
            "value": solution.value,
            "plies": solution.plies,
            # Pairs, since JavaScript reorders an object's keys where they look like numbers.
            "moves": [(move, verdict._asdict()) for move, verdict in solution.moves.items()],
            "hint": solution.hint,
        }
