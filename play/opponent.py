"""An agent that the page may play."""

import contextlib
import threading
import time
from typing import NamedTuple

from ..agents.bots.requirements import source_files
from ..agents.protocol import Agent, Reply, Status
from ..agents.specs.spec import AgentSpec
from ..agents.start import start_agent
from ..engine.errors import PlymarkError
from ..engine.game import Game
from ..engine.hosting.dependencies import Dependencies, changed, entry_for, recording
from ..engine.hosting.recorder import DATA
from ..engine.position import Position
from .worker import Answer, Worker

_GRACE_SECONDS = 1.0
"""Past the deadline, for a move that is merely late to be reported as such."""
_SLOW_START = "If only its first move is slow, try again: it will then warm up first, untimed."


class Turn(NamedTuple):
    """What sets one request for a move apart from another in the same position."""

    seed: int
    round: int
    """A new one resets the agent."""
    attempt: int
    """A new one has it asked again."""


class Opponent:
    """Starts when first needed, and again after an edit or a crash. It thinks in a thread of its own."""

    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        self.spec = spec
        self._game, self._timeout = game, timeout
        self._worker = Worker()
        self._agent: Agent | None = None
        self._read = Dependencies()
        self._turn: Turn | None = None
        self._round: int | None = None
        """None until the running agent has been asked for a move."""
        self._asked: tuple[float, bool] | None = None
        """While it is being asked: since when, and whether for the first time."""
        self._warms_up = False
        """Only once a first move has failed for want of it, since a hung bot would spend that time too."""
        self._closed = threading.Event()

    @property
    def stage(self) -> str:
        """What a move that has not come is waiting for: `starting`, `warming`, `thinking` or `late`."""
        if self._agent is None:
            return "starting"
        began, is_first = self._asked or (time.monotonic(), False)
        if time.monotonic() - began > self._timeout + _GRACE_SECONDS:
            return "late"
        return "warming" if is_first and self._warms_up else "thinking"

    def start(self) -> Agent:
        if (agent := self._agent) is None:
            self._read, self._round = Dependencies(), None
            for file in source_files(self.spec):
                self._read.add(entry_for(DATA, str(file)))
            with recording(self._read):
                self._agent = agent = start_agent(
                    self.spec, self._game, self._timeout, warm_up=self._warms_up
                )
            if self._closed.is_set():
                agent.close()
        return agent

    def warm_up(self) -> Answer | None:
        """Start while the person thinks. A failure is told when a move is asked for."""
        return self._worker.ask("start", self._try_to_start)

    def reply(self, position: Position, turn: Turn) -> Answer | None:
        """Its move or its failure; None while it thinks."""
        if turn != self._turn:
            self._turn = turn
            # Here and not in its thread, which the old code may be holding up.
            if changed(self._read.digests()):
                self._warms_up = False
                self._stop()
        return self._worker.ask((str(position), turn), lambda: self._reply(position, turn))

    def close(self) -> None:
        self._closed.set()
        self._stop()

    def _stop(self) -> None:
        agent, self._agent = self._agent, None
        if agent:
            agent.close()

    def _try_to_start(self) -> Answer:
        with contextlib.suppress(PlymarkError):
            self.start()
        return {"ready": self._agent is not None}

    def _reply(self, position: Position, turn: Turn) -> Answer:
        is_first = False
        try:
            agent = self.start()
            is_first = self._round is None
            self._asked = time.monotonic(), is_first
            if turn.round != self._round:
                self._round = turn.round
                agent.reset()
            reply = agent.choose(position, turn.seed)
        except PlymarkError as error:
            reply = Reply("", status=Status.CRASH, detail=str(error))
        finally:
            self._asked = None
        was_cold = is_first and not self._warms_up
        if reply.status in (Status.CRASH, Status.ILLEGAL):
            # The cure may lie in a file that Plymark cannot see it read, such as an engine's weights.
            self._stop()
        elif reply.status == Status.TIMEOUT and was_cold and self.spec.is_bot:
            self._warms_up = True
            self._stop()
            reply.detail += f"\n{_SLOW_START}"
        told = ("move", "ms", "nodes", "depth", "unproved") if reply.status == Status.OK else ("detail",)
        return {name: getattr(reply, name) for name in ("status", *told)}
