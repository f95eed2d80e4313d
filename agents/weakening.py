"""The harness's own options, which weaken any agent."""

import time

from ..engine.position import Position
from .protocol import Agent, Reply
from .seeding import Dice, digest, pick
from .spec import AgentSpec, Kind


class Weakened:
    def __init__(self, agent: Agent, spec: AgentSpec) -> None:
        self._agent = agent
        self._spec = spec
        self._dice = Dice()

    def reset(self) -> None:
        self._agent.reset()

    def choose(self, position: Position, seed: int) -> Reply:
        # Its own stream, so that the other moves are the very ones that the plain agent plays.
        rng = self._dice.seeded(digest("weakening", seed))
        began = time.perf_counter()
        if rng.random() < self._spec.noise:
            move = pick(position.moves(), rng)
            nodes = 0 if self._spec.kind == Kind.BUILT_IN else None
            return Reply(move, nodes=nodes, ms=1000 * (time.perf_counter() - began))
        return self._agent.choose(position, seed)

    def close(self) -> None:
        self._agent.close()
