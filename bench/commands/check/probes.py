"""Ask an agent about probes, and play its whole games against a fixed opponent."""

import math
from collections.abc import Sequence

from ....agents.protocol import Status
from ....agents.seeding import digest
from ....engine.errors import PlymarkError, quoted
from ....engine.position import plies_left
from ...execution.pool import Pool
from ...measure.answers import Answer, ask
from ...measure.failure_limit import FailureLimit
from ...measure.game_loop import Fixture, seated
from ...measure.games import GameRow, SeatGame, play
from ...storage.journal import Journal
from .results import Miss

# A game with no cap of its own is a draw after this many plies. Stored results depend on it.
_LONGEST_GAME = 300
# A random miss, whatever its probability, is absent from the baseline and then recurs on every retry in under
# 0.75% of checks.
_RETRIED_POSITIONS = 5
_RETRIES = 48


def as_miss(answer: Answer, value: str, right: Sequence[str] = ()) -> Miss:
    return Miss(answer.position, value, answer.move, right, answer.status, answer.detail)


def ask_probes(
    pool: Pool, agent: int, texts: Sequence[str], allowed: float, journal: Journal[Answer] | None = None
) -> list[Answer]:
    """Ask for a move in each position, unless more than `allowed` of them fail."""
    # In a fixed shuffle, so that a stop comes soon, and a bot that remembers meets them as it did before.
    return ask(pool, agent, sorted(texts, key=digest), journal, _limit(allowed), "Probing")


def missed_every_time(pool: Pool, agent: int, misses: Sequence[Miss]) -> dict[str, bool]:
    """Return whether each of the first few misses recurs under the same seed. If not, it was random."""
    right = {miss.position: miss.right for miss in misses if miss.status == Status.OK}
    recurs = dict.fromkeys(list(right)[:_RETRIED_POSITIONS], True)
    for answer in (
        ask(pool, agent, list(recurs) * _RETRIES, None, _limit(0), "Asking again") if recurs else ()
    ):
        recurs[answer.position] &= answer.move not in right[answer.position]
    return recurs


def play_whole_games(
    pool: Pool, agent: int, games: int, allowed: float, journal: Journal[GameRow] | None = None
) -> list[SeatGame]:
    """Play `games` in each seat against the pool's last agent, unless more than `allowed` are forfeited."""
    start, opponent = pool.game.start_clock(pool.game.start()), len(pool.specs) - 1
    plies = max(_LONGEST_GAME, plies_left(start) or 0)
    fixtures = [
        Fixture(
            seated(agent, at % 2, opponent),
            str(start),
            digest("check", pool.settings.seed, at),
            plies,
            number=at + 1,
        )
        for at in range(2 * games)
    ]

    def refuse_if_opponent_failed(row: GameRow) -> bool:
        if failure := SeatGame(row, row.game % 2).failure:
            raise PlymarkError(
                f"The opponent {quoted(pool.specs[opponent].text)} failed in {quoted(failure.position)} "
                f"({failure.status}). Raise --timeout, or record the baseline with another --opponent."
            )
        return False

    rows = play(pool, fixtures, journal, _limit(allowed), agent, refuse_if_opponent_failed)
    return [SeatGame(row, at % 2) for at, row in enumerate(rows)]


def _limit(allowed: float) -> FailureLimit:
    """Return the limit on failures. Past `allowed` the check has failed, so only quick ones go on."""
    return FailureLimit(math.inf, math.inf, allowed=allowed)
