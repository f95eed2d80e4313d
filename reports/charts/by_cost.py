"""Quality against cost, and the agents that no other beats on both."""

import itertools
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from ...bench.stored_run import Run
from ...engine.errors import unknown
from ..depth_series import depth_series
from ..figures import amount, duration
from .by_depth import series_name
from .captions import MOST_AGENTS, caption, finishers, finishers_note, intervals_note, left_out_note
from .chart import Chart, Key
from .labels import shortened
from .point_labels import Point, PointLabels
from .scales import QUICKEST_MS, bounds, log_scale, percent_scale, rate_marks
from .theme import Theme

_COSTS = {"time": ("Mean time for a move", duration), "nodes": ("Mean nodes for a move", amount)}


def pareto_front(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """Of pairs of cost and quality, those better than every cheaper one; cheapest first."""
    front: list[tuple[float, float]] = []
    for cost, quality in sorted(points, key=lambda point: (point[0], -point[1])):
        if not front or quality > front[-1][1]:
            front.append((cost, quality))
    return front


def _cost(agent: dict[str, Any], cost: str) -> float | None:
    return max(agent["ms"]["mean"], QUICKEST_MS) if cost == "time" else agent["mean_nodes"]


def quality_by_cost(run: Run, cost: str = "time") -> Chart | None:
    if cost not in _COSTS:
        raise unknown("cost", cost, _COSTS)
    priced = [(agent, price) for agent in finishers(run) if (price := _cost(agent, cost))]
    if not priced:
        return None
    agents = [agent for agent, _ in priced[:MOST_AGENTS]]
    points = [(price, agent["optimal"]["rate"]) for agent, price in priced[:MOST_AGENTS]]
    presets = {spec["agent"] for spec in run.manifest["specs"] if spec["preset"]}
    # Many labels of one series would bury the points, so there the depth stands for the label.
    family = next((series for series in depth_series(run) if len(series.by_depth) > 2), None)
    depths = {agent["agent"]: str(depth) for depth, agent in family.by_depth.items()} if family else {}
    depths = {label: depth for label, depth in depths.items() if label not in presets}

    def draw(ax: Axes, theme: Theme) -> Key:
        looks: dict[str, dict[str, Any]] = {
            "family": {"colour": theme.main},
            "preset": {"colour": theme.warm, "marker": "D", "zorder": 3},
            "other": {"colour": theme.ink, "marker": "s", "ms": 4.5},
        }
        marks, labelled = {}, []
        names = shortened([agent["agent"] for agent in agents], 24)
        for agent, name, (price, share) in zip(agents, names, points, strict=True):
            label = agent["agent"]
            group = "preset" if label in presets else "family" if label in depths else "other"
            marks[group] = rate_marks(ax, "y", [price], [agent["optimal"]], **looks[group])
            labelled.append(Point(price, share, depths.get(label, name), looks[group]["colour"]))
        log_scale(ax, "x", [price for price, _ in points], _COSTS[cost][1])
        percent_scale(ax, "y", bounds(agent["optimal"] for agent in agents), headroom=0.16)
        ax.set(xlabel=f"{_COSTS[cost][0]} (log scale)", ylabel="Optimal moves")
        corners = _front_corners(points, ax.get_xlim()[1])
        lines = [(*start, *end) for start, end in itertools.pairwise(corners)]
        lines += [
            (x, agent["optimal"]["low"], x, agent["optimal"]["high"])
            for agent, (x, _) in zip(agents, points, strict=True)
        ]
        ax.add_artist(PointLabels(ax, labelled, lines, theme))
        front = ax.plot(*zip(*corners, strict=True), color=theme.colours[2], lw=4, alpha=0.3, zorder=1)
        named = {"family": f"{shortened([series_name(family)], 30)[0]}, by depth" if family else ""}
        named |= {"preset": "preset", "other": "other agent" if len(marks) > 1 else ""}
        key: Key = [(marks[group], name) for group, name in named.items() if name and group in marks]
        return [*key, (front[0], "Pareto front")]

    note = caption(
        run,
        intervals_note(run),
        "The front is the best rate to be had for each cost.",
        finishers_note(run),
        left_out_note(len(finishers(run)) - len(priced), "for counting no nodes"),
        left_out_note(len(priced) - MOST_AGENTS),
    )
    return Chart(f"quality-by-{cost}", f"Quality against cost in {cost}", note, draw, 3.5)


def _front_corners(points: Sequence[tuple[float, float]], end: float) -> list[tuple[float, float]]:
    """The front as a staircase, which runs on to the cost `end`."""
    steps = itertools.pairwise([*pareto_front(points), (end, 0)])
    return [
        corner for (cost, share), (next_cost, _) in steps for corner in ((cost, share), (next_cost, share))
    ]
