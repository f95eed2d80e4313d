"""Checking a game's rules, alone or move for move against another implementation."""

import contextlib
import itertools
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ....engine.adapters.sketches import check_draw
from ....engine.adapters.versions import check_in_another_process
from ....engine.enumeration.size import fewest_positions, memory_watch
from ....engine.errors import PlymarkError
from ....engine.feedback import progress
from ....engine.game import Game
from ....engine.position import Position
from ....engine.registry import check_limit, load_rules
from ....engine.rules import MAX_POSITIONS, Rules
from ....engine.validation.checks import RuleChecks
from ....engine.validation.comparison import PairChecks
from ....engine.validation.faults import Fault, FaultError
from ....engine.validation.walk import Checks, Walk, check_briefly
from ....engine.validation.watchdog import deadline

GAMES = 200
# A game with far too many positions is walked only this far, and random games do the rest.
_OPENING_POSITIONS = 20_000
_MEGABYTES = 1500
_SHORTENING_TRIES = 3000


@dataclass(frozen=True)
class Verification:
    game: str
    against: str | None
    positions: int
    """How many positions the breadth-first walk checked."""
    exhaustive: bool
    """Whether those are all the positions that play can reach."""
    games: int
    """How many random games were checked as well."""
    fault: Fault | None = None
    shortest: bool = False
    """Whether no shorter line than the fault's has one."""

    @property
    def passed(self) -> bool:
        return self.fault is None

    def to_dict(self) -> dict[str, Any]:
        fields = {"passed": self.passed, **asdict(self)}
        shortest = fields.pop("shortest")
        if self.fault:
            fields["fault"] |= {"line": list(self.fault.line), "shortest": shortest}
        return fields


def verify(
    game: str | type[Position] | Game,
    against: str | type[Position] | Game | None = None,
    *,
    by_order: bool = False,
    games: int = GAMES,
    seed: int = 0,
    max_positions: int | None = None,
) -> Verification:
    """Check what the solver relies on in a game's rules, or that `against` plays the very same game.

    Positions are checked breadth first, up to `max_positions`, and then along `games` random games.
    `by_order` pairs the two games' moves by their place in `moves()`, for games that name them differently.
    """
    if games < 0:
        raise PlymarkError(f"--games must be 0 or more, not {games}.")
    if by_order and against is None:
        raise PlymarkError("--by-order pairs the moves of two games. Name the second with --against.")
    limit = check_limit(max_positions) or MAX_POSITIONS
    rules, other = load_rules(game), None if against is None else load_rules(against)
    search = _FaultSearch(lambda: PairChecks(rules, other, by_order) if other else RuleChecks(rules))
    # What the rules print must not mix with a command's results.
    with deadline(), contextlib.redirect_stdout(sys.stderr):
        search.breadth_first(limit)
        if search.fault is None:
            search.random_games(games, random.Random(seed))
        for each in filter(None, [rules, other]):
            search.fault = search.fault or _fault_alone(each, named=other is not None)
    shortest = search.fault is not None and len(search.fault.line) <= search.clear_plies + 1
    return Verification(
        rules.name,
        other and other.name,
        search.positions,
        search.exhaustive,
        search.games,
        search.fault,
        shortest,
    )


def _fault_alone(rules: Rules, *, named: bool) -> Fault | None:
    try:
        check_briefly(rules)
        check_draw(rules)
        check_in_another_process(rules)
    except FaultError as error:
        fault = error.fault
        return Fault(fault.kind, f"in {rules.name}, {fault.problem}", fault.line) if named else fault
    return None


class _FaultSearch:
    def __init__(self, checks: Callable[[], Checks]) -> None:
        self._checks = checks
        self._walk: Walk | None = None
        self.fault: Fault | None = None
        self.positions = self.games = 0
        self.exhaustive = False
        self.clear_plies = 0
        """No line of this length or less has a fault."""

    def breadth_first(self, limit: int) -> None:
        is_full, estimated = memory_watch(_MEGABYTES), False
        try:
            walk = self._walk = Walk(self._checks())
            with progress("Walking the game") as advance:
                for self.positions, self.clear_plies in enumerate(walk.breadth_first(), 1):
                    advance(1)
                    if len(walk.known) > limit or (self.positions % 64 == 0 and is_full()):
                        return
                    if not estimated and len(walk.known) > _OPENING_POSITIONS:
                        estimated = True
                        if self._is_far_larger_than(limit):
                            return
            self.exhaustive = True
        except FaultError as error:
            self.fault, self.clear_plies = error.fault, len(error.fault.line) - 1
        finally:
            self.positions = len(self._walk.known) if self._walk else 0

    def _is_far_larger_than(self, limit: int) -> bool:
        rules = self._checks().rules
        return fewest_positions(rules.start(), rules.identity) > limit

    def random_games(self, games: int, rng: random.Random) -> None:
        """Play random games. Even after a full walk, they reach known positions by other lines and clocks."""
        assert self._walk is not None
        with progress("Playing random games", games) as advance:
            for self.games in range(1, games + 1):
                longest = self.fault and len(self.fault.line) - 1
                try:
                    self._walk.random_game(rng, prolong=self.games % 2 == 0, longest=longest)
                except FaultError as error:
                    self.fault = error.fault
                advance(1)
        self._shorten(self._walk)

    def _shorten(self, walk: Walk) -> None:
        """Leave moves out of the fault's line for as long as a fault remains."""
        tries = iter(range(_SHORTENING_TRIES))
        while (fault := self.fault) and len(fault.line) > self.clear_plies + 1:
            try:
                for line, _ in zip(_shorter_lines(fault.line), tries, strict=False):
                    walk.follow(line)
                return
            except FaultError as error:
                self.fault = error.fault


def _shorter_lines(line: Sequence[str]) -> Iterator[list[str]]:
    """Yield the line without one move of each side, then without any one move."""
    firsts, seconds = line[::2], line[1::2]
    for one, other in itertools.product(range(len(firsts)), range(len(seconds))):
        sides = [*firsts[:one], *firsts[one + 1 :]], [*seconds[:other], *seconds[other + 1 :]]
        yield [move for pair in itertools.zip_longest(*sides) for move in pair if move is not None]
    for at in range(len(line)):
        yield [*line[:at], *line[at + 1 :]]
