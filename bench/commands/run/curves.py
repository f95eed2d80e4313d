"""Curves: agents that differ in nothing but one option, or one agent from run to run."""

import collections
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....agents.protocol import Capabilities, Status
from ....agents.specs.options import HARNESS_OPTIONS, setting_name
from ....agents.specs.spec import option_text
from ....agents.specs.sweeps import short_names
from ....engine.errors import PlymarkError
from ....engine.game import PublishedRow
from ...storage.manifest import StoredSpec
from ...suites.grading.summary import AgentSummary
from .comparison import difference
from .results import Run

DEPTH = "depth"
Runs = Sequence[Run] | Mapping[Any, Run]
_DIGIT = re.compile(r"\d")
_PATH = re.compile(r"[/\\]|\.[A-Za-z]\w*$")


@dataclass(frozen=True)
class Point:
    value: Any
    name: str
    """The value as short text."""
    run: Run
    at: int
    """The index of its agent in the run."""

    @property
    def agent(self) -> AgentSummary:
        return self.run.agents[self.at]

    @property
    def spec(self) -> StoredSpec:
        return self.run.manifest.specs[self.at]

    @property
    def may_be_too_slow(self) -> bool:
        """Return whether it timed out, or failed a move in the rating games that it is judged by."""
        if (rating := self.agent.rating) and rating.forfeits and self.run.rests_on_ratings:
            return True
        return bool(self.agent.failures_by_kind[Status.TIMEOUT])


@dataclass(frozen=True)
class Curve:
    option: str
    points: Sequence[Point]
    """Numbers are sorted, and other values are in the order given."""

    @property
    def name(self) -> str:
        """Return its agents' label without the option, or else their spec without it."""
        first, *rest = (point.agent for point in self.points)
        names = [_without(self.option, agent.agent) for agent in (first, *rest)]
        shared = (name for name in names if names.count(name) > 1)
        return next(shared, _without(self.option, first.spec)) if rest else first.agent

    @property
    def is_numeric(self) -> bool:
        return all(type(point.value) in (int, float) for point in self.points)

    @property
    def is_ordered(self) -> bool:
        """Return whether its values have an order, as numbers and checkpoints do."""
        return self.is_numeric or all(_DIGIT.search(point.name) for point in self.points)

    @property
    def is_depth(self) -> bool:
        return self.option == DEPTH and all(
            type(point.spec.options.get(DEPTH)) is int for point in self.points
        )

    @property
    def is_batched(self) -> bool:
        return any(point.agent.batch for point in self.points)

    @property
    def capabilities(self) -> Capabilities:
        return self.points[0].spec.capabilities

    @property
    def is_plain_minimax(self) -> bool:
        """Return whether it is the search that published depth studies measure."""
        known = self.capabilities
        return self.is_depth and known.minimax and not (known.budgeted or known.weakened)

    def finished(self, in_time: bool = False) -> "Curve":
        """Drop the agents that were given up on and, with `in_time`, those that may be too slow."""
        kept = [
            point
            for point in self.points
            if not (point.agent.not_asked or (in_time and point.may_be_too_slow))
        ]
        return replace(self, points=kept)


@dataclass(frozen=True)
class Replica:
    """An agent beside the published figures for its depth."""

    source: str
    theirs: PublishedRow
    ours: AgentSummary


def varied_options(run: Run) -> dict[str, list[Curve]]:
    """Return the curves of two points or more, by option. The longest comes first."""
    names = dict.fromkeys(name for spec in run.manifest.specs for name in spec.settings)
    found = {name: [each for each in curves(run, name) if len(each.points) > 1] for name in names}
    return dict(sorted((item for item in found.items() if item[1]), key=lambda item: -len(item[1][0].points)))


def curves(run: Run, option: str) -> list[Curve]:
    """Return the curves of an option, longest first. An agent that does not set it is in none."""
    option = setting_name(option)
    groups: dict[str, dict[str, Point]] = collections.defaultdict(dict)
    for at, spec in enumerate(run.manifest.specs):
        settings = _settings(spec, option)
        # Presets differ in a knob or two by design, which makes no study of those.
        if option not in settings or (spec.preset and option != DEPTH and f"{option}=" not in spec.agent):
            continue
        value = settings.pop(option)
        name = spec.swept.get(option, option_text(value))
        # Two objects of one class may hold different models, and only their labels tell.
        is_listed = spec.is_object and _without(option, spec.agent) != spec.agent
        rest = [spec.source, spec.code, settings, is_listed and _without(option, spec.agent)]
        groups[json.dumps(rest, sort_keys=True)].setdefault(json.dumps(value), Point(value, name, run, at))
    return sorted(
        (_curve(option, [*each.values()]) for each in groups.values()), key=lambda c: -len(c.points)
    )


def curves_across(runs: Runs, option: str) -> list[Curve]:
    """Return a curve for each label over several runs. The runs of a list are numbered from 1."""
    given = list(runs.items() if isinstance(runs, Mapping) else enumerate(runs, 1))
    if not given or not all(isinstance(run, Run) for _, run in given):
        raise PlymarkError("A curve takes a run, a list of runs, or a mapping from epochs to runs.")
    counts = collections.Counter(agent.agent for _, run in given for agent in run.agents)
    groups: dict[str | None, list[Point]] = collections.defaultdict(list)
    for key, run in given:
        if cause := difference(given[0][1], run):
            raise PlymarkError(
                f"The runs of {option} {given[0][0]} and {key} have different {cause}, so they make no "
                "curve. Give them all the same positions, sample and seed."
            )
        value = key.item() if hasattr(key, "item") else key
        own = [at for at, agent in enumerate(run.agents) if counts[agent.agent] == 1]
        for at, agent in enumerate(run.agents):
            # A run's one label of its own, such as `epoch-3`, goes on from that of the run before.
            groups[None if own == [at] else agent.agent].append(Point(value, option_text(value), run, at))
    return sorted((_curve(option, points) for points in groups.values()), key=lambda c: -len(c.points))


def later_points(run: Run) -> dict[int, set[int]]:
    """Map each agent to those that come after it on a curve of training or effort."""
    later: dict[int, set[int]] = collections.defaultdict(set)
    for option, found in varied_options(run).items():
        for curve in found if option not in HARNESS_OPTIONS else ():
            for place, point in enumerate(curve.points if curve.is_ordered and not curve.is_depth else ()):
                later[point.at] |= {each.at for each in curve.points[place + 1 :]}
    return dict(later)


def beside_published(run: Run) -> list[Replica]:
    """Pair each depth with its published figures. Only a uniform sample is comparable with them."""
    published = run.manifest.published
    points = next((curve.points for curve in curves(run, DEPTH) if curve.is_plain_minimax), [])
    ours = {point.value: point.agent for point in points}
    if published is None or run.suite.sample != "uniform":
        return []
    rows = sorted((row for row in published.rows if row.depth in ours and row.of), key=lambda row: row.depth)
    return [Replica(published.source, row, ours[row.depth]) for row in rows] if len(rows) > 1 else []


def _settings(spec: StoredSpec, option: str) -> dict[str, Any]:
    """Return the settings that place an agent on a curve. Unset noise or temperature counts as 0."""
    unset = {option: 0, "guard": spec.guard} if option in ("noise", "temperature") else {}
    # Objects are stored as text, in which two models may look the same.
    objects = {name: place for name, place in spec.swept.items() if place.startswith("#")}
    return unset | spec.settings | objects


def _curve(option: str, points: Sequence[Point]) -> Curve:
    if (curve := Curve(option, points)).is_numeric:
        return Curve(option, sorted(points, key=lambda point: point.value))
    if not all(isinstance(point.value, str) and _PATH.search(point.value) for point in points):
        return curve
    if all(point.name == point.value for point in points):
        names = short_names([point.name for point in points])
        points = [replace(point, name=name) for point, name in zip(points, names, strict=True)]
    # `best.pt` and `last.pt` have no place in the order of numbered checkpoints.
    numbered = [point for point in points if _DIGIT.search(point.name)]
    return Curve(option, numbered if len(numbered) >= max(2, len(points) / 2) else points)


def _without(option: str, text: str) -> str:
    """Remove an option from a label or spec. Its value may hold `=`, as checkpoints' names often do."""
    setting = rf"{re.escape(option)}=(?:\[[^\]]*\]|\([^)]*\)|(?:(?!,\w+=).)*?)"
    ends = rf"\[{setting}\]$|(?<=[:,\[]){setting},(?=\w+=)|[:,]{setting}(?=\[\w+=|$)(?<!\])|,{setting}(?=\]$)"
    return re.sub(ends, "", text, count=1)
