"""A suite of the positions that one agent meets in its own games from the start, with its moves there."""

import functools
import itertools
import math
import platform
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
from msgspec import Struct

from ...agents.protocol import Agent, Status
from ...agents.registry import resolve_agents
from ...agents.seeding import digest, move_seed
from ...agents.start import start_agent
from ...engine.errors import PlymarkError
from ...engine.feedback import log
from ...engine.game import Game
from ...engine.position import identity
from ...oracle.protocol import Solution
from ...oracle.registry import has_solver, load_oracle
from ..execution.pool import Pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from ..measure.answers import Answer, answer_of
from ..measure.failure_limit import USUAL_LIMIT, FailureCount, FailureLimit
from ..measure.game_loop import Fixture, Opponent, PlayedGame, play_game, ply_limit, seated
from ..measure.truth import solve_backwards
from ..storage.journal import Journal
from .request import OWN
from .samples import suite_of
from .suite import Stretch, Suite

OPPONENTS = ("random", "negamax:depth=2,nodes=2000,noise=0.3", "negamax:depth=4,nodes=2000,noise=0.15")

_MAX_GAMES_WITH_NOTHING_NEW = 50
# In a game too large to solve, the proofs of each game end by spending a whole budget in vain.
_BUDGET_DIVISOR = 16
_POSITIONS_A_GAME = 5
_MOST_CALLS_A_GAME = 75


class OwnGame(Struct):
    game: int
    plies: int
    status: Status
    """The status of the agent's last move."""
    answers: str
    """All the agent's answers, in order, as JSON."""
    solutions: str
    """Those of their positions that were proved, the last first, as JSON."""


def _play(state: WorkerState, agent: int, seed: int, number: int, most_calls: float = math.inf) -> PlayedGame:
    """Play an agent's game of this number. The seats alternate, and the opponents take turns."""
    seed, game = digest("own game", seed, number), state.game
    script = functools.partial(_opponent, OPPONENTS[number // 2 % len(OPPONENTS)], seed)
    seats = seated(agent, number % 2, script)
    return play_game(state, Fixture(seats, str(game.start()), seed, ply_limit(game), most_calls))


def _row(number: int, played: PlayedGame, solutions: Sequence[Solution] = ()) -> OwnGame:
    answers = [answer_of(str(turn.position), turn.reply, platform.node()) for turn in played.turns]
    stored = (msgspec.json.encode(each).decode() for each in (answers, solutions))
    return OwnGame(number, len(played.moves), played.failure.status if played.failure else Status.OK, *stored)


def _opponent(text: str, seed: int, state: WorkerState) -> Opponent:
    agent = _started(text, state.game)
    return lambda plies, position: agent.choose(position, move_seed(seed, plies, position)).move


@functools.lru_cache(maxsize=len(OPPONENTS))
def _started(text: str, game: Game) -> Agent:
    return start_agent(resolve_agents(text, game)[0], game)


def own_games(
    pool: Pool, agent: int, count: int, journal: Journal[OwnGame] | None = None, seed: int | None = None
) -> tuple[Suite, list[Answer]]:
    """Play until the agent has moved in `count` proved positions. Each counts only the first time."""
    game, label = pool.game, pool.specs[agent].label
    found: dict[object, tuple[Solution, Answer, int]] = {}
    ungraded_failures: list[Answer] = []
    failures = FailureCount(USUAL_LIMIT)
    moves = proved = barren = reach = 0

    def is_enough_with(row: OwnGame) -> bool:
        nonlocal moves, proved, barren, reach
        answers = msgspec.json.decode(row.answers, type=list[Answer])
        solutions = msgspec.json.decode(row.solutions, type=list[Solution])
        barren += 1
        for solution, answer in zip(solutions, reversed(answers), strict=False):
            if (key := identity(game.read(solution.position))) not in found:
                found[key], barren = (solution, answer, row.game), 0
        ungraded_failures.extend(each for each in answers if not (solutions or each.is_ok))
        moves, proved, reach = moves + len(answers), proved + len(solutions), max(reach, len(solutions))
        pool.calls[agent] += len(answers)
        gives_up = failures.gives_up_after(row.status)
        return len(found) >= count or barren >= _MAX_GAMES_WITH_NOTHING_NEW or gives_up

    series = Series(
        functools.partial(_play_and_prove, agent, pool.settings.seed if seed is None else seed),
        range(sys.maxsize),
        is_row=lambda at, row: row.game == at,
        stop=is_enough_with,
        expected=-(-count // _POSITIONS_A_GAME),
        agents=[agent],
    )
    rows = run_series(pool, f"Playing the games of {label}", series, journal)
    failed = "".join(f" It first failed at {each.position}: {each.detail}" for each in ungraded_failures[:1])
    if not found:
        raise PlymarkError(f"No move in {len(rows)} games of {label} could be graded.{failed}")
    if failed:
        log.warning(f"{label} forfeited {len(ungraded_failures):,} games too early to be graded.{failed}")
    solutions, answers, numbers = zip(*itertools.islice(found.values(), count), strict=True)
    length = round(statistics.median(row.plies for row in rows))
    suite = replace(
        suite_of(game, solutions, OWN, forfeited=len(ungraded_failures)),
        covers=proved / moves,
        stretch=None if has_solver(game) else Stretch(min(2 * reach, length), length, proved / moves),
        source_games={each.position: number for each, number in zip(solutions, numbers, strict=True)},
    )
    return suite, list(answers)


def _play_and_prove(agent: int, seed: int, state: WorkerState, numbers: Sequence[int]) -> Iterator[OwnGame]:
    game, oracle = state.game, state.oracle
    if not (has_solver(game) or state.settings.budget):
        oracle = load_oracle(game, max((oracle.budget or 0) // _BUDGET_DIVISOR, 1))
    for number in numbers:
        played = _play(state, agent, seed, number)
        early = {id(position) for position in played.positions[: game.study.min_plies]}
        late = [turn.position for turn in played.turns if id(turn.position) not in early]
        yield _row(number, played, solve_backwards(oracle, late))


def own_answers(
    pool: Pool, agent: int, calls: int, limit: FailureLimit, journal: Journal[OwnGame] | None = None
) -> list[list[Answer]]:
    """Return the answers of each of the agent's own games, with no proofs, in at most `calls` calls."""
    games: list[list[Answer]] = []
    failures, most = FailureCount(limit), min(calls, _MOST_CALLS_A_GAME)

    def is_last(row: OwnGame) -> bool:
        games.append(msgspec.json.decode(row.answers, type=list[Answer]))
        return failures.gives_up_after(row.status) or sum(map(len, games)) + most > calls

    work = functools.partial(_play_only, agent, most)
    series = Series(work, range(calls), stop=is_last, expected=calls // _POSITIONS_A_GAME, agents=[agent])
    run_series(pool, f"Playing the games of {pool.specs[agent].label}", series, journal)
    pool.calls[agent] += sum(map(len, games))
    return games


def _play_only(agent: int, most_calls: int, state: WorkerState, numbers: Sequence[int]) -> Iterator[OwnGame]:
    return (_row(each, _play(state, agent, state.settings.seed, each, most_calls)) for each in numbers)
