"""Finding a game by its spec."""

import copyreg
import dataclasses
import functools
import importlib
import re
import threading
from pathlib import Path
from typing import Any

from .errors import PlymarkError, quoted, unknown
from .game import Game, UserOracle
from .hosting.dependencies import changed
from .options import read_options
from .position import Position, identity
from .rules import CLASS_PREFIX, MAX_POSITIONS, Rules
from .validation.watchdog import deadline, rules_seconds

BUILT_IN = {"shift-three": "shift_three", "qubic": "qubic", "connect-four": "connect_four"}

_ENTRY_POINTS = "plymark.games"
_OWN_SYNTAX = ("openspiel:", CLASS_PREFIX)
_MOST_POSITIONS = 1_000_000_000
_FILE = re.compile(r"(?P<path>.+?\.(?P<suffix>py|[cm]?js))(?::(?P<name>[\w$.]*))?", re.IGNORECASE)
_WITH_OPTIONS = re.compile(r"(?P<source>.+?):(?P<options>\s*[\w$]+\s*=.*)")

_lock = threading.RLock()
_rules: dict[str, Rules] = {}
"""The loaded rules by their spec, with its path made absolute."""


def load_game(name: str | type[Position] | Game, *, max_positions: int | None = None) -> Game:
    """Return the game that a spec such as `shift-three` or `games/nim.py:Nim` names, or that a class defines.

    A game that is not built in is explored when its oracle is first needed, up to `max_positions`.
    """
    check_limit(max_positions)
    if isinstance(name, Game) and (max_positions is None or not name.address):
        return name
    spec = _spec(name)
    if module := BUILT_IN.get(spec.lower()):
        return importlib.import_module(f".games.{module}", __package__).GAME
    with _lock:
        rules = _external_rules(spec)
        label = name.name if isinstance(name, Game) else spec
        return _game(
            rules, max_positions or MAX_POSITIONS, rules.name if spec.startswith(CLASS_PREFIX) else label
        )


@functools.lru_cache(maxsize=8)
def with_oracle(game: Game, user_oracle: UserOracle | None) -> Game:
    return dataclasses.replace(game, user_oracle=user_oracle) if user_oracle else game


def _load_again(spec: str, max_positions: int | None, user_oracle: UserOracle | None, seconds: float) -> Game:
    with deadline(seconds):
        return with_oracle(load_game(spec, max_positions=max_positions), user_oracle)


# A pickled game is loaded again, so its tables and kernels are not copied.
copyreg.pickle(
    Game,
    lambda game: (
        _load_again,
        (game.address or game.name, game.max_positions, game.user_oracle, rules_seconds()),
    ),
)


def load_rules(name: str | type[Position] | Game) -> Rules:
    """Return a game's rules without checking or exploring them."""
    spec = _spec(name)
    if spec.lower() not in BUILT_IN and not (isinstance(name, Game) and not name.address):
        with _lock:
            return _external_rules(spec)
    game = load_game(name)
    return Rules(
        name=game.name,
        address=game.name,
        title=game.title,
        start=game.start,
        parse=game.read,
        identity=identity,
    )


def check_limit(max_positions: int | None) -> int | None:
    if max_positions is not None and not 1 <= max_positions <= _MOST_POSITIONS:
        raise PlymarkError(f"--max-positions must be from 1 to {_MOST_POSITIONS:,}, not {max_positions}.")
    return max_positions


def _spec(name: str | type[Position] | Game) -> str:
    if isinstance(name, type):
        return _class_address(name)
    if not isinstance(name, str | Path | Game):
        raise PlymarkError(f"A game is a spec such as 'shift-three', or a class; not {name!r:.60}.")
    return (name.address or name.name) if isinstance(name, Game) else str(name).strip()


@functools.cache
def _class_address(position_class: type) -> str:
    from .adapters.python import class_address

    return class_address(position_class)


@functools.lru_cache(maxsize=128)
def _game(rules: Rules, limit: int, name: str) -> Game:
    """Return the game under this name. Two names, such as a relative and an absolute path, share a table."""
    from .adapters.games import game_of

    if name == rules.name:
        return game_of(rules, limit)
    return dataclasses.replace(_game(rules, limit, rules.name), name=name)


def _external_rules(spec: str) -> Rules:
    source, written = _split_options(spec)
    key = source
    if file := None if spec.lower().startswith(_OWN_SYNTAX) else _FILE.fullmatch(source):
        path = Path(file["path"]).expanduser().resolve()
        if not path.is_file():
            raise PlymarkError(f"There is no game file {quoted(file['path'])}: looked for {path}.")
        key = f"{path}:{file['name']}" if file["name"] else str(path)
    file, key = file and _FILE.fullmatch(key), key + written
    try:
        if key not in _rules or (file and changed(_rules[key].dependencies.digests())):
            rules = _read_rules(spec, source, file, read_options(written[1:]))
            if written:
                # Caches, baselines and workers tell rules apart by these.
                parts = {
                    name: getattr(rules, name) + written for name in ("address", "title", "content", "code")
                }
                rules = dataclasses.replace(rules, **parts)
            _rules[key] = _rules[rules.address] = rules
    except OSError as error:
        raise PlymarkError(f"Cannot read {error.filename or spec}: {error.strerror}.") from error
    return _rules[key]


def _split_options(spec: str) -> tuple[str, str]:
    """Return a spec without its options, and those as `:OPTION=VALUE,…` in a fixed order, or else ""."""
    found = _WITH_OPTIONS.fullmatch(spec)
    if not found or spec.lower().startswith(_OWN_SYNTAX):
        return spec, ""
    if found["source"].lower() in BUILT_IN:
        raise PlymarkError(f"The game {found['source']} takes no options.")
    if any(isinstance(value, list) for value in read_options(found["options"]).values()):
        raise PlymarkError(f"An option of the rules takes one value, but {quoted(spec)} gives a range.")
    items = (re.sub(r"\s*=\s*", "=", item.strip(), count=1) for item in found["options"].split(","))
    return found["source"], ":" + ",".join(sorted(items))


def _read_rules(spec: str, source: str, file: re.Match[str] | None, options: dict[str, Any]) -> Rules:
    from .adapters import javascript, openspiel, python

    if file:
        read = python.file_rules if file["suffix"].lower() == "py" else javascript.javascript_rules
        return read(spec, Path(file["path"]), file["name"] or "", options)
    if spec.lower().startswith("openspiel:"):
        return openspiel.openspiel_rules(
            spec, re.sub(r"\s*([(),=])\s*", r"\1", spec.partition(":")[2].strip())
        )
    if spec.startswith(CLASS_PREFIX):
        return python.class_rules(spec)
    from importlib.metadata import entry_points

    installed = entry_points(group=_ENTRY_POINTS)
    if source in installed.names:
        return python.entry_point_rules(spec, installed[source], options)
    known = [*BUILT_IN, *sorted(installed.names)]
    raise PlymarkError(
        f"{unknown('game', source, known, guess=openspiel.near_spec(source))} "
        "Or give your own rules, as FILE.py:CLASS or FILE.js, or openspiel:NAME."
    )
