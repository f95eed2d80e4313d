"""A finished tuning, and reading one from its folder."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, field
from msgspec.structs import astuple

from ...measure.matches.scores import Score
from ...settings import StrPath
from ...statistics.rates import Rate, rate
from ...statistics.ratings import Elo
from ...storage.manifest import TUNING, Header, Result, load_manifest, to_frame
from ...suites.request import OWN
from ...suites.suite import Stretch

if TYPE_CHECKING:
    import pandas as pd

MEASUREMENTS, HELD_OUT = TUNING.tables
Value = str | bool | int | float


class Range(Struct, frozen=True):
    low: float
    high: float


class Nearest(Struct, frozen=True):
    spec: str
    strength: float


class Step(Struct, frozen=True):
    """A preset's score in games against the preset below it."""

    below: str
    score: Score


class Preset(Struct, frozen=True, kw_only=True):
    """A tuned agent. If its target is out of reach, it has `reachable` and no `spec` or figures.

    `reachable` is the range under its `max_blunders`, and None if no candidate stays under it.
    """

    name: str = ""
    spec: str | None
    target: float | None = None
    achieved: float | None
    low: float | None = None
    high: float | None = None
    exact: bool | None = None
    score: Score | None = None
    optimal: Rate = rate(0, 0)
    decisive: Rate = rate(0, 0)
    blunders: Rate = rate(0, 0)
    failures: int | None = None
    mean_nodes: float | None = None
    mean_ms: float | None = None
    p95_ms: float | None = None
    on_target: bool | None = None
    reachable: Range | None = None
    max_blunders: float | None = None
    nearest: Nearest | None = None
    """The candidate that came nearest to a target that is out of reach."""
    gain: Elo | None = None
    """For the target `max`: the lead of the search's winner over the starting settings, in fresh games."""
    step: Step | None = None
    lacks_guard: bool = False
    """Whether its noise is unguarded because the target cannot be reached with the guard."""

    def __post_init__(self) -> None:
        figures = self.achieved, self.low, self.high, self.score
        if None in (figures if self.spec else (self.target, self.reachable or self.max_blunders)):
            raise ValueError(f"the preset {self.name!r} lacks its figures")


class Alike(Struct, frozen=True):
    presets: list[str]
    gap: float
    error: float
    head_to_head: Score


class Wasteful(Struct, frozen=True):
    name: str
    cost_ratio: float
    cheaper: Preset


class Candidate(Struct, frozen=True):
    spec: str
    strength: float | None
    failures: int
    mean_nodes: float | None
    mean_ms: float
    p95_ms: float


class LeftOut(Struct, frozen=True):
    spec: str
    why: str


class Failed(Struct, frozen=True):
    """An agent's forfeited games or failed moves, over all the measurements that had any."""

    spec: str
    is_versus: bool
    unit: Literal["games", "moves"]
    count: int


class Effect(Struct, frozen=True):
    """What a varied option does to strength."""

    option: str
    start: Value | None
    winner: Value
    mattered: bool
    curve: list[tuple[Value, Elo]]
    """Some values, each with its lead over the winner's value. It is empty if games were too few."""


class Strongest(Struct, frozen=True, kw_only=True):
    """The search for the target `max`."""

    start: str
    winner: str
    outcome: Literal["gain", "no_gain", "start_over_limit"]
    rung: str
    """The ladder's rung that was one of the opponents."""
    searched_games: int
    fresh_games: int
    forfeits: int
    effects: list[Effect]


class SplitHeader(Struct, frozen=True):
    sample: str
    census: bool
    searched: int
    measured: int
    stretch: Stretch | None = None


class TuningManifest(Header, frozen=True, kw_only=True):
    KIND = TUNING

    metric: Literal["optimal", "decisive", "score", "rating"]
    tolerance: float
    max_p95_ms: float | None
    weaken: str
    versus: str
    audit: bool
    positions: SplitHeader
    cost: Literal["nodes", "ms"] | None = None
    presets: list[Preset]
    reachable: Range | None = None
    alike: list[Alike] = field(default_factory=list)
    wasteful: list[Wasteful] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    failed: list[Failed] = field(default_factory=list)
    strongest: Strongest | None = None

    def __post_init__(self) -> None:
        if self.complete and not self.presets:
            raise ValueError("it has no presets")


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Result[TuningManifest]):
    """A tuning or an audit. Public: `summary`, `specs`, `candidates`, `to_dict` and `folder`."""

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Return a row for each preset, by name."""
        return to_frame([_flat(preset) for preset in self.manifest.presets]).set_index("name")

    @property
    def specs(self) -> dict[str, str]:
        """Return each preset that was found, in the form that `run` and `match` take."""
        return {preset.name: preset.spec for preset in self.manifest.presets if preset.spec}

    @cached_property
    def candidates(self) -> pd.DataFrame:
        """Return a row for each agent that the search ran, before any weakening."""
        return to_frame(map(astuple, self.manifest.candidates), columns=list(Candidate.__struct_fields__))

    def to_dict(self) -> dict[str, Any]:
        graded_on = "own_games" if self.manifest.positions.sample == OWN else "suite"
        own = TuningManifest.__struct_fields__[len(Header.__struct_fields__) :]
        return self.manifest.picked("game", "rules_version", "seed", *own) | {"graded_on": graded_on}

    def _headline(self) -> tuple[str, pd.DataFrame]:
        columns = ["spec", "target", "achieved", "low", "high", "score", "blunders", "mean_nodes"]
        return f"by {self.manifest.metric}", self.summary[columns]

    def _notes(self) -> list[str]:
        return [
            f"{each.name} is out of reach"
            + (f": the range is {span.low:.3f} to {span.high:.3f}." if (span := each.reachable) else ".")
            for each in self.manifest.presets
            if not each.spec
        ]


def _flat(preset: Preset) -> dict[str, Any]:
    plain = "name", "spec", "target", "achieved", "low", "high", "exact", "on_target"
    row = {key: getattr(preset, key) for key in plain}
    for name, value in {"score": "score", "optimal": "rate", "decisive": "rate", "blunders": "rate"}.items():
        parts = {name: value, f"{name}_low": "low", f"{name}_high": "high"}
        row |= {column: getattr(getattr(preset, name), part, None) for column, part in parts.items()}
    if preset.gain:
        row |= dict(zip(("gain", "gain_low", "gain_high"), astuple(preset.gain), strict=True))
    return row | {
        key: getattr(preset, key) for key in ("failures", "mean_nodes", "mean_ms", "p95_ms", "max_blunders")
    }


def load_tuning(folder: StrPath) -> Tuning:
    """Read a tuning's folder. This runs no agent, and no code that the folder names."""
    return Tuning(load_manifest(folder, TuningManifest), Path(folder))
