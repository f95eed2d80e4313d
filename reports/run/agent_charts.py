"""Charts with a row for each agent: quality, latency, and mistakes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ...bench.commands.run.results import Run
from ...bench.suites.grading.summary import BREAKDOWNS, AgentSummary
from ...engine.errors import unknown
from ..charts.chart import Chart, Key
from ..charts.grids import draw_grid, grid_width
from ..charts.scales import (
    QUICKEST_MS,
    bounds,
    log_scale,
    percent_scale,
    rate_marks,
    row_figures,
    row_scale,
    rows_height,
    stripe_rows,
)
from ..charts.theme import MARKERS, Theme
from ..figures import duration, percent, places_for
from .captions import caption, intervals_note, lateness_note, rows_note
from .metrics import RATING, metric_scale
from .rows import shown_agents, shown_numbers
from .tables import agent_label, batch_note, play_out_title, time_text

_MOST_DISTANCES = 10
_BY = {
    "distance": ("distance", "distance to the end", "Plies to the end under best play"),
    "stage": ("stage", "stage of the game", ""),
    "side": ("side", "side to move", ""),
    "kind": ("position", "kind of position", ""),
}


def quality_by_agent(run: Run) -> Chart:
    agents = shown_agents(run)
    decisive = int(run.suite.decisive.sum())
    both = 0 < decisive < len(run.suite)

    def draw(ax: Axes, theme: Theme) -> Key:
        rows, floor = np.arange(len(agents)), run.suite.random_rate
        rates = [agent.optimal for agent in agents]
        key: Key = [(rate_marks(ax, "x", list(rows - 0.17 * both), rates, theme.main), "all positions")]
        row_figures(ax, [percent(rate.rate, places_for(rate.of)) for rate in rates], theme)
        if both:
            harder = [agent.decisive for agent in agents]
            marks = rate_marks(
                ax, "x", list(rows + 0.17), harder, theme.warm, marker="s", ms=4, mfc=theme.paper
            )
            key.append((marks, f"{decisive:,} decisive ones"))
            rates += harder
        line = ax.axvline(floor, color=theme.muted, ls="--", lw=1, zorder=1)
        row_scale(ax, list(map(agent_label, agents)))
        stripe_rows(ax, len(agents), theme)
        percent_scale(ax, "x", [*bounds(rates), floor, 1], headroom=0.03)
        ax.set_xlabel("Optimal moves")
        return [*key, (line, "random play")]

    scope = "The figures and the line are for all positions." if both else ""
    note = caption(run, intervals_note(run), scope, rows_note(run))
    return Chart("quality-by-agent", "Quality of each agent", note, draw, rows_height(len(agents), 0.27))


def rating_by_agent(run: Run) -> Chart | None:
    if not (shown := [(agent, score) for agent in shown_agents(run) if (score := RATING.of(run, agent))]):
        return None
    staged = [RATING.scores(run, agent, "stage") for agent, _ in shown]
    stages = list(max(staged, key=len))[: len(MARKERS)]
    step = 0.8 / (1 + len(stages))

    def draw(ax: Axes, theme: Theme) -> Key:
        rows, rates = np.arange(len(shown)) - step * len(stages) / 2, [score.rate for _, score in shown]
        key: Key = [(rate_marks(ax, "x", list(rows), rates, theme.ink), "whole game")]
        for at, stage in enumerate(stages):
            its = {
                row + step * (at + 1): each[stage].rate
                for row, each in zip(rows, staged, strict=True)
                if stage in each
            }
            marks = rate_marks(
                ax, "x", list(its), list(its.values()), theme.colours[at], marker=MARKERS[at], ms=4
            )
            key.append((marks, f"only the {stage}"))
        row_figures(ax, [f"{rate.rate:,.0f}" for rate in rates], theme)
        row_scale(ax, [agent.agent for agent, _ in shown])
        stripe_rows(ax, len(shown), theme)
        metric_scale(ax, "x", RATING, ())
        return key if stages else []

    rest = "A rung near the agent's level played the other stages." if stages else ""
    note = caption(run, "Bars are 95% intervals.", rest, rows_note(run), of_games=True)
    height = rows_height(len(shown), 0.27 + 0.09 * len(stages))
    return Chart("rating-by-agent", "Rating of each agent", note, draw, height)


def strength_by_agent(run: Run) -> Chart:
    """Chart the figure that says which agent is better."""
    return (rating_by_agent(run) if run.rests_on_ratings else None) or quality_by_agent(run)


def converted_by_agent(run: Run) -> Chart | None:
    shown = [(agent, share) for agent in shown_agents(run) if (share := agent.converted) and share.of]
    if not shown:
        return None

    def draw(ax: Axes, theme: Theme) -> Key:
        rows = np.arange(len(shown))
        optimal, converted = [agent.optimal for agent, _ in shown], [share for _, share in shown]
        moves = rate_marks(ax, "x", list(rows - 0.17), optimal, theme.main, mfc=theme.paper)
        games = rate_marks(ax, "x", list(rows + 0.17), converted, theme.warm, marker="D", ms=4.5)
        row_figures(ax, [percent(share.rate, places_for(share.of)) for share in converted], theme)
        row_scale(ax, [agent_label(agent) for agent, _ in shown])
        stripe_rows(ax, len(shown), theme)
        percent_scale(ax, "x", [*bounds(optimal + converted), 1], headroom=0.03)
        ax.set_xlabel("Share of positions")
        return [(moves, "optimal move"), (games, "converted")]

    played = f"Converted, and the figures: {play_out_title(run)}."
    note = caption(run, played, "Bars are 95% intervals.", rows_note(run))
    return Chart("converted-by-agent", "Converted beside optimal", note, draw, rows_height(len(shown), 0.27))


def latency_by_agent(run: Run) -> Chart:
    agents = shown_agents(run)
    times = [np.nanpercentile(run.played[at].ms, [5, 25, 50, 75, 95, 100]) for at in shown_numbers(run)]
    spread = np.maximum(np.transpose(times), QUICKEST_MS)

    def draw(ax: Axes, theme: Theme) -> Key:
        rows = np.arange(len(agents))
        p5, p25, median, p75, p95, worst = spread
        ax.hlines(rows, p95, worst, color=theme.muted, lw=0.6, ls=":")
        whisker = ax.hlines(rows, p5, p95, color=theme.main, lw=1.2)
        box = ax.barh(rows, p75 - p25, 0.5, p25, color=theme.main, alpha=0.5, lw=0)
        key: Key = [
            (ax.plot(median, rows, "|", color=theme.ink, ms=10, mew=1.6)[0], "median"),
            (box[0], "middle half"),
            (whisker, "5th to 95th percentile"),
            (ax.plot(worst, rows, "^", color=theme.warm, ms=4.5)[0], "worst"),
        ]
        row_scale(ax, list(map(agent_label, agents)))
        row_figures(ax, [time_text(agent, agent.ms.median) for agent in agents], theme)
        log_scale(ax, "x", spread.ravel(), duration)
        ax.set_xlabel("Time for a move (log scale)")
        return key

    note = caption(run, "The figures are medians.", lateness_note(run), *batch_note(agents), rows_note(run))
    return Chart("latency-by-agent", "Latency of each agent", note, draw, rows_height(len(agents), 0.27))


def mistakes_by_kind(run: Run) -> Chart:
    agents = shown_agents(run)
    counts = {
        kind.replace("_", " "): [agent.mistakes[kind] for agent in agents] for kind in agents[0].mistakes
    }
    if any(agent.failures for agent in agents):
        counts["failed move"] = [agent.failures for agent in agents]

    def draw(ax: Axes, theme: Theme) -> Key:
        key: Key = []
        looks = [(theme.colours[3], ""), (theme.warm, "////"), (theme.main, ""), (theme.muted, "xxxx")]
        total = np.zeros(len(agents), int)
        for (kind, each), (colour, hatch) in zip(counts.items(), looks, strict=False):
            style: dict[str, Any] = {"facecolor": colour, "hatch": hatch, "edgecolor": theme.paper, "lw": 0}
            rows = np.flatnonzero(each)
            ax.barh(rows, np.array(each)[rows] / len(run.suite), 0.68, total[rows] / len(run.suite), **style)
            key.append((Patch(**style), kind))
            total += each
        row_scale(ax, list(map(agent_label, agents)))
        row_figures(ax, [f"{count:,}" for count in total], theme)
        percent_scale(ax, "x", [0, max(total.max() / len(run.suite), 0.01)], headroom=0.02)
        ax.set_xlim(left=0)
        ax.set_xlabel("Share of positions")
        return key

    note = caption(run, "The figures count the moves that were not optimal.", rows_note(run))
    return Chart("mistakes-by-kind", "Mistakes by kind", note, draw, rows_height(len(agents), 0.27))


def mistakes_by(run: Run, by: str) -> Chart | None:
    if by not in BREAKDOWNS:
        raise unknown("breakdown", by, BREAKDOWNS)
    agents = [agent for agent in shown_agents(run) if not agent.not_asked]
    if not (groups := agents[0].by(by) if agents else {}):
        return None
    columns = _distance_columns(list(groups)) if by == "distance" else {name: [name] for name in groups}
    sizes = [sum(groups[name].of or 0 for name in names) for names in columns.values()]
    headings = [f"{_folded(name)}\nn={size:,}" for name, size in zip(columns, sizes, strict=True)]
    labels = list(map(agent_label, agents))

    def missed(agent: AgentSummary) -> list[float]:
        found = (sum(agent.by(by)[name].count or 0 for name in names) for names in columns.values())
        return [(size - count) / size for count, size in zip(found, sizes, strict=True)]

    def draw(ax: Axes, theme: Theme) -> Key:
        # By its root, a rate of 1% still shows beside one of 90%.
        cells = [[(_whole(share), theme.warm, share**0.5) for share in missed(agent)] for agent in agents]
        draw_grid(ax, theme, labels, headings, cells)
        ax.set_xlabel(_BY[by][2])
        return []

    failed = "A failed move counts as one." if any(agent.failures for agent in agents) else ""
    reading = "Each cell is the share of a column's n decisive positions in which the agent made a mistake."
    stem, words, axis = _BY[by]
    height = 0.4 + 0.24 * len(agents) + 0.14 * max(text.count("\n") + bool(axis) for text in headings)
    note = caption(run, reading, failed, rows_note(run))
    width = grid_width(labels, headings, "100%")
    return Chart(f"mistakes-by-{stem}", f"Mistakes by {words}", note, draw, height, width)


def _distance_columns(names: Sequence[str]) -> dict[str, list[str]]:
    """Group the distances into columns. Neighbours share one where there are too many."""
    distances = [name for name in names if name.isdigit()]
    step = math.ceil(len(distances) / _MOST_DISTANCES) or 1
    runs = [distances[at : at + step] for at in range(0, len(distances), step)]
    columns = {f"{each[0]}–{each[-1]}" if len(each) > 1 else each[0]: each for each in runs}
    return columns | {name: [name] for name in names if not name.isdigit()}


def _folded(name: str) -> str:
    return "\n".join(name.rsplit(" ", 1))


def _whole(share: float) -> str:
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else percent(share, 0)
