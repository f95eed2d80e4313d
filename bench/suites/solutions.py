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

# Drawing stops after this many games running gave nothing new, or this many positions running no proof.
_BARREN_GAMES, _UNPROVED_RUN = 2000, 100


def solve_all(game: Game, settings: Settings, positions: Sequence[Position]) -> list[Solution]:
    with open_pool(game, settings) as pool:
        return find_truth(pool, [str(position) for position in positions])


def solve_file(game: Game, settings: Settings, path: Path) -> list[Solution]:
    """The solution of each distinct, unfinished position in a file. The others are counted in a notice."""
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
    """Up to `count` distinct, proved positions, one a game; and those passed over as unproved."""
    solutions: list[Solution] = []
    unproved: list[Solution] = []
    seen = set()
    barren = unproved_run = 0

    def is_enough_with(solution: Solution | None) -> bool:
        nonlocal barren, unproved_run
        barren += 1
        if solution and (key := identity(game.read(solution.position))) not in seen:
            seen.add(key)
            unproved_run = 0 if solution.proved else unproved_run + 1
            if not solution.proved:
                unproved.append(solution)
            elif admits(solution):
                barren = 0
                if not keeps or keeps(game.read(solution.position)):
                    solutions.append(solution)
        return len(solutions) == count or barren >= _BARREN_GAMES or unproved_run >= _UNPROVED_RUN

    games = Series(_candidates, range(sys.maxsize), stop=is_enough_with, expected=count)
    with open_pool(game, settings, resolve_agents(players, game)) as pool:
        run_series(pool, f"Playing and proving, for {count:,} positions", games)
    return solutions, unproved


def _candidates(state: WorkerState, numbers: range) -> list[Solution | None]:
    positions = (_position_from_game(state, digest("playout", state.settings.seed, each)) for each in numbers)
    return [None if position is None else state.oracle.solve(position) for position in positions]


def _position_from_game(state: WorkerState, seed: int) -> Position | None:
    """A live position, picked uniformly from one game; None if the game ended too early."""
    start = state.game.start()
    first, second = [digest(seed, "seat", seat ^ start.player) % len(state.specs) for seat in (0, 1)]
    played = play_game(
        state, Fixture((first, second), str(start), seed), lambda plies, _: digest(seed, plies + 1)
    )
    late = played.positions[state.game.study.min_plies : None if played.failure else -1]
    return late[digest(seed, "pick") % len(late)] if late else None
