"""A check's own options, from the caller or from the game's `check` table."""

import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Meta

from ....agents.registry import Agents
from ....agents.specs.options import Number
from ....engine.errors import PlymarkError, unknown
from ...config import Config, ConfigSpecs, SuiteKeys, checked_table
from ...job import CountedOptions
from ...measure.matches.meetings import MAX_GAMES
from ...settings import StrPath, flag, resolved
from ...statistics.paired import DEFAULT_MARGIN
from ...statistics.sprt import Hypotheses, read_hypotheses
from ...suites.request import Positions
from ..exploit.command import MAX_CALLS, seats_named
from .limits import LIMITS, Limits

_READERS: dict[str, Callable[[Any], Any]] = {"unbeatable": seats_named, "sprt": lambda given: _bounds(given)}
"""These read the limits that are not numbers."""
_NUMBERS = {
    "margin": Number(0, 0.99, whole=False),
    "games": Number(1, MAX_GAMES),
    "calls": Number(1, MAX_CALLS),
    "probes": Number(0, 100_000),
    "baseline_games": Number(0, 100_000),
}
_Spec = Annotated[str, Meta(description="an agent's spec")]
_Switch = Annotated[bool, Meta(description="true or false")]


class _CheckTable(SuiteKeys, total=False):
    baseline: Annotated[str | bool, Meta(description="a path, or false")]
    agents: Annotated[list[str], Meta(description='a list of labels or specs, such as ["easy", "hard"]')]
    versus: _Spec
    reference: _Spec
    opponent: _Spec
    strict: _Switch
    partial: _Switch


class CheckArguments(Limits, CountedOptions, total=False):
    baseline: StrPath | Literal[False] | None
    partial: bool | None
    margin: float | None
    strict: bool | None
    versus: Agents
    games: int | None
    calls: int | None
    reference: Agents
    positions: Positions | None
    sample: str | None
    probes: int | None
    baseline_games: int | None
    opponent: str | None


@dataclass(frozen=True)
class CheckOptions:
    """The options of one game's check, with their defaults filled in."""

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
    given_limits: Mapping[str, Any] = field(default_factory=dict)

    def limits(self, labels: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Return, for each label, the limits that are set on it."""
        limits: dict[str, dict[str, Any]] = {label: {} for label in labels}
        for name, value in self.given_limits.items():
            by_label = value if isinstance(value, Mapping) else dict.fromkeys(labels, value)
            for label, limit in by_label.items():
                if label not in limits and not self.partial:
                    raise unknown(f"agent in {name}:", str(label), labels)
                if label in limits and limit is not None:
                    limits[label][name] = limit
        return limits


def check_options(given: Mapping[str, Any], table: Mapping[str, Any]) -> CheckOptions:
    """Take each option from the caller, or else from the game's `check` table."""
    both = {**table, **given}
    return resolved(
        CheckOptions, both, {"given_limits": {name: both[name] for name in LIMITS if name in both}}
    )


def checked_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Validate the caller's arguments, and return those that were given."""
    given = {name: value for name, value in arguments.items() if value is not None}
    return _checked(given, flag)


def check_table(config: Config) -> dict[str, Any]:
    heading = f"{config.game.name}.check"
    table = checked_table(
        heading, config.table.get("check", {}), _CheckTable, config.folder, [*LIMITS, *_NUMBERS]
    )
    if table.get("baseline") is True:
        raise PlymarkError(f"`baseline` in [games.{heading}] must be a path, or false, not true.")
    if isinstance(table.get("baseline"), str):
        table["baseline"] = config.folder / table["baseline"]
    for name in table.keys() & {"agents", "versus", "reference"}:
        table[name] = ConfigSpecs(table[name] if name == "agents" else [table[name]])
    return _checked(table, lambda name: f"`{name}` in [games.{heading}]")


def _checked(given: dict[str, Any], shown: Callable[[str], str]) -> dict[str, Any]:
    def read(name: str, value: Any, where: str) -> Any:
        allowed = LIMITS[name].numbers if name in LIMITS else _NUMBERS[name]
        return _number(allowed, value, where) if allowed else _READERS[name](value)

    checked = dict(given)
    for name, value in given.items():
        if name in LIMITS and isinstance(value, Mapping):
            checked[name] = {
                label: read(name, each, f"{shown(name)} of {label}") for label, each in value.items()
            }
        elif name in LIMITS or name in _NUMBERS:
            checked[name] = read(name, value, shown(name))
    return checked


def _bounds(given: Any) -> Hypotheses:
    if (asked := read_hypotheses(given)) != Hypotheses(asked.elo0, asked.elo1):
        raise PlymarkError("A check's --sprt takes ELO0,ELO1 alone: both its error rates are 5%.")
    return asked


def _number(allowed: Number, value: Any, shown: str) -> float:
    """Validate a number, and make a NumPy number a plain one."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        value = int(value) if isinstance(value, numbers.Integral) else float(value)
        if allowed.high <= 1 and allowed.high < value <= 100:
            raise PlymarkError(f"{shown} is a share, not a percentage: write {value / 100:g} for {value:g}%.")
    allowed.check(shown, value)
    return value
