"""A bot whose calls cost money: each is within the limit, stored when it ends, and never made twice."""

import functools
from collections.abc import Callable

from ...engine.feedback import log
from ...engine.game import Game
from ...engine.lines import Line
from ...engine.position import Position
from ..protocol import Asked, Replies, Reply
from ..specs.spec import AgentSpec
from .calls import Key, current_calls
from .in_process import InProcessBot
from .supervisor import SupervisedBot


class PaidBot:
    def __init__(self, bot: SupervisedBot | InProcessBot, spec: AgentSpec, game: Game) -> None:
        self._bot, self._names, self._calls = bot, (game.name, spec.label), current_calls()
        self.reset, self.close = bot.reset, bot.close
        self._concurrency = self._calls.concurrency or 1
        self.batches = self._concurrency > 1 and isinstance(bot, SupervisedBot) and bot.is_concurrent
        self._is_warned = False
        if self._concurrency > 1 and not self.batches and not spec.watched:
            log.warning(
                f"{spec.label} gets one call at a time. Only a Python or Node bot with no reset, "
                "in a process of its own, can take several at once."
            )

    def choose(self, position: Position, seed: int, line: Line | None = None) -> Reply:
        if self._bot.resets:
            # It keeps state through a game, so it must make every move of one that was cut short.
            self._calls.paid.pop(self._key(position, seed), None)
        return self._replies([(position, seed)], functools.partial(self._ask_first, line=line))[0]

    def choose_each(self, asked: Asked) -> Replies:
        if self._bot.resets and not self._is_warned:
            self._is_warned = True
            log.warning(
                f"{self._names[1]} has a reset. If it keeps its own board, this result will be too low: give "
                "--sample own, or leave out --concurrency so that Plymark tests for that."
            )
        for each in asked:
            self.reset()
            yield from self._replies([each], self._ask_first)

    def choose_together(self, asked: Asked) -> Replies:
        yield from self._replies(asked, self._ask_at_once) if self.batches else self.choose_each(asked)

    def _key(self, position: Position, seed: int) -> Key:
        return *self._names, str(position), f"{seed:x}"

    def _ask_first(self, asked: Asked, take: Callable[[int, Reply], None], line: Line | None = None) -> None:
        take(0, self._bot.choose(*asked[0], line))

    def _ask_at_once(self, asked: Asked, take: Callable[[int, Reply], None]) -> None:
        assert isinstance(self._bot, SupervisedBot)
        self._bot.choose_at_once(asked, self._concurrency, take)

    def _replies(
        self, asked: Asked, ask: Callable[[Asked, Callable[[int, Reply], None]], None]
    ) -> list[Reply]:
        """Return the stored replies and the new ones, in order. One `ask` may answer only some."""
        calls = self._calls
        keys = [self._key(*each) for each in asked]
        found = {at: calls.paid[key].pop(0) for at, key in enumerate(keys) if calls.paid.get(key)}

        def take(place: int, reply: Reply) -> None:
            found[missing[place]] = reply
            if calls.store:
                calls.store(keys[missing[place]], reply)

        while missing := [at for at in range(len(asked)) if at not in found]:
            ask([asked[at] for at in missing[: calls.allowed(len(missing))]], take)
        return [found[at] for at in range(len(asked))]
