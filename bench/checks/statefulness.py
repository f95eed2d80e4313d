"""The test of whether a bot's answers depend on what it was asked before.

A changed answer proves nothing: randomness, a clock and a sound cache all change answers. So each test looks
for blunders, or for moves, that follow the bot's history more closely than chance could.
"""

import contextlib
import functools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum

from msgspec import Struct

from ...agents.bots.calls import StoppedError
from ...agents.protocol import Status
from ...agents.seeding import digest
from ...agents.tactics import each_sound_move, sound_moves
from ...engine.errors import PlymarkError
from ...engine.feedback import log
from ..execution.pool import Pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from ..measure.answers import Question, answer_each
from ..measure.game_loop import Fixture, Opponent, play_game, seated
from ..statistics.significance import binomial_tail
from ..storage.journal import Journal
from .finding import FALSE_ALARMS, Cause, Finding, Kind, Level

CALLS = 60

_REPEATS = 3
_MOST_COMPARISON_CALLS = 400
_FEWEST_COMPARED_MOVES = 20
_FEWEST_COMPARED_TACTICS = 8
# A search that keeps its table from move to move may break a few ties in another way.
_HARMLESS_SHARE_OF_MOVES = 1 / 3
# The most that chance can give to one answer of a sort and then three of the other: q(1 - q)³, at q = 1/4.
_BY_CHANCE = 27 / 256
# Chance sorts twice seven answers by what came before them once in 1,716 tries.
_EACH_BEFORE = 7
# Chance gives one move twenty times running, and another in a new process, once in 55 tries at most. Two of
# three positions do so once in a thousand.
_STALE_REPEATS = 20
_STALE = 2
_NOT_STALE = 2
_MOST_CALLS_A_GAME = 20


class Sign(StrEnum):
    NONE = "none"
    NEEDS_ITS_GAME = "needs_its_game"
    """It plays worse, or very differently, when dropped into positions of its own games. That is no bug."""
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

    @property
    def needs_its_game(self) -> bool:
        return self.sign is Sign.NEEDS_ITS_GAME

    def findings(self) -> list[Finding]:
        shown = self.count, self.of, self.position, self.move, [self.other_move]
        return [Finding(Kind.REMEMBERS, Level.BUG, Cause(self.sign), *shown, alone=False)] if self else []


def compare_with_own_games(
    pool: Pool,
    agents: Sequence[int],
    journal: Journal[Memory] | None = None,
    calls: int = _MOST_COMPARISON_CALLS,
    moves: int = _FEWEST_COMPARED_MOVES,
) -> list[Memory]:
    """Compare about `moves` of each bot's moves in games, or more, with its moves when dropped in there.

    A sweep's last agent stands for the rest. A bot that batches, plays in this process or costs money
    is not tested.
    """
    specs = pool.specs
    lasts = {specs[at].source: at for at in agents if specs[at].swept}
    stand_ins = [lasts[specs[at].source] if specs[at].swept else at for at in agents]
    tested = [
        at
        for at in dict.fromkeys(stand_ins)
        if specs[at].is_bot
        and not (specs[at].in_process or at in pool.here.batching or pool.here.concurrency)
    ]
    series = Series(functools.partial(_comparisons, calls, moves), tested, agents=tested)
    found = dict(zip(tested, run_series(pool, "Comparing with own games", series, journal), strict=True))
    memories = [found.get(at, Memory()) for at in stand_ins]
    for spec in (specs[at] for at, memory in zip(agents, memories, strict=True) if memory.needs_its_game):
        if spec.noise or spec.temperature:
            raise PlymarkError(
                f"{spec.label} keeps its own board, so noise and temperature would play moves that it never "
                "hears of. Leave them out, or have the bot build its board from `line`."
            )
        log.info(f"{spec.label} follows a game from its start, so it is graded on its own games.")
    return memories


def _comparisons(calls: int, moves: int, state: WorkerState, agents: Sequence[int]) -> Iterator[Memory]:
    for agent in agents:
        # Two new processes, so that a cache cannot know a position from the game.
        plain = replace(state.specs[agent], noise=0.0, temperature=0.0)
        playing, dropped = (WorkerState(state.game, state.settings, [plain]) for _ in range(2))
        comparison = _Comparison(playing, dropped)
        with contextlib.closing(playing), contextlib.closing(dropped), _unless_it_cannot_start():
            comparison.run(calls, moves)
        yield comparison.memory()


class _Comparison:
    """Plays games in one process, and asks another about their positions until the evidence is clear."""

    def __init__(self, playing: WorkerState, dropped: WorkerState) -> None:
        self._playing, self._dropped, self._seed = playing, dropped, playing.settings.seed
        self._calls = self._compared = self._tactics = 0
        self._is_exact = True
        self._changed: _Shown = []
        self._shown: dict[Sign, _Shown] = {Sign.NEEDS_ITS_GAME: [], Sign.SPOILT_BY_ITS_GAME: []}

    def run(self, calls: int, moves: int) -> None:
        start, seen = str(self._playing.game.start()), set[str]()
        for number in range(calls):
            if (room := min(_MOST_CALLS_A_GAME, (calls - self._calls) // (1 + _REPEATS))) < 2:
                return
            script = functools.partial(_blocker, digest("memory", self._seed, number))
            fixture = Fixture(seated(0, number % 2, script), start, 0, max_calls=room)
            played = play_game(self._playing, fixture, lambda _, position: digest(self._seed, position))
            self._calls += len(played.turns)
            if played.failure and played.failure.status is Status.TIMEOUT:
                return
            # Its first move follows a reset in both. Backwards, so that it cannot follow the game again.
            for turn in reversed(played.turns[1:]):
                if (text := str(turn.position)) not in seen and not self.memory():
                    seen.add(text)
                    self._compare(text, turn.reply.move if turn.reply.status is Status.OK else "")
            if self.memory() or (self._calls >= 2 * moves and self._is_hopeless()):
                return

    def _compare(self, text: str, own: str) -> None:
        position = self._dropped.game.read(text)
        sound = sound_moves(position)
        is_tactic = 2 * len(sound) <= len(position.moves())  # Elsewhere any move is likely to be sound.
        if (
            not (is_tactic or self._is_exact)
            and self._compared >= _FEWEST_COMPARED_MOVES
            and self._few_changed()
        ):
            return  # Only blunders can still show anything.
        self._compared, self._tactics = self._compared + 1, self._tactics + is_tactic
        others: list[str] = []
        for repeat in range(_REPEATS):
            seed = digest(self._seed, text, repeat) if repeat else digest(self._seed, text)
            [answer] = answer_each(self._dropped, [Question(text, seed)], 0)
            self._calls += 1
            others.append(answer.move if answer.is_ok else "")
            if others[-1] == own:
                return
            self._is_exact = False
            if answer.status is Status.TIMEOUT or not (is_tactic or others[-1] == others[0]):
                break
        if len(set(others)) == 1:
            self._changed.append((text, others[0], own))
        if is_tactic and all((other in sound) != (own in sound) for other in others):
            if own in sound:
                self._shown[Sign.NEEDS_ITS_GAME].append((text, others[0], own))
            else:
                self._shown[Sign.SPOILT_BY_ITS_GAME].append((text, own, others[0]))

    def _few_changed(self) -> bool:
        return len(self._changed) <= self._compared * _HARMLESS_SHARE_OF_MOVES

    def _is_hopeless(self) -> bool:
        is_sound = max(map(len, self._shown.values())) <= self._tactics * _BY_CHANCE
        return self._is_exact or (
            self._few_changed() and is_sound and self._tactics >= _FEWEST_COMPARED_TACTICS
        )

    def memory(self) -> Memory:
        worse, better = self._shown.values()
        tests = [(sign, shown, self._tactics, _BY_CHANCE) for sign, shown in self._shown.items()]
        if len(worse) >= len(better):
            tests.append((Sign.NEEDS_ITS_GAME, self._changed, self._compared, _HARMLESS_SHARE_OF_MOVES))
        for sign, shown, of, chance in tests:
            if binomial_tail(len(shown), of, chance) < FALSE_ALARMS:
                return _memory(sign, shown, of, self._calls)
        return Memory(calls=self._calls)


def _blocker(seed: int, state: WorkerState) -> Opponent:
    """Return an opponent that plays at random but makes no blunder, so that games last."""
    rng = random.Random(seed)
    return lambda _, position: next(each_sound_move(position, lambda moves: rng.sample(moves, len(moves))))


def _memory(sign: Sign, shown: "_Shown", of: int, calls: int) -> Memory:
    smallest = min(shown, key=lambda each: len(each[0]), default=("", "", ""))
    return Memory(sign, len(shown), of, *smallest, calls)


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
    [found] = run_series(pool, "Testing for memory", series, journal)
    return found


@contextlib.contextmanager
def _unless_it_cannot_start() -> Iterator[None]:
    """End a test quietly if the bot cannot start a second time while the first runs. That is no fault."""
    try:
        yield
    except StoppedError:
        raise
    except PlymarkError:
        pass


class _OutOfCallsError(Exception):
    """The calls are spent, or the bot missed a deadline and so lost its history with its process."""


def _tests(
    calls: int, texts: Sequence[str], blunders: Sequence[str], state: WorkerState, agents: Sequence[int]
) -> Iterator[Memory]:
    for agent in agents:
        test = _Test(state, agent, calls)
        with contextlib.closing(test.used), contextlib.suppress(_OutOfCallsError), _unless_it_cannot_start():
            test.run(texts, blunders)
        yield _memory(*test.found, calls - test.left)


_Shown = list[tuple[str, str, str]]
"""Positions, each with its two answers."""


class _Test:
    """One bot's test. It starts processes of its own, so that the history is the same in any worker."""

    def __init__(self, state: WorkerState, agent: int, calls: int) -> None:
        self._game, self._seed, self.left = state.game, state.settings.seed, calls
        self._new_state = functools.partial(WorkerState, state.game, state.settings, [state.specs[agent]])
        self.used = self._new_state()
        self.found: tuple[Sign, _Shown, int] = Sign.NONE, [], 0
        self._last = ""
        self._answers: dict[str, dict[str, str]] = {}
        """By position: each move that the used process gave, the latest last, and what it had before."""
        self._sound = functools.cache(lambda text: sound_moves(self._game.read(text)))

    def run(self, texts: Sequence[str], blunders: Sequence[str]) -> None:
        others = texts[: max(2, (max(min(self.left, CALLS), self.left // 4) - 4 * _EACH_BEFORE) // 2)]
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
