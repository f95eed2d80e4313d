"""The process that a Python bot runs in. `kinds/hosts.py` is the other end, and describes the messages."""

import contextlib
import faulthandler
import functools
import gc
import io
import json
import math
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

from ....engine.errors import PlymarkError
from ...stalls import Stopwatch
from ..replies import is_unreachable
from .bot import run_lanes
from .game_modules import GameModules
from .global_seeds import HostSeeds
from .torch_mode import NOTICE, EvaluationMode
from .tracebacks import cause_and_place

Message = dict[str, Any]


def main() -> None:
    gc.freeze()  # So that no collection during a move spends time on our own modules.
    gc.enable()
    requests, answers = _take_pipes()
    del sys.argv[1:]  # A bot may parse its arguments when it is imported.
    host = _Host(answers)
    if host.load(pickle.load(requests)):
        while burst := pickle.load(requests):
            host.answer(*burst)


class _Host:
    _bot: Any
    """A PythonBot, or an object with the same members."""
    _game: GameModules | None = None

    def __init__(self, answers: BinaryIO) -> None:
        self._answers, self._seeds = answers, HostSeeds()
        self._stopwatch, self._mode = Stopwatch(), EvaluationMode()

    def load(self, setup: Message) -> bool:
        """Load the bot, and return whether that worked."""
        self._ms = setup["ms"]
        try:
            if "game" in setup:
                self._game = GameModules(pickle.loads(setup["game"]))
            self._seeds.seed(0)  # For random tables that it makes when it is imported.
            self._bot = setup["load"](pickle.loads(setup["spec"]))
        except BaseException as error:
            self._send(0, {"error": str(error) if isinstance(error, PlymarkError) else _report(error)})
            return False
        self._watch = self._bot.watch
        self._send(0, vars(self._bot.greeting))
        return True

    def answer(
        self, first: int, reset: bool, requests: Sequence[Any], batch_seed: str | None, concurrency: int = 0
    ) -> None:
        bot, position_of = self._bot, self._game.position if self._game else lambda sent: sent
        if concurrency:
            asked = [(position_of(sent), int(digits, 16), line) for sent, digits, _, line in requests]
            return run_lanes(concurrency, functools.partial(self._lane, first, enumerate(asked)))
        if batch_seed:
            seed = int(batch_seed, 16)
            if not reset or self._reset(first, seed):
                sent, *_, lines = zip(*requests, strict=True)
                call = bot.call_for_batch(list(map(position_of, sent)), seed, lines)
                timed = self._timed(call, seed, lambda listed: {"each": list(map(bot.fields_of, listed))})
                facts = self._watch.take_facts() if self._watch else {}
                if self._mode.mattered:
                    facts["warnings"] = [NOTICE]
                each = [fields | facts for fields in timed.pop("each", [])]
                for message in (timed, *each):
                    self._send(first, message)
            return
        for number, (sent, digits, legal, line) in enumerate(requests, first):
            seed = int(digits, 16)
            if reset and not self._reset(number, seed):
                break
            answer = self._timed(bot.call_for(position_of(sent), seed, line), seed, bot.fields_of)
            if self._watch:
                answer |= self._watch.take_facts()
            if self._mode.mattered:
                answer["warnings"] = [NOTICE]
            self._send(number, answer)
            has_move = "by_policy" in answer or ("wrong" not in answer and answer.get("move") in legal)
            if not has_move or answer["ms"] > self._ms:
                break

    async def _lane(self, number: int, waiting: Iterator[tuple[int, tuple[Any, int, Any]]]) -> None:
        """Answer requests one after another. The other lanes take theirs from the same iterator."""
        import asyncio

        for at, (position, seed, line) in waiting:
            self._seeds.seed(seed)
            self._mode.start()
            began, deadline = time.perf_counter(), asyncio.timeout(self._ms / 1000)
            try:
                async with deadline:
                    fields = self._bot.fields_of(await self._bot.call_in_loop(position, seed, line))
            except BaseException as error:
                fields = {} if deadline.expired() else _failure(error)
            ms = math.inf if deadline.expired() else 1000 * (time.perf_counter() - began)
            self._send(number, {"at": at, "ms": ms, **fields})

    def _reset(self, number: int, seed: int) -> bool:
        self._send(number, answer := self._timed(self._bot.reset, seed >> 32, lambda _: {}))
        return "error" not in answer

    def _timed(self, call: Callable[[], Any], seed: int, fields_of: Callable[[Any], Message]) -> Message:
        self._seeds.seed(seed)
        if self._watch:
            with self._watch.call():
                return self._call(call, fields_of)
        return self._call(call, fields_of)

    def _call(self, call: Callable[[], Any], fields_of: Callable[[Any], Message]) -> Message:
        if self._game:  # A Kaggle submission plays as it would there.
            self._mode.start()
        self._stopwatch.start()
        try:
            returned = call()
            seconds, stalled = self._stopwatch.stop()
            message = {"ms": seconds * 1000, **fields_of(returned)}
        except BaseException as error:
            return {"ms": self._stopwatch.stop()[0] * 1000, **_failure(error)}
        if stalled:
            message["stalled_ms"] = stalled * 1000
        self._mode.settle()
        return message

    def _send(self, number: int, message: Message) -> None:
        # The usual answer is written in half the time. An answer of a batch has no "ms".
        if len(message) == 2 and "move" in message and "ms" in message:
            text = f'{{"ms": {message["ms"]}, "move": {json.dumps(message["move"])}}}'
        else:
            text = json.dumps(message)
        self._answers.write(b"@plymark %d %b\n" % (number, text.encode()))
        self._answers.flush()


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes for ourselves. The bot reads nothing, and all that it prints is error output."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    faulthandler.enable(all_threads=False)
    return requests, answers


def _failure(error: BaseException) -> Message:
    return {"error": _report(error), "unreachable": is_unreachable(error)}


def _report(error: BaseException) -> str:
    """Print where in the bot it happened, and return the cause."""
    cause, place = cause_and_place(error)
    with contextlib.suppress(OSError, ValueError):  # The bot may have closed these.
        sys.stdout.flush()
        os.write(2, b"\n" + place.encode(errors="backslashreplace"))
    return cause
