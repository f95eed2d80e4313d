"""The built-in agents, which run in Plymark's own process."""

import contextlib
import gc
import importlib
import time
from types import ModuleType

from ...engine.errors import OutOfTimeError
from ...engine.game import Game
from ...engine.lines import Line
from ...engine.position import Position
from ..protocol import Asked, Capabilities, Replies, Reply
from ..seeding import SeededGenerator
from ..specs.spec import AgentSpec
from ..stalls import Retimer, Stopwatch

NAMES = ("random", "perfect", "negamax", "tss", "mcts")

_WARM_UP_SECONDS = 0.01


def module_of(name: str) -> ModuleType:
    """Return a built-in agent's module, with its `OPTIONS`, `capabilities` and `build`.

    `build(game, options, scored)` returns a Chooser. Only it may import what is slow, such as Numba.
    """
    return importlib.import_module(f".{name}", __package__)


def declared(spec: AgentSpec) -> Capabilities:
    """Return a built-in agent's capabilities. They are empty for a name from another version."""
    return module_of(spec.target).capabilities(spec.options) if spec.target in NAMES else Capabilities()


class BuiltIn:
    """Times a chooser and holds it to the deadline."""

    batches = False

    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        self._chooser = module_of(spec.target).build(game, spec.options, scored=spec.temperature > 0)
        self._forget = getattr(self._chooser, "reset", None)
        self._timeout = timeout
        self._generator = SeededGenerator()
        self._stopwatch = Stopwatch(time.thread_time)
        self._reads_clock = "ms" in spec.options
        # An oracle and a user's rules may keep caches, which would make a second call quicker.
        is_ours = (
            spec.target != "perfect" if game.rules is None else spec.target == "negamax" and game.has_table()
        )
        self._retimer = Retimer() if is_ours and not self._reads_clock else None
        if (start := game.start()).moves():
            with contextlib.suppress(OutOfTimeError):
                self._chooser(start, self._generator.seeded(0), time.perf_counter() + _WARM_UP_SECONDS)
        self.reset()

    def reset(self) -> None:
        if self._forget:
            self._forget()

    def choose(self, position: Position, seed: int, line: Line | None = None) -> Reply:
        try:
            reply, seconds, stalled = self._timed(position, seed)
        except OutOfTimeError:
            return Reply.late(self._timeout)
        if seconds > self._timeout:
            return Reply.late(self._timeout)
        if self._reads_clock:
            reply.stalled_ms = 1000 * stalled
        else:
            seconds -= stalled
        if self._retimer and seconds > self._retimer.longest:
            seconds = self._retimer.confirmed(seconds, lambda: self._time_again(position, seed))
        reply.ms = 1000 * seconds
        reply.drew_random = True  # Every chooser breaks its ties at random.
        reply.stateless = self._forget is None
        return reply

    def _time_again(self, position: Position, seed: int) -> float:
        try:
            _, seconds, stalled = self._timed(position, seed)
        except OutOfTimeError:
            return self._timeout
        return seconds - stalled

    def _timed(self, position: Position, seed: int) -> tuple[Reply, float, float]:
        """Return the chooser's reply, its seconds, and how many of them were stalled."""
        rng = self._generator.seeded(seed)
        # Collecting Plymark's own garbage would show as this agent's worst move.
        collecting = gc.isenabled()
        gc.disable()
        deadline = time.perf_counter() + self._timeout
        self._stopwatch.start()
        try:
            return self._chooser(position, rng, deadline), *self._stopwatch.stop()
        finally:
            if collecting:
                gc.enable()

    def choose_each(self, asked: Asked) -> Replies:
        for position, seed in asked:
            self.reset()
            yield self.choose(position, seed)

    choose_together = choose_each

    def close(self) -> None:
        pass
