"""Compares two implementations of one game, move by move. A `Visit` holds a position of each."""

from collections.abc import Hashable, Sequence
from typing import Any

from ..errors import quoted
from ..notation import write_line
from ..position import plies_left
from ..rules import Rules
from .checks import RuleChecks
from .faults import Visit

_MOST_LISTED = 12


class PairChecks:
    """The checks that compare two sets of rules in a `Walk`. Lines use the move names of `rules`."""

    def __init__(self, rules: Rules, other: Rules, by_order: bool) -> None:
        self.rules, self._both, self._by_order = rules, (rules, other), by_order
        self._alone = RuleChecks(rules), RuleChecks(other)

    def start(self) -> Visit:
        return Visit(tuple(checks.start().position for checks in self._alone))

    def identity(self, visit: Visit) -> Hashable:
        ours, theirs = visit.position
        return visit.call("key()", lambda: (self._both[0].identity(ours), self._both[1].identity(theirs)))

    def moves(self, visit: Visit) -> Sequence[str]:
        return visit.position[0].moves()

    def play(self, visit: Visit, moves: Sequence[str]) -> list[Visit]:
        (ours, theirs), (name, other_name) = visit.position, (rules.name for rules in self._both)
        renamed = dict(zip(ours.moves(), theirs.moves(), strict=True)) if self._by_order else {}
        children = []
        for move in moves:
            call = Visit(None, visit, move).call
            pair = (
                call(f"play() in {name}", ours.play, move),
                call(f"play() in {other_name}", theirs.play, renamed.get(move, move)),
            )
            children.append(Visit(pair, visit, move))
        return children

    def admit(self, visit: Visit) -> None:
        (name, other_name), positions = (rules.name for rules in self._both), visit.position
        player, moves, result = visit.call(name, _facts, positions[0])
        other_player, other_moves, other_result = visit.call(other_name, _facts, positions[1])
        if result != other_result:
            kind, problem = "outcome", f"{result} in {name}, but {other_result} in {other_name}."
        elif moves and other_moves and player != other_player:
            kind, problem = (
                "turn",
                f"player {player} moves in {name}, but player {other_player} in {other_name}.",
            )
        elif len(moves) != len(other_moves) or not (self._by_order or set(moves) == set(other_moves)):
            kind, problem = "moves", self._moves_problem(moves, other_moves, at_start=visit.before is None)
        else:
            return
        ours, theirs = (quoted(visit.call("str()", str, position), 200) for position in positions)
        raise visit.fault(kind, f"{problem} The positions are {ours} and {theirs}.")

    def revisit(self, first: Visit, again: Visit) -> None:
        # With a cap, a known position may differ at another clock.
        if any(plies_left(position) is not None for position in again.position):
            self.admit(again)

    def _moves_problem(self, ours: Sequence[str], theirs: Sequence[str], *, at_start: bool) -> str:
        name, other_name = (rules.name for rules in self._both)
        if self._by_order or set(ours) == set(theirs):
            return f"there are {len(ours)} moves in {name}, but {len(theirs)} in {other_name}."
        sides = ((name, ours, theirs), (other_name, theirs, ours))
        only = [(game, [move for move in own if move not in other]) for game, own, other in sides]
        problem = "; ".join(f"only {game} allows {_first_few(moves)}" for game, moves in only if moves) + "."
        if at_start and len(ours) == len(theirs):
            problem += " If these are the same moves, in the same order, add --by-order."
        return problem


def _facts(position: Any) -> tuple[int, Sequence[str], str]:
    """Return the player, the moves and the result. It names the winner, as the last turn may differ."""
    player, outcome = int(position.player), position.outcome()
    if outcome is None:
        return player, list(position.moves()), "the game goes on"
    result = f"player {player if outcome > 0 else 1 - player} has won" if outcome else "it is a draw"
    return player, list(position.moves()), result


def _first_few(moves: Sequence[str]) -> str:
    more = f" and {len(moves) - _MOST_LISTED} more" if len(moves) > _MOST_LISTED else ""
    return write_line([str(move) for move in moves[:_MOST_LISTED]]) + more
