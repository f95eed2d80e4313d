"""Talking to a host: our own program that loads a Python or JavaScript bot, and calls and times it.

A host gets a setup message, then bursts `[number of the first, whether to reset, requests, batch seed]`:
JSON lines for Node, pickles for Python. A request is `[position, seed, legal moves]`. The host answers number
N, the setup being 0, with a line `@plymark N JSON`. The mark and the number tell an answer from whatever else
reaches that pipe. The JSON is:

    to the setup     {"resets", "batches", "chooses": whether the bot has reset, choose_batch and choose},
                     perhaps with "warnings", and "advice" to add to each failure; or {"error": why it cannot
                     start}
    after a reset    {"ms"}, and "error" if it failed; the move's deadline runs from there
    to a request     the fields of an Answer

Each line goes out at once, so a hang or a crash is that of the first request unanswered. After a move that is
late, not legal or missing, the host drops the rest of the burst.

A burst with a batch seed is one call, under one number: after the reset come {"ms"}, and "error" if it failed
or else the other fields of each Answer. A Python host takes another setup in place of a burst.
"""

import json
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cloudpickle

from ...engine.game import Game
from ...engine.hosting.node import find_node
from ...engine.hosting.process import GoneError, HostedProcess
from ...engine.position import Position
from ...engine.rules import CLASS_PREFIX
from ..bots.answers import Answer, Request
from ..bots.locating import module_file, pickled_spec, search_path
from ..protocol import Reply
from ..specs.spec import AgentSpec, Kind
from .kaggle.archives import unpack
from .kaggle.submission import configuration, observation

# Nothing that our imports make is garbage, and `main` turns the collector on again.
_PRELUDE = "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]"
_PYTHON_HOST = f"{_PRELUDE}; from {__package__}.python.host import main; main()"


class Hosted:
    def __init__(self, spec: AgentSpec, game: Game, timeout: float) -> None:
        setup: dict[str, Any] = {"name": spec.name, "ms": timeout * 1000, "watched": spec.watched}
        self._encode: Callable[[Any], bytes]
        if spec.kind is Kind.JAVASCRIPT:
            self.command = [find_node(), str(Path(__file__).parent / "javascript" / "host.cjs")]
            self._encode, self._describe = _json_line, _plain_object
            setup |= {"file": str(spec.target), "options": dict(spec.options)}
        else:
            self.command = [sys.executable, "-c", _PYTHON_HOST, *search_path(spec)]
            self._encode = pickle.dumps
            # The bot is pickled apart, to be loaded only once the game's classes are there.
            setup["bot"] = pickled_spec(spec)
            if spec.kind is Kind.KAGGLE:
                self._describe, setup["configuration"] = observation, configuration(spec, game, timeout)
                setup["submission"] = unpack(Path(spec.target))
            else:
                self._describe = _pickled_or_text if _host_finds_class(game, spec) else _text
                setup["game"] = cloudpickle.dumps(game)
        self.farewell = self._encode(None)
        self._setup = self._encode(setup)
        self._game = game
        self._number = 0
        self._resets = self.batches = self.chooses = False
        self._advice = ""

    def greet(self, process: HostedProcess, deadline: float) -> Sequence[str]:
        self._number = 0
        process.send(self._setup)
        message = self._receive(process, deadline)
        if "error" in message:
            raise GoneError(message["error"])
        self._resets = message["resets"]
        self.batches, self.chooses = message.get("batches", False), message.get("chooses", True)
        self._advice = message.get("advice", "")
        return message.get("warnings", ())

    def advice(self, reply: Reply) -> str:
        return self._advice

    def answers(
        self, process: HostedProcess, requests: list[Request], reset: bool, to_reset: float, to_move: float
    ) -> Iterator[Answer]:
        self._send(process, requests, reset := reset and self._resets, None)
        for _ in requests:
            yield self._answer(process, reset, to_reset, to_move)

    def batch(
        self, process: HostedProcess, requests: list[Request], seed: int, to_reset: float, to_move: float
    ) -> list[Answer] | Answer:
        """An answer to each, or else the failure of the call."""
        self._send(process, requests, self._resets, _digits(seed))
        if (call := self._answer(process, self._resets, to_reset, to_move)).error:
            return call
        deadline = time.perf_counter() + to_reset
        return [Answer(call.ms / len(requests), **self._receive(process, deadline)) for _ in requests]

    def _send(self, process: HostedProcess, requests: list[Request], reset: bool, batch: str | None) -> None:
        # Plain text: the host cannot always import a game's own class of moves, such as a StrEnum.
        burst = [
            (self._describe(self._game, position), _digits(seed), tuple(map(str.__str__, legal)))
            for position, seed, legal in requests
        ]
        process.send(self._encode((self._number + 1, reset, burst, batch)))

    def _answer(self, process: HostedProcess, reset: bool, to_reset: float, to_move: float) -> Answer:
        self._number += 1
        if reset and "error" in (message := self._receive(process, time.perf_counter() + to_reset)):
            return Answer(0.0, error=message["error"])
        return Answer(**self._receive(process, time.perf_counter() + to_move))

    def _receive(self, process: HostedProcess, deadline: float) -> dict[str, Any]:
        mark = b"@plymark %d " % self._number
        while True:
            noise, marked, message = process.line(deadline).partition(mark)
            if noise or not marked:
                process.keep(noise + b"\n")
            if marked:
                try:
                    return json.loads(message.decode())
                except ValueError:
                    raise GoneError("Its output ran into its answer.") from None


def _digits(seed: int) -> str:
    return (seed % 2**128).to_bytes(16).hex()


def _plain_object(game: Game, position: Position) -> dict[str, Any]:
    """The host adds `moves`."""
    return {**game.fields(position), "text": str(game.own(position)), "player": position.player}


def _host_finds_class(game: Game, spec: AgentSpec) -> bool:
    """A pickled position names its module. A class given in Python may come from one that no import finds."""
    if not (game.rules and game.rules.address.startswith(CLASS_PREFIX)):
        return True
    home = type(game.own(game.start())).__module__
    return home == "__main__" or module_file(home, search_path(spec)) is not None


def _text(game: Game, position: Position) -> str:
    return str(position)


def _pickled_or_text(game: Game, position: Position) -> bytes | str:
    own = game.own(position)
    try:
        # A class from a script or a notebook has no module to be imported from.
        return (cloudpickle if type(own).__module__ == "__main__" else pickle).dumps(own)
    except (pickle.PicklingError, AttributeError, TypeError):
        return str(position)


def _json_line(message: Any) -> bytes:
    return json.dumps(message, default=_json_value, separators=(",", ":")).encode() + b"\n"


def _json_value(value: Any) -> Any:
    """TOML has dates, and NumPy has numbers, that JSON does not."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
