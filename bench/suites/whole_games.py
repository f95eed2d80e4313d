"""All that can be proved of whole games, to train on. Neighbours are alike, so no rate rests on them."""

import collections
import functools
import sys
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...agents.registry import resolve_agents
from ...agents.seeding import digest
from ...engine.errors import PlymarkError
from ...engine.feedback import progress
from ...engine.game import Game
from ...oracle.protocol import Solution, Value
from ...oracle.suite_file import in_turn
from ..execution.pool import open_pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from ..measure.game_loop import Fixture, play_game
from ..measure.truth import solve_backwards
from ..settings import Settings
from .suite import Keeps

BUDGET = 20_000
"""The default. Every game spends it in vain once or twice, so a larger one buys few positions."""
_MAX_GAMES_WITH_NOTHING_NEW = 200
_PLIES_A_GAME = 15


class _Walk(NamedTuple):
    solutions: list[Solution]
    unproved: int


def whole_games(
    game: Game, settings: Settings, count: int, keeps: Keeps | None, balanced: bool = False
) -> tuple[list[Solution], int]:
    """Return up to `count` positions, distinct under symmetry, and how many others had no proof.

    If `balanced`, each side to move has as many of every value in each stage.
    """
    if not game.user_oracle:
        settings = replace(settings, budget=settings.budget or BUDGET)
    cells: dict[Hashable, dict[Value, list[Solution]]] = collections.defaultdict(dict)
    seen, values = set(), set()
    size = barren = unproved = 0

    def depth(cell: dict[Value, list[Solution]]) -> int:
        return min(len(cell.get(value, ())) for value in values)

    def is_enough_with(walk: _Walk) -> bool:
        nonlocal size, barren, unproved
        for solution in walk.solutions:
            position = game.read(solution.position)
            if (key := game.canonical(position)) in seen:
                continue
            seen.add(key)
            if keeps and not keeps(position):
                barren = 0  # An earlier set of this seed is left out, perhaps, and new games lie beyond it.
            else:
                cell = (game.stage(position), position.player) if balanced else None
                value = solution.value if balanced else Value.UNKNOWN
                values.add(value)
                cells[cell].setdefault(value, []).append(solution)
        before, size = size, len(values) * sum(map(depth, cells.values()))
        advance(min(size, count) - min(before, count))
        barren, unproved = 0 if size > before else barren + 1, unproved + walk.unproved
        # A few games may not have shown every value yet.
        is_sure = not balanced or len(values) == 3 or len(seen) >= _MAX_GAMES_WITH_NOTHING_NEW * _PLIES_A_GAME
        return (size >= count and is_sure) or barren == _MAX_GAMES_WITH_NOTHING_NEW

    walks = Series(_walks, range(sys.maxsize), stop=is_enough_with, expected=-(-count // _PLIES_A_GAME))
    with (
        open_pool(game, settings, resolve_agents(game.study.players, game)) as pool,
        progress("Proving positions", count) as advance,
    ):
        run_series(pool, "Playing games", walks)
    mixed = functools.partial(sorted, key=lambda each: digest(settings.seed, each.position))
    alike = (
        zip(*(mixed(cell.get(value, ())) for value in sorted(values)), strict=False)
        for cell in cells.values()
    )
    return [each for group in in_turn(alike) for each in group][:count], unproved


def _walks(state: WorkerState, numbers: range) -> Iterator[_Walk]:
    for number in numbers:
        seed = digest("whole game", state.settings.seed, number)
        first, second = [digest(seed, seat) % len(state.specs) for seat in (0, 1)]
        played = play_game(state, Fixture((first, second), str(state.game.start()), seed))
        if played.failure:
            raise PlymarkError(f"A game to draw positions from was broken off: {played.failure.detail}")
        live = played.positions[:-1]
        proved = solve_backwards(state.oracle, live)
        # An opening book may prove the first plies, though the search gave out later.
        untried = live[: -len(proved) - 1]
        proved += solve_backwards(state.oracle, untried[: state.game.study.min_plies])
        yield _Walk(proved, len(live) - len(proved))
