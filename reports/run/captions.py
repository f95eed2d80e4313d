"""What a run's charts say of their data, so that each can stand alone."""

from collections.abc import Iterable

from ...agents.protocol import Status
from ...bench.commands.run.results import Run
from ...bench.suites.grading.summary import AgentSummary
from ..charts.labels import left_out_note
from .rows import shown_numbers
from .tables import run_title


def finishers(run: Run) -> list[AgentSummary]:
    """Return the agents that were asked every position. The others' rates are over fewer."""
    return [agent for agent in run.agents if not agent.not_asked]


def finishers_note(run: Run) -> str:
    return left_out_note(len(run.agents) - len(finishers(run)), "for failing too often")


def caption(run: Run, *sentences: str, of_games: bool = False) -> str:
    games = f"{run.manifest.title}: whole games against a ladder of built-in agents, seed {run.manifest.seed}"
    return " ".join(filter(None, [f"{games if of_games else run_title(run)}.", *sentences]))


def intervals_note(run: Run) -> str:
    return "" if run.suite.census else "Bars are 95% intervals."


def coverage_note(run: Run, agents: Iterable[AgentSummary], answer: str) -> str:
    """Warn if a bot gave a policy or value in only some positions, which may be the easy ones."""
    fewest = min(filter(None, (agent.graded.get(answer) for agent in agents)), default=len(run.suite))
    if fewest == len(run.suite):
        return ""
    return f"Only positions with a usable {answer} count: as few as {fewest:,}."


def lateness_note(run: Run) -> str:
    late = any(agent.failures_by_kind[Status.TIMEOUT] for agent in run.agents)
    return "A late move counts at its deadline." if late else ""


def rows_note(run: Run) -> str:
    return left_out_note(len(run.agents) - len(shown_numbers(run)))
