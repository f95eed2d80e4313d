"""The test of whether a bot's answers depend on what it was asked before.

A changed answer proves nothing: randomness, a clock and a sound cache all change answers. So each test looks
for blunders, or for moves, that follow the bot's history more closely than chance could.
"""

import contextlib
import functools
import random
from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from ...agents.protocol import Status
from ...agents.registry import resolve_agents
from ...agents.seeding import digest, move_seed
from ...agents.tactics import sound_moves
from ...engine.errors import PlymarkError
from ...engine.position import Position
from ..execution.pool import Pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from ..measure.answers import answer_each
from ..measure.game_loop import Fixture, play_game
from ..statistics.significance import binomial_tail
from ..storage.journal import Journal
from .finding import FALSE_ALARMS, Cause, Finding, Kind, Level

CALLS = 100

_REPEATS = 3
# The most that chance can give to one answer of a sort and then three of the other: q(1 - q)³, at q = 1/4.
_BY_CHANCE = 27 / 256
# Chance sorts twice seven answers by what came before them once in 1,716 tries.
_EACH_BEFORE = 7
# Chance gives one move twenty times running, and another in a new process, once in 55 tries at most. Two of
# three positions do so once in a thousand.
_STALE_REPEATS = 20
_STALE = 2
_NOT_STALE = 2
_LONGEST_GAME = 40


class Sign(StrEnum):
    NONE = "none"
    NEEDS_ITS_GAME = "needs_its_game"
    """It is sound in a game that it played from the start, and blunders when dropped into the same."""
    SPOILT_BY_ITS_GAME = "spoilt_by_its_game"
    """It blunders in its own game, and is sound when dropped into the same position."""
    STALE = "stale"
    """It blunders after other positions, and not in a new process."""
    FOLLOWS_THE_LAST = "follows_the_last"
    """Its move goes by the position that it was asked just before."""


class Memory(Struct, frozen=True):
    """What the test found. It is false if the test found nothing."""

    sign: Sign = Sign.NONE
    count: int = 0
    of: int = 0
    position: str = ""
    move: str = ""
    """Its answer there after the history that harms it. Empty for a failure."""
    other_move: str = ""
    calls: int = 0

    def __bool__(self) -> bool:
        return self.sign is not Sign.NONE

    def findings(self) -> list[Finding]:
        shown = self.count, self.of, self.position, self.move, [self.other_move]
        return [Finding(Kind.REMEMBERS, Level.BUG, Cause(self.sign), *shown, alone=False)] if self else []


def find_memory(
    pool: Pool,
    agent: int,
    texts: Sequence[str],
    calls: int = CALLS,
    journal: Journal[Memory] | None = None,
    blunders: Sequence[str] = (),
) -> Memory:
    """Test one of the pool's agents in at most `calls` calls, some of them on the first of `texts`.

    `blunders` are positions where it went wrong when it was asked all of `texts`. Calls beyond a quarter
    (or beyond CALLS) are spent only if a new process gets those right.
    """
    if not pool.specs[agent].is_bot:
        return Memory()
    series = Series(functools.partial(_tests, calls, list(texts[:calls]), list(blunders)), [agent])
    return run_series(pool, "Testing for memory", series, journal)[0]


class _OutOfCallsError(Exception):
    """The calls are spent, or the bot missed a deadline and so lost its history with its process."""


def _tests(
    calls: int, texts: Sequence[str], blunders: Sequence[str], state: WorkerState, agents: Sequence[int]
) -> Iterator[Memory]:
    for agent in agents:
        test = _Test(state, agent, calls)
        # Some bots cannot start a second time while the first runs, and that is no fault here.
        with contextlib.closing(test.used), contextlib.suppress(_OutOfCallsError, PlymarkError):
            test.run(texts, blunders)
        sign, shown, of = test.found
        smallest = min(shown, key=lambda text: len(text[0]), default=("", "", ""))
        yield Memory(sign, len(shown), of, *smallest, calls - test.left)


_Shown = list[tuple[str, str, str]]
"""Positions, each with its two answers."""


class _Test:
    """One bot's test. It starts processes of its own, so that the history is the same in any worker."""

    def __init__(self, state: WorkerState, agent: int, calls: int) -> None:
        self._game, self._seed, self.left = state.game, state.settings.seed, calls
        specs = [state.specs[agent], *resolve_agents("random", state.game)]
        self._new_state = functools.partial(WorkerState, state.game, state.settings, specs)
        self.used = self._new_state()
        self.found: tuple[Sign, _Shown, int] = Sign.NONE, [], 0
        self._last = ""
        self._answers: dict[str, dict[str, str]] = {}
        """By position: each move that the used process gave, the latest last, and what it had before."""
        self._sound = functools.cache(lambda text: sound_moves(self._game.read(text)))

    def run(self, texts: Sequence[str], blunders: Sequence[str]) -> None:
        effort = max(min(self.left, CALLS), self.left // 4)
        end = self.left - effort
        if self._compare_with(self._play(effort * 0.45), end + effort // 5):
            return
        others = texts[: max(2, (self.left - end - 4 * _EACH_BEFORE) // 2)]
        for text in [*others, *reversed(others)]:
            self._ask(text)
        changed = [text for text, moves in self._answers.items() if len(set(moves.values()) - {""}) > 1]
        if changed and self._follows_the_last(changed[0]):
            return
        if self.left < _STALE * (_STALE_REPEATS + 2):
            return
        if len(blunders) >= _STALE and any(self._is_sound_when_new(text) for text in blunders[:_NOT_STALE]):
            for text in texts[: max(0, self.left - (_STALE + _NOT_STALE) * _STALE_REPEATS - len(blunders))]:
                self._ask(text)
            changed += [text for text in blunders if self._ask(text) not in self._sound(text)]
        self._test_staleness(list(dict.fromkeys(changed)))

    def _ask(self, text: str, state: WorkerState | None = None) -> str:
        if self.left <= 0:
            raise _OutOfCallsError
        self.left -= 1
        [reply] = answer_each(state or self.used, [text], 0)
        if reply.status is Status.TIMEOUT:
            raise _OutOfCallsError
        move = reply.move if reply.status is Status.OK else ""
        if state is None:
            moves = self._answers.setdefault(text, {})
            moves[move], self._last = moves.pop(move, "") or self._last, text
        return move

    def _latest(self, text: str) -> str:
        return next(reversed(self._answers[text]))

    def _when_new(self, text: str) -> str:
        with contextlib.closing(self._new_state()) as new:
            return self._ask(text, new)

    def _is_sound_when_new(self, text: str) -> bool:
        return self._when_new(text) in self._sound(text)

    def _play(self, calls: float) -> dict[str, str]:
        """Return its moves in games from the start against `random`, with the seeds that `ask` gives."""
        start, moves, end = self._game.start(), dict[str, str](), self.left - calls
        for number in range(int(calls)):

            def seed_at(plies: int, position: Position, number: int = number) -> int:
                if position.player != start.player:
                    return move_seed(digest("memory", self._seed, number), plies, position)
                self.left -= 1
                return digest(self._seed, position)

            if (room := int(self.left - end)) <= 0:
                break
            played = play_game(
                self.used, Fixture((0, 1), str(start), 0, min(2 * room, _LONGEST_GAME)), seed_at
            )
            if played.failure and played.failure.status is Status.TIMEOUT:
                raise _OutOfCallsError
            own = [(str(turn.position), turn.reply) for turn in played.turns if turn.seat == 0]
            moves |= {text: reply.move if reply.status is Status.OK else "" for text, reply in own}
        return moves

    def _compare_with(self, in_games: dict[str, str], end: int) -> bool:
        """Drop it into the positions of its games where it can blunder, the latest first."""
        texts = [text for text in in_games if len(self._sound(text)) < len(self._game.read(text).moves())]
        shown: dict[Sign, _Shown] = {Sign.NEEDS_ITS_GAME: [], Sign.SPOILT_BY_ITS_GAME: []}
        asked = 0
        for text in reversed(texts):
            if self.left < end + _REPEATS:
                break
            asked += 1
            sound, own = self._sound(text), in_games[text]
            if all((self._ask(text) in sound) != (own in sound) for _ in range(_REPEATS)):
                dropped = self._latest(text)
                if own in sound:
                    shown[Sign.NEEDS_ITS_GAME].append((text, dropped, own))
                else:
                    shown[Sign.SPOILT_BY_ITS_GAME].append((text, own, dropped))
        for sign, each in shown.items():
            if binomial_tail(len(each), asked, _BY_CHANCE) < FALSE_ALARMS:
                self.found = sign, each, asked
                return True
        return False

    def _test_staleness(self, texts: Sequence[str]) -> None:
        shown: _Shown = []
        for asked, text in enumerate(
            (text for text in texts if self._latest(text) not in self._sound(text)), 1
        ):
            move = self._latest(text)
            is_stuck = all(self._ask(text) == move for _ in range(_STALE_REPEATS))
            if is_stuck and (other := self._when_new(text)) in self._sound(text):
                shown.append((text, move, other))
            if len(shown) == _STALE:
                self.found = Sign.STALE, shown, asked
            if len(shown) == _STALE or asked - len(shown) == _NOT_STALE:
                return

    def _follows_the_last(self, text: str) -> bool:
        """Ask it again and again, after each of two positions that it has moved differently after."""
        before = [other for other in dict.fromkeys(self._answers[text].values()) if other][:2] * _EACH_BEFORE
        random.Random(digest("memory", self._seed)).shuffle(before)
        after: dict[str, str] = {}
        for other in before:
            self._ask(other)
            move = self._ask(text)
            if after.setdefault(other, move) != move or len(set(after.values())) < len(after):
                return False
        first, second = after.values()
        self.found = Sign.FOLLOWS_THE_LAST, [(text, first, second)] * len(before), len(before)
        return True
