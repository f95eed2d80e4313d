"""Suites for a game too large to solve: whole games, walked back from the end as far as proofs reach.

The walks are journalled in the cache folder, so a build that is broken off goes on, and a finished one
serves every later sample of that seed and budget.
"""

import contextlib
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec import Struct

from ...agents.registry import resolve_agents
from ...agents.seeding import digest
from ...engine.errors import PlymarkError
from ...engine.feedback import progress
from ...engine.game import Game
from ...engine.position import identity
from ...oracle.protocol import Solution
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
_MAX_GAMES_WITH_NOTHING_NEW = 200
# Every walk ends by spending a whole budget in vain, so most games get only a part of it.
_BUDGET_DIVISORS = (1, 32, 8, 32, 32, 8, 32, 32)


class _Walk(Struct):
    game: int
    plies: int
    solutions: str
    """The fully proved solutions as JSON, with the last position first."""
    rules_read: dict[str, str]


def endgame_solutions(
    game: Game, settings: Settings, count: int, admits: Callable[[Solution], bool]
) -> tuple[list[Solution], Stretch]:
    """Return up to `count` distinct positions, a few from each game, at varied distances from its end."""
    found: dict[object, tuple[int, Solution]] = {}
    lengths: list[int] = []
    barren = 0

    def is_enough_with(walk: _Walk) -> bool:
        nonlocal barren
        before = len(found)
        proved = enumerate(msgspec.json.decode(walk.solutions, type=list[Solution]), 1)
        keyed = {identity(game.read(each.position)): (back, each) for back, each in proved if admits(each)}
        new = [key for key in keyed if key not in found]
        found.update(
            (key, keyed[key]) for key in _spread(new, digest(settings.seed, walk.game))[: count - before]
        )
        lengths.append(walk.plies)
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
    length = round(statistics.median(lengths))
    reach = max((back for back, _ in found.values()), default=0)
    return [solution for _, solution in found.values()], Stretch(min(reach, length), length)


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
