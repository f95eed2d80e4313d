"""Whether a bot answers a position the same way each time, whatever the seed and the order of moves.

This can only be tested, never proved: whatever rests on it must say so.
"""

import functools
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ...agents.protocol import Reply, Status
from ...agents.seeding import digest
from ...engine.errors import quoted
from ...engine.game import Game
from ...engine.notation import split_line, write_line
from ...engine.position import Position, identity, plies_left
from ...engine.printable import printable
from .playing import Streak, ask
from .pool import Pool
from .scheduler import Series, run_series
from .sparring import random_opponent, spar
from .worker import WorkerState

_GAMES, _LONGEST_GAME = 40, 60
_LONGEST_MOVE, _LONGEST_DETAIL = 200, 8000


class Question(NamedTuple):
    position: str
    seed: int


class Answer(Struct, frozen=True, gc=False):
    position: str
    move: str
    status: Status
    choices: str
    """As a line: the moves with its best `scores` and those in its `policy`. Empty if it gave neither."""
    detail: str

    @classmethod
    def of(cls, position: str, reply: Reply) -> "Answer":
        if reply.status != Status.OK:
            move, detail = printable(reply.move[:_LONGEST_MOVE]), printable(reply.detail[:_LONGEST_DETAIL])
            return cls(position, move, reply.status, "", detail)
        scores, policy = reply.scores or {}, reply.policy or {}
        best = max(scores.values(), default=None)
        choices = {move for move in scores if scores[move] == best}
        choices |= {move for move in policy if policy[move] > 0}
        return cls(position, reply.move, reply.status, write_line(sorted(choices)), "")

    @property
    def possible(self) -> list[str]:
        """The moves that it might play here, by its own account."""
        return split_line(self.choices) or [self.move]

    @property
    def told(self) -> str:
        return quoted(self.move) if self.status == Status.OK else f"no move ({self.status})"

    def repeats(self, other: "Answer") -> bool:
        return self.status == other.status and (self.status != Status.OK or self.move == other.move)


def clocked_key(position: Position) -> Hashable:
    """Equal for all that a repeatable bot must answer alike. It may look at the clock."""
    left = plies_left(position)
    return position if left is None else (identity(position), left)


def answers(agent: int, state: WorkerState, questions: Sequence[Question]) -> Iterator[Answer]:
    """In a worker: each after a reset, up to and with the first failure."""
    texts, seeds = [each.position for each in questions], [each.seed for each in questions]
    for at, reply in enumerate(ask(state, agent, texts, Streak(most_failures=1), seeds)):
        yield Answer.of(texts[at], reply)


def difference(first: Answer, second: Answer) -> str:
    """Two answers to one position, in words that follow the bot's name."""
    again = (
        "another time" if first.position == second.position else f"in {quoted(second.position)}, its equal"
    )
    return f"gave {first.told} in {quoted(first.position)}, and {second.told} {again}"


def why_unrepeatable(pool: Pool, agent: int) -> str | None:
    """How the agent was seen to vary; None if it was not.

    It plays whole games, and is then asked about their positions again: with other seeds, in another order,
    after a reset, and as a move table has them, which is without their clock or the moves that led there.
    """
    seed, label = pool.settings.seed, pool.specs[agent].label
    games = run_series(pool, "Testing", Series(functools.partial(_played, agent), range(_GAMES)))
    known: dict[Hashable, Answer] = {}
    for answer in (answer for game in games for answer in game):
        if not (first := known.setdefault(clocked_key(pool.game.read(answer.position)), answer)).repeats(
            answer
        ):
            return f"{label} {difference(first, answer)}"
    # Asking stops at a failure, so one that is known of would leave the rest untested.
    moved = [answer for answer in known.values() if answer.status == Status.OK]
    pairs = [(answer, text) for answer in moved for text in _forms(pool.game, answer.position)]
    pairs.sort(key=lambda pair: digest(seed, pair[1]))
    questions = [Question(text, digest("again", seed, text)) for _, text in pairs]
    series = Series(functools.partial(answers, agent), questions, stop=lambda row: row.status != Status.OK)
    for (first, _), answer in zip(pairs, run_series(pool, "Testing", series), strict=False):
        if not first.repeats(answer):
            return f"{label} {difference(first, answer)}"
    return None


def _played(agent: int, state: WorkerState, numbers: Sequence[int]) -> Iterator[list[Answer]]:
    for number in numbers:
        seed = digest("repeatability", state.settings.seed, number)
        game = spar(state, agent, number % 2, random_opponent(seed), seed, _LONGEST_GAME, _LONGEST_GAME)
        yield [Answer.of(str(position), reply) for position, reply in game.replies]


def _forms(game: Game, text: str) -> list[str]:
    if not (game.table and game.has_table()):
        return [text]
    table = game.table()
    return list(dict.fromkeys([text, str(table.position(table.index(game.read(text))))]))
