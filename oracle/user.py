"""A user's own solver, behind the Oracle protocol. Its values are checked wherever we can prove them."""

import math
from dataclasses import dataclass, replace

from ..engine.errors import PlymarkError, quoted
from ..engine.game import Game, UserOracle
from ..engine.position import Position
from .protocol import BY_OUTCOME, BestMoves, Oracle, Solution, StandardSuite, Value, Verdict

CHECK_BUDGET = 1000
"""The nodes that our own oracle spends on each position, unless a budget is given."""

_CONVENTION = "Each value must be for the side to move."
_WORST_FIRST = (Value.LOSS, Value.DRAW, Value.UNKNOWN, Value.WIN)


@dataclass(frozen=True)
class CheckedOracle:
    game: Game
    solver: UserOracle
    own_oracle: Oracle

    @property
    def budget(self) -> int | None:
        return self.own_oracle.budget

    def solve(self, position: Position, deadline: float = math.inf) -> Solution:
        proof = self.own_oracle.solve(position, deadline)
        if not proof.moves:
            return proof
        children = {move: position.play(move) for move in proof.moves}
        live = {move: child for move, child in children.items() if child.moves()}
        own, *told = self.solver.values(self.game, [position, *live.values()])
        moves = dict(proof.moves)
        for (move, child), value in zip(live.items(), told, strict=True):
            if value is not None:
                sign = 1 if child.player == position.player else -1
                moves[move] = self._checked(
                    moves[move], sign * value, f"the move {quoted(move)} in", position
                )
        best = max((verdict.value for verdict in moves.values()), key=_WORST_FIRST.index)
        verdict = Verdict(proof.value, proof.plies) if proof.value != Value.UNKNOWN else Verdict(best)
        if best not in (Value.UNKNOWN, verdict.value):
            raise self._contradiction("the best move in", position, best, proof.value)
        if own is not None:
            if proof.value == Value.UNKNOWN and best not in (Value.UNKNOWN, BY_OUTCOME[own]):
                raise PlymarkError(
                    f"The oracle {self.solver.name} calls {quoted(str(position), 200)} a {BY_OUTCOME[own]}, "
                    f"but its best move there a {best}. {_CONVENTION}"
                )
            verdict = self._checked(verdict, own, "the position", position)
        return replace(proof, value=verdict.value, plies=verdict.plies, moves=moves)

    def verdict(self, position: Position, deadline: float = math.inf) -> Verdict:
        proof = self.own_oracle.verdict(position, deadline)
        [value] = self.solver.values(self.game, [position]) if position.moves() else [None]
        return proof if value is None else self._checked(proof, value, "the position", position)

    def best_moves(self, position: Position, deadline: float = math.inf) -> BestMoves:
        """Prefer our own proved moves, since a value alone does not tell which wins make progress."""
        best = self.own_oracle.best_moves(position, deadline)
        if best.proved:
            return best
        solution = self.solve(position, deadline)
        return BestMoves(solution.optimal, True) if solution.optimal else best

    def shipped_suite(self, sample: str) -> StandardSuite | None:
        return self.own_oracle.shipped_suite(sample)

    def _checked(self, proof: Verdict, value: int, what: str, position: Position) -> Verdict:
        if proof.value == Value.UNKNOWN:
            return Verdict(BY_OUTCOME[value])
        if proof.value != BY_OUTCOME[value]:
            raise self._contradiction(what, position, BY_OUTCOME[value], proof.value)
        return proof

    def _contradiction(self, what: str, position: Position, told: Value, proved: Value) -> PlymarkError:
        return PlymarkError(
            f"The oracle {self.solver.name} is wrong: by its values {what} {quoted(str(position), 200)} "
            f"is a {told}, and Plymark proves a {proved}. {_CONVENTION}"
        )
