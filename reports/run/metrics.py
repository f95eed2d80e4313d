"""The figures that a curve can show, each beside what an answer that knows nothing scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from ...bench.commands.run.results import Run
from ...bench.statistics.intervals import Mean
from ...bench.statistics.rates import Rate
from ...bench.suites.grading.summary import AgentSummary
from ..charts.scales import Direction, percent_scale
from ..figures import loss_text, percent


class Score(NamedTuple):
    rate: Rate
    """A mean has no `count`."""
    floor: float | None = None


Scores = Callable[[Run, AgentSummary, str], dict[str, Score]]
"""Returns an agent's scores by group of a breakdown. The breakdown "" has one group, "", of all positions."""


@dataclass(frozen=True)
class Metric:
    title: str
    axis: str
    scores: Scores
    floor_name: str = ""
    is_share: bool = True
    """Whether it is a share. If not, it is a loss or a rating."""
    answer: str = ""
    """What it grades, if not the move: `policy` or `value`."""

    def of(self, run: Run, agent: AgentSummary) -> Score | None:
        score = self.scores(run, agent, "").get("")
        return score if score and score.rate.of else None

    def text(self, value: float | None, places: int = 1) -> str:
        return percent(value, places) if self.is_share else loss_text(value)


def _optimal(run: Run, agent: AgentSummary, by: str) -> dict[str, Score]:
    if by:
        return {name: Score(share) for name, share in agent.by(by).items()}
    return {"": Score(agent.optimal, run.suite.random_rate)}


def _overall(name: str) -> Scores:
    return lambda _, agent, by: {"": Score(share)} if (share := getattr(agent, name)) and not by else {}


def _graded(title: str, axis: str, answer: str, figure: str, is_share: bool = True) -> Metric:
    def score(scores: Any) -> Score:
        own = getattr(scores, figure)
        rate = Rate(None, own.of, own.mean, own.low, own.high) if isinstance(own, Mean) else own
        return Score(rate, getattr(scores, f"constant_{figure}"))

    def scores(_: Run, agent: AgentSummary, by: str) -> dict[str, Score]:
        grades = getattr(agent, answer)
        groups = getattr(grades, f"by_{by}", {}) if by or not grades else {"": grades.all}
        return {name: score(each) for name, each in groups.items()}

    return Metric(title, axis, scores, f"a constant {answer}", is_share, answer)


def _rating(run: Run, agent: AgentSummary, by: str) -> dict[str, Score]:
    found = {"": {"": agent.rating}, "stage": agent.rating_by_stage}.get(by, {})
    return {
        name: Score(Rate(None, it.games or 1, it.elo, it.low, it.high)) for name, it in found.items() if it
    }


RATING = Metric("Rating", "Elo in whole games (random is 0)", _rating, is_share=False)
QUALITY = Metric("Quality", "Optimal moves", _optimal, "random play")
NETWORK_METRICS = {
    "policy_mass": _graded("Policy mass", "Mass on optimal moves", "policy", "mass"),
    "cross_entropy": _graded(
        "Cross-entropy", "Cross-entropy (lower is better)", "policy", "cross_entropy", is_share=False
    ),
    "value_error": _graded(
        "Value error", "Mean squared error (lower is better)", "value", "error", is_share=False
    ),
    "sign_accuracy": _graded("Sign accuracy", "Wins and losses told apart", "value", "sign"),
}
METRICS = {
    "rating": RATING,
    "optimal": QUALITY,
    "converted": Metric("Converted", "Positions converted", _overall("converted")),
    **NETWORK_METRICS,
}


def main_metric(run: Run) -> Metric:
    """Return the figure that says which agent of the run is better."""
    return RATING if run.rests_on_ratings else QUALITY


def metric_scale(
    ax: Axes, along: Direction, metric: Metric, values: Iterable[float], headroom: float = 0.05
) -> None:
    if metric.is_share:
        percent_scale(ax, along, values, headroom)
    else:
        ax.set(**{f"{along}margin": max(headroom, 0.05)})
        ax.grid(True, axis=along)
    ax.set(**{f"{along}label": metric.axis})
