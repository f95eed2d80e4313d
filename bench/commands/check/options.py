"""A check's own options, from the caller or from the game's `check` table."""

import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ....agents.registry import Agents
from ....agents.specs.options import Number
from ....engine.errors import PlymarkError, unknown
from ...config import GAME_KEYS, Config, Filed, Keys, checked_table
from ...settings import StrPath, flag
from ..exploit.command import MAX_CALLS, seats_named
from ..match.games import MAX_GAMES
from ..match.sprt import Hypotheses, read_hypotheses
from .paired import DEFAULT_MARGIN

_SHARE, _POSITIVE = Number(0, 1, whole=False), Number(0, whole=False)
LIMITS = {
    "min_optimal": _SHARE,
    "min_score": _SHARE,
    "max_failures": Number(0),
    "max_blunders": _SHARE,
    "max_p95_ms": _POSITIVE,
    "max_nodes_ratio": _POSITIVE,
    "max_time_ratio": Number(0.001, whole=False),
}
"""Each is one number, or a table of numbers by label."""
_READERS: dict[str, Callable[[Any], Any]] = {"unbeatable": seats_named, "sprt": lambda given: _bounds(given)}
"""The limits that are no number. They too may be tables by label."""
WHOLE_GAME_LIMITS = {"min_score", "sprt", "unbeatable"}

_NUMBERS = {
    "margin": Number(0, 0.99, whole=False),
    "games": Number(1, MAX_GAMES),
    "calls": Number(1, MAX_CALLS),
    "probes": Number(0, 100_000),
    "baseline_games": Number(0, 100_000),
}
_KEYS: Keys = {
    "baseline": (str | bool, "a path, or false"),
    "agents": (list[str], 'a list of labels or specs, such as ["easy", "hard"]'),
    **dict.fromkeys(("versus", "reference", "opponent"), (str, "an agent's spec")),
    **dict.fromkeys(("strict", "partial"), (bool, "true or false")),
    **dict.fromkeys(LIMITS | _NUMBERS, (Any, "a number")),
    "unbeatable": (str | dict[str, str], '"first", "second" or "both"'),
    "sprt": (Any, "two bounds"),
    **{name: GAME_KEYS[name] for name in ("positions", "sample", "seed", "timeout")},
}

ByAgent = float | Mapping[str, float] | None
"""One limit for every agent, or a limit for each of some labels."""


@dataclass(frozen=True)
class CheckOptions:
    agents: Agents = None
    baseline: StrPath | Literal[False] | None = None
    partial: bool = False
    margin: float = DEFAULT_MARGIN
    strict: bool = False
    versus: Agents = None
    games: int | None = None
    calls: int | None = None
    reference: Agents = None
    probes: int | None = None
    baseline_games: int | None = None
    opponent: str | None = None
    min_optimal: ByAgent = None
    min_score: ByAgent = None
    max_failures: ByAgent = None
    max_blunders: ByAgent = None
    max_p95_ms: ByAgent = None
    max_nodes_ratio: ByAgent = None
    max_time_ratio: ByAgent = None
    unbeatable: Any = None
    sprt: Any = None

    def limits(self, labels: Sequence[str]) -> dict[str, dict[str, Any]]:
        """For each label, the limits that are set on it."""
        limits: dict[str, dict[str, Any]] = {label: {} for label in labels}
        for name in LIMITS | _READERS:
            value = getattr(self, name)
            by_label = value if isinstance(value, Mapping) else dict.fromkeys(labels, value)
            for label, limit in by_label.items():
                if label not in limits and not self.partial:
                    raise unknown(f"agent in {name}:", str(label), labels)
                if label in limits and limit is not None:
                    limits[label][name] = limit
        return limits


def checked_arguments(**arguments: Any) -> dict[str, Any]:
    """Those that were given."""
    given = {name: value for name, value in arguments.items() if value is not None}
    return _checked(given, flag)


def check_table(config: Config) -> dict[str, Any]:
    heading = f"{config.game.name}.check"
    table = checked_table(heading, config.table.get("check", {}), _KEYS, config.folder)
    if table.get("baseline") is True:
        raise PlymarkError(f"`baseline` in [games.{heading}] must be a path, or false, not true.")
    if isinstance(table.get("baseline"), str):
        table["baseline"] = config.folder / table["baseline"]
    for name in table.keys() & {"agents", "versus", "reference"}:
        table[name] = Filed(table[name] if name == "agents" else [table[name]])
    return _checked(table, lambda name: f"`{name}` in [games.{heading}]")


def _checked(given: dict[str, Any], shown: Callable[[str], str]) -> dict[str, Any]:
    numeric = [name for name in LIMITS | _NUMBERS if name in given]
    checked = given | {name: _number(name, given[name], shown(name)) for name in numeric}
    for name in given.keys() & _READERS:
        value, read = given[name], _READERS[name]
        is_table = isinstance(value, Mapping)
        checked[name] = {label: read(each) for label, each in value.items()} if is_table else read(value)
    return checked


def _bounds(given: Any) -> Hypotheses:
    if (asked := read_hypotheses(given)) != Hypotheses(asked.elo0, asked.elo1):
        raise PlymarkError("A check's --sprt takes ELO0,ELO1 alone: both its error rates are 5%.")
    return asked


def _number(name: str, value: Any, shown: str) -> Any:
    """`value`, checked, with NumPy's numbers made plain."""
    if name in LIMITS and isinstance(value, Mapping):
        return {label: _plain(LIMITS[name], each, f"{shown} of {label}") for label, each in value.items()}
    return _plain((LIMITS | _NUMBERS)[name], value, shown)


def _plain(allowed: Number, value: Any, shown: str) -> float:
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        value = int(value) if isinstance(value, numbers.Integral) else float(value)
        if allowed.high <= 1 and allowed.high < value <= 100:
            raise PlymarkError(f"{shown} is a share, not a percentage: write {value / 100:g} for {value:g}%.")
    allowed.check(shown, value)
    return value
