"""An agent that the page may play."""

import contextlib
import functools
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
from .worker import JsonObject, Worker

_GRACE_SECONDS = 1.0
"""The wait past the deadline, so that a move that is only a little late is reported as a timeout."""
_SLOW_START_SECONDS = 3.0
"""Once a bot has been starting for this long, the page offers to try again."""
_WARM_UP_ADVICE = "If only its first move is slow, try again: it will then warm up first, untimed."


class Turn(NamedTuple):
    """What sets one request for a move apart from another in the same position."""

    seed: int
    round: int
    """A change of round resets the agent."""
    attempt: int
    """A change of attempt asks the agent again."""


class Opponent:
    """An agent that starts when first needed, and again after an edit to its files."""

    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        self.spec = spec
        self._new_runner = functools.partial(_Runner, spec, game, timeout)
        self._runner = self._new_runner()
        self._turn: Turn | None = None

    @property
    def stage(self) -> str:
        """Return what the move is waiting for: starting, loading-slowly, warming, thinking or late."""
        return self._runner.stage

    def start(self) -> None:
        self._runner.start()

    def warm_up(self) -> JsonObject | None:
        """Start the agent while the person thinks. A failure is reported when a move is asked for."""
        return self._runner.warm_up()

    def reply(self, position: Position, turn: Turn) -> JsonObject | None:
        """Return the agent's move or its failure, or None while it thinks."""
        if turn != self._turn:
            self._turn = turn
            if self._runner.is_edited():
                # The new code gets a new thread, since the old code may be hanging in its import.
                old, self._runner = self._runner, self._new_runner()
                old.close()
        return self._runner.reply(position, turn)

    def close(self) -> None:
        self._runner.close()


class _Runner:
    """Runs one version of an agent's code in a thread of its own, and restarts it after a crash."""

    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        self.spec = spec
        self._game, self._timeout = game, timeout
        self._worker = Worker()
        self._agent: Agent | None = None
        self._read = Dependencies()
        self._start_began: float | None = None
        self._round: int | None = None
        """The round of the last move asked for. It is None until the running agent has been asked."""
        self._asked: tuple[float, bool] | None = None
        """While a move is being asked for, this holds when that began, and whether it is the first."""
        self._warms_up = False
        """It warms up only after a first move has failed, since a hung bot would waste that time too."""
        self._closed = threading.Event()

    @property
    def stage(self) -> str:
        if self._agent is None:
            began = self._start_began
            is_slow = self.spec.is_bot and began and time.monotonic() - began > _SLOW_START_SECONDS
            return "loading-slowly" if is_slow else "starting"
        began, is_first = self._asked or (time.monotonic(), False)
        if time.monotonic() - began > self._timeout + _GRACE_SECONDS:
            return "late"
        return "warming" if is_first and self._warms_up else "thinking"

    def start(self) -> Agent:
        if (agent := self._agent) is None:
            self._read, self._round = Dependencies(), None
            for file in source_files(self.spec):
                self._read.add(entry_for(DATA, str(file)))
            self._start_began = time.monotonic()
            try:
                with recording(self._read):
                    agent = start_agent(self.spec, self._game, self._timeout, warm_up=self._warms_up)
                self._agent = agent
            finally:
                self._start_began = None
            if self._closed.is_set():
                agent.close()
        return agent

    def warm_up(self) -> JsonObject | None:
        return self._worker.ask("start", self._try_to_start)

    def reply(self, position: Position, turn: Turn) -> JsonObject | None:
        return self._worker.ask((str(position), turn), lambda: self._reply(position, turn))

    def is_edited(self) -> bool:
        return bool(changed(self._read.digests()))

    def close(self) -> None:
        self._closed.set()
        self._stop()

    def _stop(self) -> None:
        agent, self._agent = self._agent, None
        if agent:
            agent.close()

    def _try_to_start(self) -> JsonObject:
        with contextlib.suppress(PlymarkError):
            self.start()
        return {"ready": self._agent is not None}

    def _reply(self, position: Position, turn: Turn) -> JsonObject:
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
            # The fix may be in a file that Plymark cannot see it read, such as an engine's weights.
            self._stop()
        elif reply.status == Status.TIMEOUT and was_cold and self.spec.is_bot:
            self._warms_up = True
            self._stop()
            reply.detail += f"\n{_WARM_UP_ADVICE}"
        fields = ("move", "ms", "nodes", "depth", "unproved") if reply.status == Status.OK else ("detail",)
        return {name: getattr(reply, name) for name in ("status", *fields)}
