"""Ways to walk through a game while checking it: breadth first, at random, or along a given line."""

import random
from collections import deque
from collections.abc import Hashable, Iterator, Sequence

from ..position import plies_left
from ..rules import Rules
from .checks import RuleChecks
from .comparison import PairChecks
from .faults import Fault, FaultError, Visit, place

UNSTEADY = (
    "the rules answered differently when asked again. They must not use random numbers or outside state."
)

_LONGEST_GAME = 200
_LONGEST_CAPPED_GAME = 2000
_TRIES_TO_GO_ON = 8


Checks = RuleChecks | PairChecks
"""What a walk checks. Each method raises FaultError for what it finds."""


class Walk:
    def __init__(self, checks: Checks) -> None:
        self._checks = checks
        self.known: dict[Hashable, Visit] = {}
        self._start = checks.start()
        self._meet(self._start)

    def breadth_first(self) -> Iterator[int]:
        """Check every move of every position, nearest first, and yield the ply of each position.

        The first fault then has the shortest line, if this walk has not been used before.
        """
        waiting = deque([(self._start, 0)])
        while waiting:
            visit, ply = waiting.popleft()
            children = self._checks.play(visit, self._checks.moves(visit))
            waiting += [(child, ply + 1) for child in children if self._meet(child)]
            yield ply

    def random_game(self, rng: random.Random, *, prolong: bool, longest: int | None = None) -> int:
        """Check one game, and return its length. `prolong` avoids moves that end it, to reach a cap."""
        visit = self._start
        cap = plies_left(visit.position)
        length = _LONGEST_GAME if cap is None else min(cap, _LONGEST_CAPPED_GAME)
        length = length if longest is None else min(length, longest)
        for ply in range(length):
            if not (moves := self._checks.moves(visit)):
                return ply
            # On the last ply, a win must still count and all else must draw: try every move.
            tries = len(moves) if ply + 1 == cap else min(len(moves), _TRIES_TO_GO_ON if prolong else 1)
            child = visit
            for move in rng.sample(moves, tries):
                child = self._step(visit, move)
                if ply + 1 != cap and self._checks.moves(child):
                    break
            visit = child
        return length

    def follow(self, line: Sequence[str]) -> Visit | None:
        """Check the positions along a line, and return the last, or None if a move is illegal."""
        visit = self._start
        for move in line:
            if move not in self._checks.moves(visit):
                return None
            visit = self._step(visit, move)
        return visit

    def check_moves(self, visit: Visit) -> None:
        for child in self._checks.play(visit, self._checks.moves(visit)):
            self._meet(child)

    def _step(self, visit: Visit, move: str) -> Visit:
        (child,) = self._checks.play(visit, [move])
        self._meet(child)
        return child

    def _meet(self, visit: Visit) -> bool:
        """Check a position, and return whether it is new."""
        key = self._checks.identity(visit)
        if (first := self.known.get(key)) is not None:
            self._checks.revisit(first, visit)
            return False
        self._checks.admit(visit)
        self.known[key] = visit
        return True


def check_briefly(rules: Rules) -> None:
    """Run every check on the first hundred positions and a few hundred more from random games."""
    walk, rng, plies = Walk(RuleChecks(rules)), random.Random(0), 0
    for _ in walk.breadth_first():
        if len(walk.known) > 100:
            break
    for game in range(20):
        plies += walk.random_game(rng, prolong=game % 2 == 0)
        if plies > 300:
            break


def diagnose(rules: Rules, lines: Sequence[Sequence[str]], problem: str = UNSTEADY) -> FaultError:
    """Return the fault that the full checks find along these lines, or else one that says `problem`."""
    try:
        walk = Walk(RuleChecks(rules))
        for visit in filter(None, [walk.follow(line) for line in lines]):
            walk.check_moves(visit)
    except FaultError as error:
        return error
    return FaultError(Fault("repeatability", problem, tuple(lines[-1])))


def twins_fault(rules: Rules, first: tuple[str, ...], second: tuple[str, ...]) -> FaultError:
    """Return the fault that explains why two different positions have one fingerprint."""
    problem = (
        f"key() prints as it does {place(first)}, for a different position. "
        "Let it give plain data, such as a tuple of numbers and strings."
    )
    return diagnose(rules, [first, second], problem)
