"""Proving positions in the workers: those that were listed, or fresh ones from games between agents."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ...agents.registry import resolve_agents
from ...agents.seeding import digest
from ...engine.errors import PlymarkError
from ...engine.feedback import log
from ...engine.game import Game
from ...engine.position import Position, identity
from ...oracle.protocol import Solution
from ..execution.pool import open_pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from ..inputs.positions import distinct_live, in_words, read_positions
from ..measure.game_loop import Fixture, play_game
from ..measure.truth import find_truth
from ..settings import Settings
from .suite import Keeps

# Sampling stops at either of these limits.
_MAX_GAMES_WITH_NOTHING_NEW = 2000
_MAX_UNPROVED_IN_A_ROW = 100


def solve_all(game: Game, settings: Settings, positions: Sequence[Position]) -> list[Solution]:
    with open_pool(game, settings) as pool:
        return find_truth(pool, [str(position) for position in positions])


def solve_file(game: Game, settings: Settings, path: Path) -> list[Solution]:
    """Solve each distinct, unfinished position in a file. A notice counts the others."""
    live, left_out = distinct_live(read_positions(path, game))
    if not live:
        raise PlymarkError(f"Every position in {path} is a finished game.")
    if counts := in_words(left_out):
        log.info(f"Positions left out: {counts}.")
    return solve_all(game, settings, live)


def fresh_solutions(
    game: Game,
    settings: Settings,
    count: int,
    players: Sequence[str],
    admits: Callable[[Solution], bool],
    keeps: Keeps | None,
) -> tuple[list[Solution], list[Solution]]:
    """Return up to `count` distinct, proved positions, one from each game, and those skipped as unproved."""
    solutions: list[Solution] = []
    unproved: list[Solution] = []
    seen = set()
    games_with_nothing_new = unproved_run = 0

    def is_enough_with(solution: Solution | None) -> bool:
        nonlocal games_with_nothing_new, unproved_run
        games_with_nothing_new += 1
        if solution and (key := identity(game.read(solution.position))) not in seen:
            seen.add(key)
            unproved_run = 0 if solution.proved else unproved_run + 1
            if not solution.proved:
                unproved.append(solution)
            elif admits(solution):
                games_with_nothing_new = 0
                if not keeps or keeps(game.read(solution.position)):
                    solutions.append(solution)
        return (
            len(solutions) == count
            or games_with_nothing_new >= _MAX_GAMES_WITH_NOTHING_NEW
            or unproved_run >= _MAX_UNPROVED_IN_A_ROW
        )

    games = Series(_candidates, range(sys.maxsize), stop=is_enough_with, expected=count)
    with open_pool(game, settings, resolve_agents(players, game)) as pool:
        run_series(pool, f"Playing and proving, for {count:,} positions", games)
    return solutions, unproved


def _candidates(state: WorkerState, numbers: range) -> list[Solution | None]:
    positions = (_position_from_game(state, digest("playout", state.settings.seed, each)) for each in numbers)
    return [None if position is None else state.oracle.solve(position) for position in positions]


def _position_from_game(state: WorkerState, seed: int) -> Position | None:
    """Play a game and pick one of its live positions. Return None if it ended too early."""
    start = state.game.start()
    first, second = [digest(seed, "seat", seat ^ start.player) % len(state.specs) for seat in (0, 1)]
    played = play_game(
        state, Fixture((first, second), str(start), seed), lambda plies, _: digest(seed, plies + 1)
    )
    late = played.positions[state.game.study.min_plies : None if played.failure else -1]
    return late[digest(seed, "pick") % len(late)] if late else None
