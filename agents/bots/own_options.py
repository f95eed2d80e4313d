"""Whether a bot has an option of its own by some name. We start it and watch: its source is not read."""

import contextlib
import inspect
import os
import time
from dataclasses import replace
from typing import Any

from ...engine.errors import PlymarkError, quoted
from ...engine.game import Game
from ..kinds.registry import kind_of
from ..kinds.watched_names import READ_MARK, WatchedName
from ..protocol import Agent, Status
from ..specs.spec import AgentSpec
from .calls import current_calls
from .in_process import InProcessBot
from .supervisor import SupervisedBot
from .warm_up import warm_up_game

_WATCH_SECONDS = 1.0
_MOVE_SECONDS = 2.0


def has_option(spec: AgentSpec, game: Game, name: str, value: Any) -> bool | None:
    """Return whether the bot declares the option, or reads it when it is given this value.

    None means that the bot cannot start or move. The cause is reported when it has to play.
    """
    if spec.is_object and (declared := _declares(spec.target, name)) is not None:
        return declared
    key = WatchedName(name)
    key.process_id = os.getpid()
    options = {other: each for other, each in spec.options.items() if other != name} | {key: value}
    try:
        with contextlib.closing(_start(replace(spec, options=options), game)) as bot:
            # Where calls cost money, a bot that accepts the option is taken to read it.
            is_declared = kind_of(spec).lists_options or bool(current_calls().concurrency)
            is_read = is_declared or _reads_in_play(bot, game)
        return key.was_read or is_read
    except PlymarkError as error:
        if READ_MARK in str(error) or key.was_read:
            return True
        return False if f"option {quoted(name)}" in str(error) else None


def _start(spec: AgentSpec, game: Game) -> Agent:
    try:
        bot = SupervisedBot(spec, game, _MOVE_SECONDS)
    except PlymarkError as error:
        if spec.is_object and "cannot be pickled" in str(error):
            return InProcessBot(spec, game, _MOVE_SECONDS)
        raise
    bot.skip_warm_up()
    return bot


def _reads_in_play(bot: Agent, game: Game) -> bool | None:
    """Ask about a random game from both ends, since a bot may use an option only early or only late."""
    positions = warm_up_game(game)
    deadline = time.perf_counter() + _WATCH_SECONDS
    has_moved = False
    while positions:
        for position in [positions.pop(), *positions[:1]]:
            reply = bot.choose(position, 0)
            if READ_MARK in reply.detail:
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
