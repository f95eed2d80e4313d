"""Play whole games in the workers, and store a row for each."""

import collections
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from ...agents.protocol import Status
from ...engine.notation import split_line, write_line
from ...oracle.registry import load_oracle
from ..execution.pool import Pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from ..storage.journal import Journal
from .answers import LONGEST_DETAIL, Answer, answer_of
from .failure_limit import USUAL_LIMIT, FailureCount, FailureLimit
from .game_loop import Fixture, PlayedGame, games_at_once, play_each
from .last_mistake import SEATS, Review, review

DRAW = "draw"
PLAYED = "played"
CUT_OFF = "cut_off"
# Many reviews end at a proof that fails, so by default each gets only a part of the usual budget.
_REVIEW_BUDGET_DIVISOR = 10


class GameRow(Struct, gc=False):
    """A finished game. The manual explains the fields up to `seed`, as the columns of `games.csv`."""

    first: str
    second: str
    game: int
    opening: str
    result: Literal["first", "second", "draw"]
    ending: Literal["played", "cut_off", "illegal", "timeout", "crash"]
    plies: int
    moves: str
    review: Literal["thrown", "flawless", "unknown"] = "unknown"
    thrown_by: str = ""
    thrown_ply: int | None = None
    thrown_position: str = ""
    thrown_move: str = ""
    thrown_from: str = ""
    thrown_to: str = ""
    detail: str = ""
    first_unproved: int = 0
    second_unproved: int = 0
    seed: int | None = None
    first_calls: int | None = None
    second_calls: int | None = None
    failed_position: str = ""
    failed_move: str = ""
    drew_random: bool = False
    """Whether an agent was seen to draw a random number. See `Reply.drew_random`."""

    @property
    def status(self) -> Status:
        """Return the status of the game's last move."""
        return Status.OK if self.ending in (PLAYED, CUT_OFF) else Status(self.ending)

    @property
    def score(self) -> float:
        """Return the first seat's points: 1, a half or 0."""
        return 0.5 if self.result == DRAW else float(self.result == SEATS[0])

    @property
    def forfeiter(self) -> str | None:
        """Return the label of the agent that lost by a failed move, if one did."""
        return None if self.status is Status.OK else self.second if self.score else self.first


class SeatGame(NamedTuple):
    """A game from the side of one seat."""

    row: GameRow
    seat: int

    @property
    def outcome(self) -> int:
        """Return 1, 0 or -1. A forfeit is a loss, and a game that was cut off is a draw."""
        return 0 if self.row.result == DRAW else 1 if self.row.result == SEATS[self.seat] else -1

    @property
    def result(self) -> int | None:
        """Return the outcome if the rules ended the game, and None after a forfeit or a cut-off."""
        return self.outcome if self.row.ending == PLAYED else None

    @property
    def start(self) -> str:
        return self.row.opening

    @property
    def moves(self) -> list[str]:
        """Return both sides' moves."""
        return split_line(self.row.moves)

    @property
    def calls(self) -> int:
        return (self.row.second_calls if self.seat else self.row.first_calls) or 0

    @property
    def status(self) -> Status:
        """Return the status of this seat's last move."""
        return self.row.status if self.outcome < 0 else Status.OK

    @property
    def failure(self) -> Answer | None:
        """Return the failed move by which this seat forfeited the game, if it did."""
        if self.status is Status.OK:
            return None
        row = self.row
        detail = row.detail.removeprefix(f"At {row.failed_position}: ")
        return Answer(row.failed_position, row.failed_move, row.status, detail)


def play(
    pool: Pool,
    fixtures: Sequence[Fixture],
    journal: Journal[GameRow] | None = None,
    limit: FailureLimit = USUAL_LIMIT,
    agent: int | None = None,
    stop: Callable[[GameRow], bool] | None = None,
    one_by_one: bool = False,
) -> list[GameRow]:
    """Play games between the same two players, in order, until `limit` is reached or `stop` returns True.

    The limit counts the forfeits of `agent`, or if that is None, those of either side in each seating.
    Games that the journal already holds are not played again. Their calls are all added to `pool.calls`.
    With `one_by_one`, a paid bot begins no game that `stop` might make needless.
    """
    series = game_series(pool, fixtures, limit, agent, stop)
    if one_by_one and pool.here.concurrency:
        series = replace(series, together=1)
    return run_series(pool, "Playing games", series, journal)


def game_series(
    pool: Pool,
    fixtures: Sequence[Fixture],
    limit: FailureLimit = USUAL_LIMIT,
    agent: int | None = None,
    stop: Callable[[GameRow], bool] | None = None,
    reviewed: bool = False,
) -> Series[GameRow]:
    """Return the work of `play`, so that several meetings can share one `schedule` and one journal.

    If they are `reviewed`, each row names the last mistake of its game.
    """
    forfeits, upcoming = _Forfeits(limit, agent), iter(fixtures)

    def is_row(at: int, row: GameRow) -> bool:
        fixture = fixtures[at]
        names = (*_labels(pool.here, fixture), fixture.number, fixture.start)
        return (row.first, row.second, row.game, row.opening) == names and row.seed in (None, fixture.seed)

    def is_last(row: GameRow) -> bool:
        fixture = next(upcoming)
        for seat, player in enumerate(fixture.seats):
            if isinstance(player, int):
                pool.calls[player] += SeatGame(row, seat).calls
        gives_up = forfeits.gives_up_after(fixture, row)
        return bool(stop and stop(row)) or gives_up

    return Series(
        functools.partial(_play, limit, agent, reviewed),
        fixtures,
        is_row=is_row,
        stop=is_last,
        agents=fixtures[0].agents if fixtures else [],
        together=games_at_once(pool.here, fixtures[0]) if fixtures else 1,
    )


class _Forfeits:
    """Holds a series of games to a failure limit."""

    def __init__(self, limit: FailureLimit, agent: int | None) -> None:
        self._agent, self._is_reached = agent, False
        self._counts = collections.defaultdict[bool, FailureCount](lambda: FailureCount(limit))

    def gives_up_after(self, fixture: Fixture, row: GameRow) -> bool:
        if self._agent is None:
            is_swapped = fixture.agents[0] > fixture.agents[-1]
            self._is_reached |= self._counts[is_swapped].gives_up_after(row.status)
        else:
            own = SeatGame(row, fixture.seats.index(self._agent))
            self._is_reached |= self._counts[False].gives_up_after(own.status)
        return self._is_reached and fixture.may_be_last


def _play(
    limit: FailureLimit, agent: int | None, reviewed: bool, state: WorkerState, fixtures: Sequence[Fixture]
) -> Iterator[GameRow]:
    forfeits = _Forfeits(limit, agent)
    for game in play_each(state, fixtures):
        yield (row := row_of(state, game, reviewed))
        if forfeits.gives_up_after(game.fixture, row):
            return


def row_of(state: WorkerState, game: PlayedGame, reviewed: bool = False) -> GameRow:
    """Return the row that stores a game."""
    fixture, last = game.fixture, game.positions[-1]
    outcome = -1 if game.failure else last.outcome()
    ending: Any = game.failure.status.value if game.failure else CUT_OFF if outcome is None else PLAYED
    mistake = Review()
    if reviewed and ending == PLAYED:
        budget = state.settings.budget or (state.oracle.budget or 0) // _REVIEW_BUDGET_DIVISOR or None
        oracle = load_oracle(state.game, budget)
        mistake = review(oracle, game.positions, game.moves, state.game.start().player)
    first, second = (
        [turn.reply for turn in game.turns if (turn.seat, turn.agent) == each]
        for each in enumerate(fixture.seats)
    )
    row = GameRow(
        *_labels(state, fixture),
        game=fixture.number,
        opening=fixture.start,
        result=SEATS[game.seat if outcome > 0 else 1 - game.seat] if outcome else DRAW,
        ending=ending,
        plies=len(game.moves),
        moves=write_line(game.moves),
        **mistake._asdict(),
        first_unproved=sum(reply.unproved for reply in first),
        second_unproved=sum(reply.unproved for reply in second),
        seed=fixture.seed,
        first_calls=len(first),
        second_calls=len(second),
        drew_random=any(turn.reply.drew_random for turn in game.turns),
    )
    if game.failure:
        failed = answer_of(str(last), game.failure)
        row.failed_position, row.failed_move = failed.position, failed.move
        row.detail = f"At {failed.position}: {failed.detail}"[:LONGEST_DETAIL]
    return row


def _labels(state: WorkerState, fixture: Fixture) -> tuple[str, str]:
    first, second = (state.specs[each].label if isinstance(each, int) else "" for each in fixture.seats)
    return first, second
