"""Split a tuning's positions into some to search on, and others to measure the result on."""

from dataclasses import dataclass, replace

from ....agents.seeding import digest
from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.position import identity
from ....oracle.registry import has_solver
from ....oracle.retrograde import table_oracle
from ...measure.random_openings import random_line
from ...measure.truth import solve_for_blunders
from ...settings import Settings
from ...suites.request import OWN, SuiteRequest
from ...suites.samples import build_suite, suite_of
from ...suites.suite import Suite, allows_blunder

SEARCH_POSITIONS = 3000
TACTICS_POSITIONS = 300
_LONGEST_LINE_PLIES = 200
_FEWEST_TACTICAL_POSITIONS = 30


@dataclass(frozen=True)
class SuiteSplit:
    search: Suite
    held_out: Suite
    """It is `search` itself if that holds every position."""
    whole: bool
    """Whether they stand for all the positions of a move table, over which a rate can be exact."""
    solved: bool = True
    """False where nothing was proved: then only wins in one and losses in two are known."""
    own: int = 0
    """If not 0, both suites are empty, and each agent is graded on so many positions of its own games."""


def split_suite(game: Game, settings: Settings, metric: str, request: SuiteRequest) -> SuiteSplit:
    count, seed = request.positions if isinstance(request.positions, int) else None, settings.seed
    if request.sample == OWN:
        empty = suite_of(game, [], OWN)
        return SuiteSplit(empty, empty, whole=False, own=count or game.study.positions)
    if metric in ("score", "rating") and not has_solver(game):
        # Whole games need no proofs, and a cost is better measured over all of a game than at its end.
        suite = tactics_suite(game, 2 * (count or TACTICS_POSITIONS), seed)
        return SuiteSplit(*_halves(suite, seed), whole=False, solved=False)
    positions = 2 * count if count else request.positions or _usual_request(game, request.sample)
    search, held_out = _halves(build_suite(game, settings, replace(request, positions=positions)), seed)
    if metric == "decisive" and not (search.decisive.any() and held_out.decisive.any()):
        raise PlymarkError("Too few of the positions are decisive. Give more --positions.")
    return SuiteSplit(search, held_out, whole=game.has_table() and request.sample == "uniform")


def _usual_request(game: Game, kind: str | None) -> int | str:
    if kind == "standard":
        return "all"
    if not game.has_table() or kind == "play":
        return game.study.positions
    is_small = len(table_oracle(game).table.reachable_live) <= 2 * SEARCH_POSITIONS
    return "all" if is_small else 2 * SEARCH_POSITIONS


def _halves(suite: Suite, seed: int) -> tuple[Suite, Suite]:
    # A file may be sorted, and a deep sample comes in rounds.
    order = sorted(range(len(suite)), key=lambda at: digest("halves", seed, at))
    if suite.census:
        whole = suite.part(order)
        return whole, whole
    if len(suite) < 2:
        raise PlymarkError("Tuning needs at least two positions: one to search on, and one to measure on.")
    return suite.part(order[::2]), suite.part(order[1::2])


def lacks_tactics(suite: Suite, has_ceiling: bool) -> bool:
    """Return whether the suite has too few easy positions to measure blunders on."""
    matters = suite.sample in ("standard", "file") or (has_ceiling and not suite.census)
    return matters and sum(map(allows_blunder, suite.solutions)) < _FEWEST_TACTICAL_POSITIONS


def tactics_suite(game: Game, count: int, seed: int) -> Suite:
    """Return a position from each of some random games. Only its blunders are known."""
    found = {}
    for number in range(count):
        line = random_line(game, digest("unsolved", seed, number), _LONGEST_LINE_PLIES)
        if live := [position for position in line if position.moves()]:
            position = live[digest("pick", seed, number) % len(live)]
            found[identity(position)] = position
    return suite_of(game, [solve_for_blunders(position) for position in found.values()], "play")
