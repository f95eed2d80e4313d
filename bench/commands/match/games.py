"""Playing a match's games in the workers: the rows of `games.csv`."""

import collections
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct

from ....agents.protocol import Status
from ....agents.seeding import digest, move_seed
from ....engine.errors import PlymarkError
from ....engine.notation import write_line
from ....oracle.registry import load_oracle
from ...execution.playing import Fixture, PlayedGame, Streak, games_together, play_each
from ...execution.pool import Pool
from ...execution.scheduler import Series, schedule
from ...execution.worker import WorkerState
from ...measure.last_mistake import SEATS, Review, review
from ...storage.journal import Journal

MAX_GAMES = 1_000_000
DRAW, PLAYED, CUT_OFF = "draw", "played", "cut_off"
_LONGEST_DETAIL = 8000
# Many reviews end at a proof that fails, so by default they get this part of the usual budget.
_REVIEW_SHARE = 10
# Of a meeting that is meant to stop early: enough to start the workers where games are slow.
_EXPECTED_GAMES = 200

Seating = tuple[int, int]
Meeting = tuple[int, int]
"""Two agents that play each other in both seatings, or one that plays itself in one."""


class GameRow(Struct, gc=False):
    first: str
    second: str
    game: int
    opening: str
    result: Literal["first", "second", "draw"]
    ending: Literal["played", "cut_off", "illegal", "timeout", "crash"]
    plies: int
    moves: str
    review: Literal["thrown", "flawless", "unknown"]
    thrown_by: str
    thrown_ply: int | None
    thrown_position: str
    thrown_move: str
    thrown_from: str
    thrown_to: str
    detail: str
    first_unproved: int = 0
    second_unproved: int = 0
    seed: int | None = None

    @property
    def status(self) -> Status:
        """That of the move that ended it."""
        return Status.OK if self.ending in (PLAYED, CUT_OFF) else Status(self.ending)

    @property
    def score(self) -> float:
        """The first seat's."""
        return 0.5 if self.result == DRAW else float(self.result == SEATS[0])

    @property
    def forfeiter(self) -> str | None:
        """The agent whose failed move ended it."""
        return None if self.status == Status.OK else self.second if self.score else self.first


PairRule = Callable[[GameRow, GameRow], bool]
"""Sees each pair of games in turn. True makes it the last."""


def seatings_of(meeting: Meeting) -> list[Seating]:
    return list(dict.fromkeys([meeting, (meeting[1], meeting[0])]))


@dataclass(frozen=True)
class MatchRules:
    """What holds for every game of a match."""

    max_plies: int
    reviewed: bool = False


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
    """For each meeting, the games of each of its seatings: one from each opening, played as a pair.

    A meeting ends early at its rule in `stops`, or if game after game in one seating is lost on time.
    """

    def series(meeting: Meeting, stop: PairRule | None) -> Series[GameRow]:
        seatings = seatings_of(meeting)
        games = [(seating, *game) for game in enumerate(openings) for seating in seatings]

        def is_row(at: int, row: GameRow) -> bool:
            (first, second), number, opening = games[at]
            labels = pool.specs[first].label, pool.specs[second].label
            return (row.first, row.second, row.game, row.opening) == (*labels, number + 1, opening)

        return Series(
            functools.partial(_play, rules, meeting),
            games,
            is_row=is_row,
            stop=_Ending(pool.specs[meeting[1]].label, stop).is_after,
            expected=stop and _EXPECTED_GAMES,
            agents=meeting,
            together=games_together(pool.here, meeting),
        )

    every = [series(*each) for each in itertools.zip_longest(meetings, stops)]
    played = list(schedule(pool, "Playing games", every, journal))
    return [
        [rows] if first == second else [rows[::2], rows[1::2]]
        for (first, second), rows in zip(meetings, played, strict=True)
    ]


class _Ending:
    """Where a meeting stops, which is never inside a pair. `closer` is first in a pair's last game."""

    def __init__(self, closer: str, stop: PairRule | None = None) -> None:
        self._closer, self._stop = closer, stop
        self._streaks: dict[str, Streak] = collections.defaultdict(lambda: Streak(most_failures=math.inf))
        self._home: GameRow | None = None
        self._is_hopeless = False

    def is_after(self, row: GameRow) -> bool:
        self._is_hopeless |= self._streaks[row.first].is_hopeless_after(row.status)
        if row.first != self._closer:
            self._home = row
            return False
        return bool(self._stop and self._home and self._stop(self._home, row)) or self._is_hopeless


def _play(
    rules: MatchRules, meeting: Meeting, state: WorkerState, games: Sequence[tuple[Seating, int, str]]
) -> Iterator[GameRow]:
    ending = _Ending(state.specs[meeting[1]].label)
    # The two seatings of a pair get different luck; no other agent in the match changes it.
    seeds = [
        digest(state.settings.seed, number, first > second) % 2**32 for (first, second), number, _ in games
    ]
    fixtures = [
        Fixture(seating, state.game.start_clock(state.game.read(opening)), functools.partial(move_seed, seed))
        for (seating, _, opening), seed in zip(games, seeds, strict=True)
    ]
    for asked, seed, played in zip(games, seeds, play_each(state, fixtures, rules.max_plies), strict=True):
        yield (row := _row(rules, state, asked, seed, played))
        if ending.is_after(row):
            return


def _row(
    rules: MatchRules, state: WorkerState, asked: tuple[Seating, int, str], seed: int, played: PlayedGame
) -> GameRow:
    game, opener = state.game, state.game.start().player
    (seating, number, opening), (line, moves, failure, unproved) = asked, played
    last, verdict, detail = line[-1], Review(), ""
    ending: Any
    if failure:
        result, ending = SEATS[last.player == opener], failure.status.value
        detail = f"At {last}: {failure.detail}"[:_LONGEST_DETAIL]
    elif (outcome := last.outcome()) is None:
        result, ending = DRAW, CUT_OFF
    else:
        result, ending = SEATS[(outcome == 1) != (last.player == opener)] if outcome else DRAW, PLAYED
        if rules.reviewed:
            budget = state.settings.budget or (state.oracle.budget or 0) // _REVIEW_SHARE or None
            verdict = review(load_oracle(game, budget), line, moves, opener)
    return GameRow(
        first=state.specs[seating[0]].label,
        second=state.specs[seating[1]].label,
        game=number + 1,
        opening=opening,
        result=result,
        ending=ending,
        plies=len(moves),
        moves=write_line(moves),
        **verdict._asdict(),
        detail=detail,
        first_unproved=unproved[0],
        second_unproved=unproved[1],
        seed=seed,
    )
