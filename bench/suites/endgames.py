"""Suites for a game too large to solve: whole games, walked back from the end as far as proofs reach.

The walks are journalled in the cache folder, so a build that is broken off goes on, and a finished one
serves every later sample of that seed and budget.
"""

import contextlib
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ...agents.registry import resolve_agents
from ...agents.seeding import digest
from ...engine.errors import PlymarkError
from ...engine.feedback import progress
from ...engine.game import Game
from ...engine.position import identity
from ...oracle.protocol import Solution, Value
from ...oracle.registry import load_oracle
from ..execution.pool import open_pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from ..measure.game_loop import Fixture, play_game
from ..measure.truth import solve_backwards
from ..settings import Settings
from ..storage.cached_journal import cached_journal
from ..storage.journal import Journal
from .suite import Stretch

_MOST_A_GAME = 5
_MOST_WINS_IN_ONE = 1 / 5
_MAX_GAMES_WITH_NOTHING_NEW = 200
# Every walk ends by spending a whole budget in vain, so most games get only a part of it.
_BUDGET_DIVISORS = (1, 32, 8, 32, 32, 8, 32, 32)


class _Walk(Struct):
    game: int
    plies: int
    solutions: str
    """The fully proved solutions as JSON, with the last position first."""
    rules_read: dict[str, str]


class _Found(NamedTuple):
    solution: Solution
    game: int
    plies_back: int


def endgame_solutions(
    game: Game, settings: Settings, count: int, admits: Callable[[Solution], bool]
) -> tuple[list[Solution], dict[str, int], Stretch]:
    """Return up to `count` distinct positions, the number of the game that each is from, and their stretch.

    A few come from each game, at varied distances from its end. At most a fifth are wins in one, unless the
    other positions run out.
    """
    found: dict[object, _Found] = {}
    spare_wins: dict[object, _Found] = {}
    lengths: list[int] = []
    barren = proved_plies = wins_in_one = 0

    def is_enough_with(walk: _Walk) -> bool:
        nonlocal barren, proved_plies, wins_in_one
        before, proved = len(found), msgspec.json.decode(walk.solutions, type=list[Solution])
        keyed = {
            identity(game.read(each.position)): _Found(each, walk.game, back)
            for back, each in enumerate(proved, 1)
            if admits(each)
        }
        new = [key for key in keyed if key not in found]
        wins = [
            key for key in new if (keyed[key].solution.value, keyed[key].solution.plies) == (Value.WIN, 1)
        ]
        spare_wins.update((key, keyed[key]) for key in wins[:1])
        others = [key for key in new if key not in wins]
        for key in _spread(others + wins[:1], digest(settings.seed, walk.game)):
            if len(found) < count and (
                key in others or wins_in_one + 1 <= _MOST_WINS_IN_ONE * (len(found) + 1)
            ):
                found[key] = keyed[key]
                wins_in_one += key in wins
        lengths.append(walk.plies)
        proved_plies += len(proved)
        advance(len(found) - before)
        barren = 0 if len(found) > before else barren + 1
        return len(found) == count or barren == _MAX_GAMES_WITH_NOTHING_NEW

    walks = Series(
        _walk_games,
        range(sys.maxsize),
        is_row=lambda at, walk: (
            walk.game == at and (not game.rules or game.rules.adopt_dependencies(walk.rules_read))
        ),
        stop=is_enough_with,
        expected=-(-count // _MOST_A_GAME),
    )
    with (
        _journal(game, settings) as journal,
        open_pool(game, settings, resolve_agents(game.study.players, game)) as pool,
        progress("Proving endgames", count) as advance,
    ):
        run_series(pool, "Playing games", walks, journal)
    picked = [*found.values(), *(each for key, each in spare_wins.items() if key not in found)][:count]
    length = round(statistics.median(lengths))
    reach = min(max((each.plies_back for each in picked), default=0), length)
    stretch = Stretch(reach, length, round(proved_plies / max(sum(lengths), 1), 3))
    return [each.solution for each in picked], {each.solution.position: each.game for each in picked}, stretch


def _spread(keys: Sequence[object], seed: int) -> list[object]:
    """Pick a few keys, evenly spaced from a random start, or all of them if there are few."""
    picks = min(len(keys), _MOST_A_GAME)
    start = seed % (len(keys) or 1)
    return [keys[(start + at * len(keys)) // picks] for at in range(picks)]


@contextlib.contextmanager
def _journal(game: Game, settings: Settings) -> Iterator[Journal[_Walk] | None]:
    """Open the cache of endgames. A user's oracle gets none, since its values may change unseen."""
    if game.user_oracle:
        yield None
        return
    with cached_journal(game, "endgames", _Walk, settings.seed, settings.budget) as journal:
        yield journal


def _walk_games(state: WorkerState, numbers: range) -> Iterator[_Walk]:
    for number in numbers:
        seed = digest("endgame", state.settings.seed, number)
        agent = seed % len(state.specs)
        budget = (state.oracle.budget or 0) // _BUDGET_DIVISORS[number % len(_BUDGET_DIVISORS)]
        oracle = load_oracle(state.game, max(budget, 1))
        played = play_game(state, Fixture((agent, agent), str(state.game.start()), seed))
        if played.failure:
            # It has no end to walk back from, and would pass for a short game.
            raise PlymarkError(f"A game to draw endgames from was broken off: {played.failure.detail}")
        proved = solve_backwards(oracle, played.positions[:-1])
        read = state.game.rules.dependencies.digests() if state.game.rules else {}
        yield _Walk(number, len(played.moves), msgspec.json.encode(proved).decode(), read)
