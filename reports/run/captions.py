"""What a run's charts say of their data, so that each can stand alone."""

from collections.abc import Iterable

from ...agents.protocol import Status
from ...bench.commands.run.results import Run
from ...bench.suites.grading.summary import AgentSummary
from ..charts.labels import left_out_note
from .rows import shown_numbers
from .tables import run_title


def finishers(run: Run) -> list[AgentSummary]:
    """The agents that were asked every position. The others' rates are no measure to set against cost."""
    return [agent for agent in run.agents if not agent.not_asked]


def finishers_note(run: Run) -> str:
    return left_out_note(len(run.agents) - len(finishers(run)), "for failing too often")


def caption(run: Run, *sentences: str) -> str:
    return " ".join(filter(None, [f"{run_title(run)}.", *sentences]))


def intervals_note(run: Run) -> str:
    return "" if run.suite.census else "Bars are 95% intervals."


def coverage_note(run: Run, agents: Iterable[AgentSummary], answer: str) -> str:
    """The positions that a bot left ungraded are no random ones, so the rest may flatter it."""
    fewest = min(filter(None, (agent.graded.get(answer) for agent in agents)), default=len(run.suite))
    return f"Only positions with a usable {answer} count: as few as {fewest:,}." * (fewest < len(run.suite))


def lateness_note(run: Run) -> str:
    late = any(agent.failures_by_kind[Status.TIMEOUT] for agent in run.agents)
    return "A late move counts at its deadline." * late


def rows_note(run: Run) -> str:
    return left_out_note(len(run.agents) - len(shown_numbers(run)))
