"""What the solver relies on in a game's rules, checked one position at a time."""

import contextlib
import numbers
import operator
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from ..errors import quoted
from ..notation import write_line
from ..position import plies_left
from ..rules import Rules
from .faults import Visit, place

_MOST_MOVES_AHEAD = 32
_OUTCOMES = {None: "goes on", 1: "is won", 0: "is drawn", -1: "is lost"}


class Observation(NamedTuple):
    """Everything that can be read from a position without playing a move."""

    player: int
    moves: tuple[str, ...]
    outcome: int | None
    evaluation: Any
    clock: int | None
    text: str


def observe(visit: Visit) -> Observation:
    """Read every member of a position, and check the type and range of each answer."""
    position = visit.position
    player = visit.call("player", getattr, position, "player")
    if not _is_whole(player) or player not in (0, 1):
        advice = " Make it a field or a property." if callable(player) else ""
        raise visit.fault("protocol", f"player must be 0 or 1, not {_shown(player)}.{advice}")
    moves, outcome = _moves(visit), visit.call("outcome()", position.outcome)
    if outcome is not None and (isinstance(outcome, bool) or not _is_whole(outcome) or abs(outcome) > 1):
        raise visit.fault(
            "protocol",
            f"outcome() must be 1, 0 or -1 for the side to move, or nothing while the game goes on, "
            f"not {_shown(outcome)}.",
        )
    if moves and outcome is not None:
        raise visit.fault(
            "ending", f"there are both moves and an outcome ({outcome}). A finished position has no moves."
        )
    if not moves and outcome is None:
        raise visit.fault(
            "ending",
            "there is neither a move nor an outcome. End the game here, or offer a move that passes.",
        )
    evaluation = _evaluation(visit) if moves else 0
    return Observation(
        player, moves, outcome, evaluation, _clock(visit, moves), visit.call("str()", str, position)
    )


def _moves(visit: Visit) -> tuple[str, ...]:
    moves = visit.call("moves()", visit.position.moves)
    if not isinstance(moves, Sequence):
        raise visit.fault("protocol", f"moves() must give a list or a tuple, not {type(moves).__name__}.")
    for move in moves:
        if not isinstance(move, str) or not move:
            raise visit.fault("protocol", f"a move must be a string that is not empty, not {_shown(move)}.")
    if len(set(moves)) < len(moves):
        twice = next(move for move in moves if moves.count(move) > 1)
        raise visit.fault("protocol", f"moves() lists {quoted(twice)} twice. Give each move its own name.")
    return tuple(moves)


def _evaluation(visit: Visit) -> Any:
    if not hasattr(visit.position, "evaluate"):
        return 0
    value = visit.call("evaluate()", visit.position.evaluate)
    if not isinstance(value, numbers.Real) or value != value:
        raise visit.fault("protocol", f"evaluate() must give a number, not {_shown(value)}.")
    return value


def _clock(visit: Visit, moves: Sequence[str]) -> int | None:
    clock = visit.call("plies_left", plies_left, visit.position)
    if clock is not None and (not _is_whole(clock) or clock < 0):
        advice = " Make it a field or a property." if callable(clock) else ""
        raise visit.fault("protocol", f"plies_left must be 0 or more, not {_shown(clock)}.{advice}")
    if clock == 0 and moves:
        raise visit.fault("cap", "no plies are left, yet there are moves. The rules must end the game here.")
    return clock


def _is_whole(value: Any) -> bool:
    return type(value) is int or isinstance(value, numbers.Integral)


def _shown(value: object) -> str:
    return "a method" if callable(value) else f"{value!r:.60}"


class RuleChecks:
    """The checks of one set of rules, for a `Walk`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._printed: dict[str, Visit] = {}
        self._compared_deeply: set[int] = set()

    def start(self) -> Visit:
        first, second = (Visit(Visit(None).call("the start", self.rules.start)) for _ in range(2))
        observe(first)
        if " at 0x" in (text := str(first.position)):
            raise first.fault("notation", f"the position prints as {quoted(text)}. Give it a __str__.")
        self._check_repeatable(first, second, "the start is not the same each time")
        return first

    def identity(self, visit: Visit) -> Hashable:
        key = visit.call("key()", self.rules.identity, visit.position)
        try:
            hash(key)
        except Exception as error:
            raise visit.fault(
                "hash",
                f"the position cannot be hashed ({error}). Make it immutable: a frozen dataclass of "
                "tuples, say, with no list, set, dict or array in it.",
            ) from error
        return key

    def moves(self, visit: Visit) -> Sequence[str]:
        return visit.position.moves()

    def play(self, visit: Visit, moves: Sequence[str]) -> list[Visit]:
        """Play each move twice, check that both results agree, and return the new positions."""
        before, children = observe(visit), []
        hash_before = visit.call("hash()", hash, self.identity(visit))
        try:
            for move in moves:
                children.append(child := self._child(visit, move, before.clock))
                again = self._child(visit, move, before.clock)
                self._check_repeatable(child, again, f"playing {quoted(move)} twice gave different positions")
        finally:
            # A changed position explains any other fault that was met on the way.
            unchanged = False
            with contextlib.suppress(ValueError):
                unchanged = observe(visit) == before and hash(self.identity(visit)) == hash_before
            if not unchanged:
                raise visit.fault(
                    "mutation", "play() changed the position that it was called on. Change a copy instead."
                )
        return children

    def admit(self, visit: Visit) -> None:
        """Check a position that has not been met before."""
        text = observe(visit).text
        other = self._printed.get(text, visit)
        if other is not visit and self.identity(other) == self.identity(visit):
            raise visit.fault(
                "hash",
                f"the position equals the one {place(other.line)}, but their hashes differ. "
                "__hash__ may use only what __eq__ compares.",
            )
        if other is not visit:
            raise visit.fault(
                "notation",
                f"the position prints as {quoted(text)}, and so does a different one {place(other.line)}. "
                "The notation must show all that tells positions apart, such as the side to move.",
            )
        self.check_parse(visit)
        self._printed[text] = visit

    def check_parse(self, visit: Visit) -> None:
        if self.rules.parse is None:
            return
        text = str(visit.position)
        read = visit._replace(position=visit.call(f"parse({quoted(text)})", self.rules.parse, text))
        if type(read.position) is type(visit.position) and self.identity(read) == self.identity(visit):
            if plies_left(read.position) == plies_left(visit.position):
                return
            cause = "loses the clock. The notation must show it"
        else:
            cause = (
                "is not the position that prints so. The notation must show all that tells positions apart"
            )
        raise visit.fault("notation", f"parse({quoted(text)}) {cause}, and parse must read it.")

    def revisit(self, first: Visit, again: Visit) -> None:
        """Check a position that has the identity of an earlier one."""
        if self._same_full_state(first, again):
            return
        one, other = observe(first), observe(again)
        difference = _difference(one, other)
        if not difference and id(first) not in self._compared_deeply and one.clock != 0 != other.clock:
            self._compared_deeply.add(id(first))
            self.check_parse(again)
            difference = self._difference_ahead(first, again, one.moves)
        if not difference:
            return
        if one.clock != other.clock:
            raise again.fault(
                "cap" if 0 in (one.clock, other.clock) else "equality",
                f"the position has the key of the one {place(first.line)}, but {difference}. The clock may "
                "only draw a game that would go on. If it does more, or key() leaves out more, remove key().",
            )
        raise again.fault(
            "equality",
            f"the position counts as equal to the one {place(first.line)}, but {difference}. "
            "Equality and the notation must cover all that the rules look at.",
        )

    def _child(self, visit: Visit, move: str, clock: int | None) -> Visit:
        child = visit.after(move)
        if not all(hasattr(child.position, name) for name in ("moves", "play", "outcome")):
            raise child.fault(
                "protocol", f"play() must give the next position, not {_shown(child.position)}."
            )
        left = child.call("plies_left", plies_left, child.position)
        if left != (None if clock is None else clock - 1):
            raise child.fault(
                "cap",
                f"plies_left went from {clock} to {left}, and must fall by one with each move. "
                "Keep any other counter in the position, under another name.",
            )
        return child

    def _check_repeatable(self, first: Visit, second: Visit, problem: str) -> None:
        one, other = self.identity(first), self.identity(second)
        if type(first.position).__eq__ is object.__eq__ and one != other:
            raise first.fault(
                "equality", "positions have no __eq__ and __hash__. Use a frozen dataclass, or define both."
            )
        if second.call("==", operator.ne, one, other):
            raise first.fault(
                "repeatability", f"{problem}. The rules must not use random numbers or outside state."
            )
        if hash(one) != hash(other):
            raise first.fault(
                "hash", "two equal positions hash differently. __hash__ may use only what __eq__ compares."
            )

    def _same_full_state(self, first: Visit, again: Visit) -> bool:
        try:
            return self.rules.full_state(first.position) == self.rules.full_state(again.position)
        except (TypeError, ValueError):  # It cannot be taken apart, or holds an array.
            return False

    def _difference_ahead(self, first: Visit, again: Visit, moves: Sequence[str]) -> str:
        for move in moves[:: 1 + len(moves) // _MOST_MOVES_AHEAD]:
            one, other = (self._child(visit, move, plies_left(visit.position)) for visit in (first, again))
            if self.identity(one) != self.identity(other):
                return f"{quoted(move)} leads to different positions from the two"
        return ""


def _difference(there: Observation, here: Observation) -> str:
    """Describe how two equal positions differ, or return "" if a move cap explains it."""
    if here.player != there.player:
        return f"player {here.player} moves here and player {there.player} there"
    at_cap = 0 in (here.clock, there.clock)
    if (here.outcome or 0) != (there.outcome or 0) if at_cap else here.outcome != there.outcome:
        return f"the game {_OUTCOMES[here.outcome]} here and {_OUTCOMES[there.outcome]} there"
    if at_cap:
        return ""
    if here.moves != there.moves:
        order = " (sort them: their order counts)" if sorted(here.moves) == sorted(there.moves) else ""
        return f"the moves are {write_line(here.moves)} here and {write_line(there.moves)} there{order}"
    if here.evaluation != there.evaluation:
        return f"evaluate() gives {here.evaluation} here and {there.evaluation} there"
    return ""
