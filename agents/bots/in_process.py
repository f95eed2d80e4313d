"""A Python object that plays in the caller's process, without being copied.

Nothing can stop it there, so a move is known to be late only when it arrives.
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from ...engine.errors import PlymarkError
from ...engine.game import Game
from ...engine.lines import Line, line_to
from ...engine.position import Position
from ...engine.printable import printable
from ...engine.redaction import hide_values
from ..kinds.python.bot import PythonBot
from ..kinds.python.global_seeds import borrowed_generators, seed_borrowed
from ..kinds.python.torch_mode import EvaluationMode
from ..kinds.python.tracebacks import cause_and_place
from ..kinds.replies import RawReply, is_unreachable
from ..protocol import Asked, Replies, Reply, Status
from ..specs.spec import AgentSpec
from ..stalls import Stopwatch
from .batches import Batches, batch_seed
from .calls import retried
from .judge import Judge


class InProcessBot:
    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        try:
            with borrowed_generators():
                seed_borrowed(0)
                self._bot = PythonBot(spec)
        except PlymarkError as error:
            raise PlymarkError(f"{spec.label} cannot start. {error}") from None
        except Exception as error:
            cause = hide_values(_detail(error), spec.secrets)
            raise PlymarkError(f"{spec.label} cannot start. {cause}") from (None if spec.secrets else error)
        self._game, self._judge = game, Judge(spec, game, timeout)
        self._batches = Batches(self._batch, self._judge.warn)
        self._stopwatch, self._mode = Stopwatch(), EvaluationMode()
        self._reset_due = True
        for warning in self._bot.greeting.warnings:
            self._judge.warn(warning)
        self.batches, self.resets = self._bot.greeting.batches, self._bot.greeting.resets

    def reset(self) -> None:
        self._reset_due = True

    def choose(self, position: Position, seed: int, line: Line | None = None) -> Reply:
        call = self._bot.call_for(self._game.own(position), seed, line or self._line(position))
        replies = self._replies([position], seed, lambda: [call()])
        return replies[0] if isinstance(replies, list) else replies

    def choose_each(self, asked: Asked) -> Replies:
        for position, seed in asked:
            self.reset()
            yield self.choose(position, seed)

    def choose_together(self, asked: Asked) -> Replies:
        return self._batches.replies(asked) if self.batches else self.choose_each(asked)

    def close(self) -> None:
        pass

    def _line(self, position: Position) -> Line | None:
        return line_to(self._game, position) if self._bot.greeting.takes_line else None

    def _batch(self, asked: Asked) -> list[Reply] | Reply:
        positions, seed = [position for position, _ in asked], batch_seed(asked)
        self.reset()
        call = self._bot.call_for_batch(
            list(map(self._game.own, positions)), seed, map(self._line, positions)
        )
        return self._replies(positions, seed, call)

    @retried
    def _replies(
        self, positions: Sequence[Position], seed: int, call: Callable[[], list[Any]]
    ) -> list[Reply] | Reply:
        reset, self._reset_due = self._reset_due and self._bot.reset, False
        watch = self._bot.watch
        watched = watch.call if watch else contextlib.nullcontext
        self._mode.start()
        self._stopwatch.start()
        try:
            with borrowed_generators():
                if reset:
                    seed_borrowed(seed >> 32)
                    with watched():
                        reset()
                seed_borrowed(seed)
                with watched():
                    self._stopwatch.start()
                    returned = call()
                    ms, stalled_ms = (1000 * seconds / len(positions) for seconds in self._stopwatch.stop())
            facts = watch.take_facts() if watch else {}
            raw_replies = [
                RawReply(ms, stalled_ms=stalled_ms, **(self._bot.fields_of(each) | facts))
                for each in returned
            ]
        except (Exception, SystemExit) as error:
            ms = self._stopwatch.stop()[0] * 1000
            if is_unreachable(error):
                raise self._judge.no_answer(_detail(error)) from None
            self._judge.count(len(positions))
            facts = watch.take_facts() if watch else {}
            detail = self._judge.shareable(_detail(error))
            return Reply("", status=Status.CRASH, ms=ms, detail=detail, **facts)
        finally:
            self._mode.restore()
        each = zip(raw_replies, positions, strict=True)
        return [self._judge.reply(raw, position, position.moves()) for raw, position in each]


def _detail(error: BaseException) -> str:
    return printable("\n".join(cause_and_place(error)).strip())
