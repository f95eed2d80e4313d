"""Each chart as a function.

Each draws on `ax`, or else on a new pyplot figure, and gives the Axes. `theme` is `light` or `dark`; left
out, it follows the background of `ax`.
"""

from matplotlib.axes import Axes

from ..bench.commands.match.results import Match
from ..bench.commands.review.results import Review
from ..bench.commands.run.comparison import changes
from ..bench.commands.run.curves import DEPTH, Runs
from ..bench.commands.run.results import Run
from ..bench.commands.tune.results import Tuning
from ..engine.errors import PlymarkError
from .charts.chart import Chart, plot
from .match.charts import cross_table, ratings, seatings, sprt_path
from .review.value_chart import value_by_move
from .run.agent_charts import (
    converted_by_agent,
    latency_by_agent,
    mistakes_by,
    mistakes_by_kind,
    strength_by_agent,
)
from .run.before_after import before_after
from .run.cost_chart import quality_by_cost
from .run.curve_charts import asked_curve, latency_curve, layout_of, metric_curve
from .run.policy_charts import calibration
from .tune.ladder import ladder


def plot_quality(run: Run, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot each agent's optimal-move rate, or its rating if the oracle reaches only endgames."""
    return plot(strength_by_agent(run), ax, theme)


def plot_converted(run: Run, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot each agent's converted rate beside its optimal-move rate, for a run with `play_out`."""
    return plot(_needed(converted_by_agent(run), "The run played no position to the end"), ax, theme)


def plot_calibration(run: Run, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot the mean true value of positions against the `value` that bots gave them."""
    return plot(_needed(calibration(run), "No bot of the run gave a value"), ax, theme)


def plot_latency(run: Run, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot the distribution of each agent's time for a move."""
    return plot(latency_by_agent(run), ax, theme)


def plot_curve(
    runs: Run | Runs,
    ax: Axes | None = None,
    *,
    option: str | None = None,
    metric: str | None = None,
    by: str | None = None,
    theme: str | None = None,
) -> Axes:
    """Plot a `metric` against an `option` that varies in a run; by default, the one with the most values.

    `runs` may also be a list of runs on the same positions, or a mapping from epochs to them. `option` then
    just names the axis. `metric` is `optimal`, `rating`, `converted`, `policy_mass`, `cross_entropy`,
    `value_error`, `sign_accuracy` or `latency`; by default that of `plot_quality`.
    `by` gives a line for each `stage`, `distance`, `kind` or `side`.
    """
    return plot(asked_curve(runs, option, metric, by), ax, theme)


def plot_quality_by_depth(run: Run, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot quality against search depth. Where no agent has a depth, this is `plot_quality`."""
    layout = layout_of(run, DEPTH)
    return plot((layout and metric_curve(layout)) or strength_by_agent(run), ax, theme)


def plot_latency_by_depth(run: Run, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot median, p95 and worst time against depth. Where no agent has one, this is `plot_latency`."""
    layout = layout_of(run, DEPTH)
    return plot(latency_curve(layout) if layout else latency_by_agent(run), ax, theme)


def plot_quality_by_cost(
    run: Run, ax: Axes | None = None, *, cost: str = "time", theme: str | None = None
) -> Axes:
    """Plot quality against mean `time` or `nodes`, with the Pareto front and the presets."""
    return plot(
        _needed(quality_by_cost(run, cost), f"No agent finished the run with a cost in {cost}"), ax, theme
    )


def plot_mistakes(
    run: Run, ax: Axes | None = None, *, by: str | None = None, theme: str | None = None
) -> Axes:
    """Plot mistakes by what they threw away; or `by` the position's `distance`, `stage`, `kind` or `side`."""
    chart = mistakes_by_kind(run) if by is None else mistakes_by(run, by)
    return plot(_needed(chart, f"The run has no decisive position with a {by}"), ax, theme)


def plot_before_after(before: Run, after: Run, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot two runs on one suite, with their agents paired by label."""
    found = changes(before, after)
    chart = before_after(before, found) if found else None
    return plot(_needed(chart, "The two runs have no label in common"), ax, theme)


def plot_cross_table(match: Match, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot each agent's mean score against each other one."""
    return plot(_needed(cross_table(match), "The match has only one agent"), ax, theme)


def plot_seatings(match: Match, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot the wins and draws of each pair in each seating."""
    return plot(_needed(seatings(match), "The match has too many pairs for a row each"), ax, theme)


def plot_ratings(match: Match, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot each agent's joint rating, with its interval."""
    return plot(_needed(ratings(match), "The match has no ratings, which take three agents"), ax, theme)


def plot_sprt(match: Match, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot the log-likelihood ratio, game by game, between its bounds."""
    return plot(_needed(sprt_path(match), "The match has no SPRT"), ax, theme)


def plot_ladder(tuning: Tuning, ax: Axes | None = None, *, theme: str | None = None) -> Axes:
    """Plot each preset's strength, beside its target."""
    return plot(ladder(tuning), ax, theme)


def plot_game(review: Review, ax: Axes | None = None, *, game: int = 1, theme: str | None = None) -> Axes:
    """Plot a reviewed game's value after each move, with its mistakes. Games count from 1."""
    return plot(value_by_move(review, game), ax, theme)


def _needed(chart: Chart | None, cause: str) -> Chart:
    if chart is None:
        raise PlymarkError(f"{cause}, so there is nothing to draw.")
    return chart
