"""Play the meetings of a match: for each opening, one game in each seating."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ....agents.seeding import digest
from ....engine.errors import PlymarkError
from ...execution.pool import Pool
from ...execution.scheduler import Series, schedule
from ...storage.journal import Journal
from ..failure_limit import ONLY_TIMEOUTS
from ..game_loop import Fixture
from ..games import GameRow, game_series

MAX_GAMES = 1_000_000
# What a meeting that can stop early is expected to take: enough to start the workers if games are slow.
_EXPECTED_GAMES = 200

Seating = tuple[int, int]
Meeting = tuple[int, int]
"""Two agents that play each other in both seatings, or one that plays itself in one."""
PairRule = Callable[[GameRow, GameRow], bool]
"""Takes each pair of games in turn, and returns True to make it the last."""


@dataclass(frozen=True)
class MatchRules:
    """What holds for every game of a match."""

    max_plies: int
    reviewed: bool = False


def seatings_of(meeting: Meeting) -> list[Seating]:
    return list(dict.fromkeys([meeting, (meeting[1], meeting[0])]))


def check_games(games: int) -> None:
    if not 1 <= games <= MAX_GAMES:
        raise PlymarkError(f"--games must be from 1 to {MAX_GAMES:,}, not {games}.")


def play_games(
    pool: Pool,
    meetings: Sequence[Meeting],
    openings: Sequence[str],
    rules: MatchRules,
    journal: Journal[GameRow] | None,
    stops: Sequence[PairRule] = (),
) -> list[list[list[GameRow]]]:
    """Return the games of each seating of each meeting.

    A meeting ends early by its rule in `stops`, or if game after game in one seating is lost on time.
    """
    series = [_series(pool, openings, rules, *each) for each in itertools.zip_longest(meetings, stops)]
    played = list(schedule(pool, "Playing games", series, journal))
    return [
        [rows] if first == second else [rows[::2], rows[1::2]]
        for (first, second), rows in zip(meetings, played, strict=True)
    ]


def _series(
    pool: Pool, openings: Sequence[str], rules: MatchRules, meeting: Meeting, rule: PairRule | None
) -> Series[GameRow]:
    seatings, pair = seatings_of(meeting), list[GameRow]()

    def fixture(at: int, seats: Seating) -> Fixture:
        # The two games of a pair get different seeds, which no other agent in the match changes.
        seed = digest(pool.settings.seed, at, seats[0] > seats[1]) % 2**32
        return Fixture(
            seats, openings[at], seed, rules.max_plies, number=at + 1, may_be_last=seats == seatings[-1]
        )

    def stop(row: GameRow) -> bool:
        pair.append(row)
        return len(pair) == 2 and rule is not None and rule(pair.pop(0), pair.pop())

    fixtures = [fixture(at, seats) for at in range(len(openings)) for seats in seatings]
    series = game_series(pool, fixtures, ONLY_TIMEOUTS, stop=rule and stop, reviewed=rules.reviewed)
    return replace(series, expected=rule and _EXPECTED_GAMES)
