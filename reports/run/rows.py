"""Which of a run's agents to show, where there are too many for a row each."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ...bench.commands.run.curves import varied_options
from ...bench.commands.run.results import Run
from ...bench.commands.run.trends import ranked_grid
from ...bench.suites.grading.summary import AgentSummary
from ..charts.labels import MOST_AGENTS

Item = TypeVar("Item")
_ROWS_FOR_CURVES = 12


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Pick at most `most` evenly spaced items, including the first and the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[at] for at in places.round().astype(int).tolist()]


def shown_numbers(run: Run) -> list[int]:
    """Return the indices of the agents that get a row. If there are too many, curves are thinned."""
    everyone = range(len(run.agents))
    if len(everyone) <= MOST_AGENTS:
        return list(everyone)
    found = (curve for its in varied_options(run).values() for curve in its)
    on_curves = sorted({point.at for curve in found for point in curve.points})
    best = max(everyone, key=lambda at: run.agents[at].optimal.count or 0)
    kept = [best, *spread(on_curves, _ROWS_FOR_CURVES), *sorted(set(everyone).difference(on_curves))]
    return sorted(list(dict.fromkeys(kept))[:MOST_AGENTS])


def table_order(run: Run) -> list[AgentSummary]:
    """Return the agents as given, but with a sweep over several options first and sorted."""
    return [run.agents[at] for at in dict.fromkeys([*ranked_grid(run), *range(len(run.agents))])]


def most_asked(agents: list[AgentSummary]) -> AgentSummary:
    """Return an agent whose rates give the size of each group, as far as any was asked."""
    return min(agents, key=lambda agent: agent.not_asked)


def shown_agents(run: Run) -> list[AgentSummary]:
    return [run.agents[at] for at in shown_numbers(run)]
