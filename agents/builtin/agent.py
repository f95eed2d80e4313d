"""The built-in agents, which run in Plymark's own process."""

import contextlib
import gc
import importlib
import itertools
import time
from types import ModuleType

from ...engine.errors import OutOfTimeError
from ...engine.game import Game
from ...engine.position import Position
from ..protocol import Asked, Capabilities, Replies, Reply
from ..seeding import SeededGenerator
from ..specs.spec import AgentSpec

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
        self._timeout = timeout
        self._generator = SeededGenerator()
        if (start := game.start()).moves():
            with contextlib.suppress(OutOfTimeError):
                self._chooser(start, self._generator.seeded(0), time.perf_counter() + _WARM_UP_SECONDS)

    def reset(self) -> None:
        pass

    def choose(self, position: Position, seed: int) -> Reply:
        rng = self._generator.seeded(seed)
        # Collecting Plymark's own garbage would show as this agent's worst move.
        collecting = gc.isenabled()
        gc.disable()
        began = time.perf_counter()
        try:
            reply = self._chooser(position, rng, began + self._timeout)
            seconds = time.perf_counter() - began
        except OutOfTimeError:
            return Reply.late(self._timeout)
        finally:
            if collecting:
                gc.enable()
        reply.ms = 1000 * seconds
        reply.drew_random = reply.stateless = True  # Every chooser breaks its ties at random.
        return reply if seconds <= self._timeout else Reply.late(self._timeout)

    def choose_each(self, asked: Asked) -> Replies:
        yield from itertools.starmap(self.choose, asked)

    choose_together = choose_each

    def close(self) -> None:
        pass
