"""Whether a bot has an option of its own by some name. We start it and watch: its source is not read."""

import contextlib
import inspect
import os
import time
from dataclasses import replace
from typing import Any

from ...engine.errors import PlymarkError, quoted
from ...engine.game import Game
from ..protocol import Agent, Status
from ..specs.spec import AgentSpec, Kind
from .in_process import InProcessBot
from .supervisor import SupervisedBot
from .warm_up import practice_game

_WATCH_SECONDS = 1.0
_MOVE_SECONDS = 2.0
# The JavaScript host knows these two as well.
_WATCH_KEY = "plymark.watch"
_READ_MARK = "plymark: the watched option was read"


class _WatchedName(str):
    """A key that notices being looked up, since `**options` is always a plain dict."""

    __hash__ = str.__hash__
    process_id = 0
    was_read = False

    def __eq__(self, other: object) -> bool:
        if is_equal := super().__eq__(other) is True:
            self.was_read = True
            if os.getpid() != self.process_id:
                # The bot could catch an exception.
                os.write(2, _READ_MARK.encode())
                os._exit(1)
        return is_equal


def has_option(spec: AgentSpec, game: Game, name: str, value: Any) -> bool | None:
    """Return whether the bot declares the option, or reads it when it is given this value.

    None means that the bot cannot start or move. The cause is reported when it has to play.
    """
    if spec.kind is Kind.PYTHON_OBJECT and (declared := _declares(spec.target, name)) is not None:
        return declared
    key = _WatchedName(name)
    key.process_id = os.getpid()
    options = {other: each for other, each in spec.options.items() if other != name} | {key: value}
    if spec.kind is Kind.JAVASCRIPT:
        options[_WATCH_KEY] = name
    try:
        with contextlib.closing(_start(replace(spec, options=options), game)) as bot:
            # These two refuse to start with an option that they do not list.
            is_read = spec.kind in (Kind.UGI, Kind.KAGGLE) or _reads_in_play(bot, game)
        return key.was_read or is_read
    except PlymarkError as error:
        if _READ_MARK in str(error) or key.was_read:
            return True
        return False if f"option {quoted(name)}" in str(error) else None


def _start(spec: AgentSpec, game: Game) -> Agent:
    try:
        bot = SupervisedBot(spec, game, _MOVE_SECONDS)
    except PlymarkError as error:
        if spec.kind is Kind.PYTHON_OBJECT and "cannot be pickled" in str(error):
            return InProcessBot(spec, game, _MOVE_SECONDS)
        raise
    bot.skip_warm_up()
    return bot


def _reads_in_play(bot: Agent, game: Game) -> bool | None:
    """Ask about a random game from both ends, since a bot may use an option only early or only late."""
    positions = practice_game(game)
    deadline = time.perf_counter() + _WATCH_SECONDS
    has_moved = False
    while positions:
        for position in [positions.pop(), *positions[:1]]:
            reply = bot.choose(position, 0)
            if _READ_MARK in reply.detail:
                return True
            has_moved |= reply.status in (Status.OK, Status.ILLEGAL)
        positions = positions[1:] if time.perf_counter() < deadline else []
    return False if has_moved else None


def _declares(bot: Any, name: str) -> bool | None:
    """Return what an object's signatures say, or None if only running it can tell."""
    methods = [getattr(bot, each) for each in ("choose", "choose_batch") if hasattr(bot, each)]
    try:
        parameters = [p for each in methods or [bot] for p in inspect.signature(each).parameters.values()]
    except (TypeError, ValueError):
        return None
    if any(each.name == name for each in parameters):
        return True
    if inspect.isclass(bot) or any(each.kind is each.VAR_KEYWORD for each in parameters):
        return None
    return False
