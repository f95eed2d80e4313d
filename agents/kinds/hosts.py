"""The connection to a host: our own program that loads a Python or JavaScript bot, and calls and times it.

A host gets a setup message, then bursts `[number of the first, whether to reset, requests, batch seed]`:
JSON lines for Node, pickles for Python. A request is `[position, seed, legal moves, line]`. The host answers
number N, the setup being 0, with a line `@plymark N JSON`. The mark and the number tell an answer from
whatever else reaches that pipe. The JSON is:

    to the setup     the fields of a Greeting, or {"error": why it cannot start}
    after a reset    {"ms"}, and "error" if it failed; the move's deadline runs from there
    to a request     the fields of a RawReply

Each line goes out at once, so a hang or a crash belongs to the first unanswered request. After a move that is
late, not legal or missing, the host drops the rest of the burst.

A burst with a batch seed is one call, under one number: after the reset come {"ms"}, and "error" if it failed
or else the other fields of each RawReply.

A fifth item, the concurrency, asks for so many calls at a time, begun in order and under one number. Each
answer has its request's place as "at". The host holds each call to its deadline, and drops none.
"""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...engine.hosting.process import GoneError, HostedProcess
from ...engine.position import Position
from .protocol import Request, Waits
from .replies import Greeting, RawReply


class HostConnection:
    def __init__(
        self,
        command: Sequence[str],
        folder: str,
        setup: Mapping[str, Any],
        encode: Callable[[Any], bytes],
        describe: Callable[[Position], Any],
    ) -> None:
        """`encode` turns a message into bytes, and `describe` gives a position as the host takes it."""
        self.command, self.folder, self.quit_message = command, folder, encode(None)
        self._setup, self._encode, self._describe = encode(setup), encode, describe
        self._number = 0
        self._resets = False

    def start(self, process: HostedProcess, deadline: float) -> Greeting:
        self._number = 0
        process.send(self._setup)
        if "error" in (message := self._receive(process, deadline)):
            raise GoneError(message["error"])
        self._resets = message.get("resets", False)
        return Greeting(**message)

    def ask(
        self, process: HostedProcess, requests: Sequence[Request], reset: bool, waits: Waits
    ) -> Iterator[RawReply]:
        self._send(process, requests, reset := reset and self._resets, None)
        for _ in requests:
            yield self._reply(process, reset, waits)

    def ask_batch(
        self, process: HostedProcess, requests: Sequence[Request], seed: int, waits: Waits
    ) -> list[RawReply] | RawReply:
        """Call `choose_batch`. Return a reply to each request, or the failure of the whole call."""
        self._send(process, requests, self._resets, _hex(seed))
        if (call := self._reply(process, self._resets, waits)).error:
            return call
        deadline = time.perf_counter() + waits.reset_seconds
        ms, stalled_ms = call.ms / len(requests), call.stalled_ms / len(requests)
        return [RawReply(ms, stalled_ms=stalled_ms, **self._receive(process, deadline)) for _ in requests]

    def ask_at_once(
        self, process: HostedProcess, requests: Sequence[Request], concurrency: int, seconds: float
    ) -> Iterator[tuple[int, RawReply]]:
        """Yield the place of each request and its reply, as the calls end."""
        self._send(process, requests, False, None, concurrency)
        self._number += 1
        for _ in requests:
            message = self._receive(process, time.perf_counter() + seconds)
            yield message.pop("at"), RawReply(**message)

    def _send(
        self, process: HostedProcess, requests: Sequence[Request], reset: bool, *manner: str | int | None
    ) -> None:
        burst = [
            (self._describe(position), _hex(seed), _plain(legal), line and _plain(line))
            for position, seed, legal, line in requests
        ]
        process.send(self._encode((self._number + 1, reset, burst, *manner)))

    def _reply(self, process: HostedProcess, reset: bool, waits: Waits) -> RawReply:
        self._number += 1
        if reset and "error" in (
            message := self._receive(process, time.perf_counter() + waits.reset_seconds)
        ):
            return RawReply(0.0, error=message["error"], unreachable=message.get("unreachable", False))
        return RawReply(**self._receive(process, time.perf_counter() + waits.move_seconds))

    def _receive(self, process: HostedProcess, deadline: float) -> dict[str, Any]:
        mark = b"@plymark %d " % self._number
        while True:
            printed, marked, message = process.line(deadline).partition(mark)
            if printed or not marked:
                process.keep(printed + b"\n")
            if marked:
                try:
                    return json.loads(message.decode())
                except ValueError:
                    raise GoneError("Something that it printed was mixed into its answer.") from None


def _plain(moves: Sequence[str]) -> tuple[str, ...]:
    """Return moves as plain text. The host cannot always import a game's class for them."""
    return tuple(map(str.__str__, moves))


def _hex(seed: int) -> str:
    return (seed % 2**128).to_bytes(16).hex()
