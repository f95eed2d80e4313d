"""Remember what a deterministic bot answered, and test that it is deterministic.

That can only be tested, never proved, so a result that rests on it must say so.
"""

import functools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from ...agents.seeding import digest
from ...engine.errors import quoted
from ...engine.game import Game
from ...engine.position import Position, identity, plies_left
from ..execution.pool import Pool
from ..execution.scheduler import Series, run_series
from ..execution.worker import WorkerState
from .answers import Answer, Question, answer_of, ask
from .failure_limit import FIRST_FAILURE
from .game_loop import Fixture, play_game, random_opponent, seated

Key = TypeVar("Key", bound=Hashable)
Kept = TypeVar("Kept")

_TEST_GAMES = 40
_TEST_GAME_PLIES = 60


def clocked_key(position: Position) -> Hashable:
    """Return a key that is equal for positions that a deterministic bot must answer alike.

    A bot may look at the plies left before the move cap, so those are part of the key.
    """
    left = plies_left(position)
    return position if left is None else (identity(position), left)


class AnswerCache(dict[Key, Kept]):
    """One bot's first answer to each position, or the part of it that is needed.

    A key is a `clocked_key`, or anything that stands for one, such as an index in the move table.
    """

    def fill(self, keys: Iterable[Key], ask_about: Callable[[list[Key]], Iterable[Kept]]) -> None:
        """Ask once about the keys that have no answer. `ask_about` answers in order, and may stop early."""
        if missing := [key for key in dict.fromkeys(keys) if key not in self]:
            self.update(zip(missing, ask_about(missing), strict=False))


def is_same_move(first: Answer, second: Answer) -> bool:
    """Return whether both answers are the same move, or the same kind of failure."""
    return first.status == second.status and (not first.is_ok or first.move == second.move)


def describe_difference(first: Answer, second: Answer) -> str:
    """Describe two answers to one position, in words that follow the bot's name."""
    one, other = (quoted(each.move) if each.is_ok else f"no move ({each.status})" for each in (first, second))
    is_same_text = first.position == second.position
    again = "another time" if is_same_text else f"in the equal position {quoted(second.position)}"
    return f"gave {one} in {quoted(first.position)}, and {other} {again}"


def why_not_deterministic(pool: Pool, agent: int) -> str | None:
    """Return how the agent was seen to draw a random number or to vary its moves, or None if it was not.

    It plays whole games, and is then asked about their positions again: with other seeds, in another order,
    after a reset, and as a move table has them, which is without their clock or the moves that led there.
    """
    seed, label = pool.settings.seed, pool.specs[agent].label
    games = run_series(
        pool, "Testing", Series(functools.partial(_answers_in_games, agent), range(_TEST_GAMES))
    )
    known = AnswerCache[Hashable, Answer]()
    for answer in (answer for game in games for answer in game):
        if answer.drew_random:
            return f"{label} drew a random number in {quoted(answer.position)}"
        first = known.setdefault(clocked_key(pool.game.read(answer.position)), answer)
        if not is_same_move(first, answer):
            return f"{label} {describe_difference(first, answer)}"
    # Asking stops at a failure, so asking again where it failed would leave the rest untested.
    moved = [answer for answer in known.values() if answer.is_ok]
    pairs = [(answer, text) for answer in moved for text in _spellings(pool.game, answer.position)]
    pairs.sort(key=lambda pair: digest(seed, pair[1]))
    questions = [Question(text, digest("again", seed, text)) for _, text in pairs]
    for (first, _), answer in zip(
        pairs, ask(pool, agent, questions, None, FIRST_FAILURE, "Testing"), strict=False
    ):
        if not is_same_move(first, answer):
            return f"{label} {describe_difference(first, answer)}"
    return None


def _answers_in_games(agent: int, state: WorkerState, numbers: Sequence[int]) -> Iterator[list[Answer]]:
    for number in numbers:
        seed = digest("repeatability", state.settings.seed, number)
        seats = seated(agent, number % 2, lambda _, seed=seed: random_opponent(seed))
        game = play_game(state, Fixture(seats, str(state.game.start()), seed, _TEST_GAME_PLIES))
        yield [answer_of(str(turn.position), turn.reply) for turn in game.turns]


def _spellings(game: Game, text: str) -> list[str]:
    """Return the position's text, and the move table's text for it if that differs."""
    if not (game.table and game.has_table()):
        return [text]
    table = game.table()
    return list(dict.fromkeys([text, str(table.position(table.index(game.read(text))))]))
