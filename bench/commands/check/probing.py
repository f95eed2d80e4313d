"""In the workers: an agent's moves in probes, and its whole games against a fixed opponent."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from ....agents.protocol import Reply, Status
from ....agents.seeding import digest, move_seed
from ....engine.errors import PlymarkError, quoted
from ....engine.position import plies_left
from ....engine.printable import printable
from ...execution.playing import GIVE_UP_FAILURES, ask, play_game
from ...execution.pool import Pool
from ...execution.scheduler import Series, run_series
from ...execution.worker import WorkerState
from ...storage.journal import Journal
from .results import Miss

# A game with no cap of its own is a draw after this many plies. Stored results depend on it.
_LONGEST_GAME = 300
_LONGEST_MOVE, _LONGEST_DETAIL = 200, 8000
# Whatever its chance, a lucky miss that spared the baseline recurs so often in under 0.75% of checks.
_RETRIED_POSITIONS, _RETRIES = 5, 48


class Step(Struct, frozen=True):
    """A move; or a whole game, with the move that forfeited it, if any."""

    position: str = ""
    move: str = ""
    status: Status = Status.OK
    detail: str = ""
    result: str = ""
    """A game's `W`, `D` or `L`."""

    def as_miss(self, value: str, right: Sequence[str]) -> Miss:
        return Miss(self.position, value, self.move, right, self.status, self.detail)


@dataclass
class _Allowance:
    """Past the failures allowed, a check has failed. It counts some more only while they come quickly."""

    left: float

    def is_spent_after(self, step: Step) -> bool:
        self.left -= step.status != Status.OK
        return self.left < (0 if step.status == Status.TIMEOUT else -GIVE_UP_FAILURES)

    def until_spent(self, steps: Iterable[Step]) -> Iterator[Step]:
        for step in steps:
            yield step
            if self.is_spent_after(step):
                return


def ask_probes(
    pool: Pool, agent: int, texts: Sequence[str], allowed: float, journal: Journal[Step] | None
) -> list[Step]:
    """A move in each, unless more than `allowed` of them fail."""
    work = functools.partial(_moves, agent, allowed)
    # In a fixed shuffle, so that a stop comes soon, and a bot that remembers meets them as it did before.
    asked = sorted(texts, key=digest)
    stop = _Allowance(allowed).is_spent_after
    series = Series(work, asked, is_row=lambda at, step: step.position == asked[at], stop=stop)
    return run_series(pool, "Probing", series, journal)


def missed_every_time(pool: Pool, agent: int, misses: Sequence[Miss]) -> dict[str, bool]:
    """Whether each of the first few recurs under the same seed. One that does not was the bot's own luck."""
    right = {miss.position: miss.right for miss in misses if miss.status == Status.OK}
    recurs = dict.fromkeys(list(right)[:_RETRIED_POSITIONS], True)
    series = Series(
        functools.partial(_moves, agent, 0), list(recurs) * _RETRIES, stop=_Allowance(0).is_spent_after
    )
    for step in run_series(pool, "Asking again", series) if recurs else ():
        recurs[step.position] &= step.move not in right[step.position]
    return recurs


def play_whole_games(
    pool: Pool, agent: int, games: int, allowed: float, journal: Journal[Step] | None
) -> list[Step]:
    """Against the pool's last agent, `games` in each seat, unless more than `allowed` are forfeited."""
    work = functools.partial(_games, agent, allowed)
    series = Series(work, range(2 * games), stop=_Allowance(allowed).is_spent_after)
    return run_series(pool, "Playing games", series, journal)


def _moves(agent: int, allowed: float, state: WorkerState, texts: Sequence[str]) -> Iterator[Step]:
    with contextlib.closing(ask(state, agent, texts)) as replies:  # pyright: ignore[reportArgumentType]
        yield from _Allowance(allowed).until_spent(map(_step, texts, replies))


def _games(agent: int, allowed: float, state: WorkerState, numbers: Sequence[int]) -> Iterator[Step]:
    return _Allowance(allowed).until_spent(_game(state, agent, number) for number in numbers)


def _game(state: WorkerState, agent: int, number: int) -> Step:
    start, seat, opponent = state.game.start_clock(state.game.start()), number % 2, len(state.specs) - 1
    seed_at = functools.partial(move_seed, digest("check", state.settings.seed, number))
    seats = (opponent, agent) if seat else (agent, opponent)
    played = play_game(state, seats, start, seed_at, max(_LONGEST_GAME, plies_left(start) or 0))
    last = played.line[-1]
    is_agents_turn = (last.player != start.player) == seat
    if played.failure is None:
        return Step(result="LDW"[1 + (last.outcome() or 0) * (1 if is_agents_turn else -1)])
    if not is_agents_turn:
        raise PlymarkError(
            f"The opponent {quoted(state.specs[opponent].text)} failed in {quoted(str(last))} "
            f"({played.failure.status}). Raise --timeout, or record the baseline with another --opponent."
        )
    return replace(_step(str(last), played.failure), result="L")


def _step(position: str, reply: Reply) -> Step:
    if reply.status == Status.OK:
        return Step(position, reply.move)
    move, detail = printable(reply.move[:_LONGEST_MOVE]), printable(reply.detail[:_LONGEST_DETAIL])
    return Step(position, move, reply.status, detail)
