"""The conclusions of a run that point to a bug."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ...checks.finding import Finding, Kind, Level
from ...measure.failure_limit import FAILURES
from ...suites.grading.summary import AgentSummary
from ..conclusion import Conclusion
from .curves import later_points
from .results import Run


@dataclass(frozen=True)
class BotFinding:
    agent: str
    finding: Finding


Alarm = Conclusion[
    Kind | Literal["failed", "forfeited", "weak_on_curve"], Sequence[AgentSummary] | BotFinding
]

_BLUNDERS = (Kind.MISSED_WIN, Kind.MISSED_BLOCK)


def alarms(run: Run) -> Iterator[Alarm]:
    """Yield the failures, and then the findings. One that a design may explain is not `alarming`.

    An early checkpoint, or a search with few simulations, is weak for no bug. So along such a curve a finding
    is told once, at the last point that has it, and blunders only at the curve's end.
    """
    yield from _failures(run)
    later, weak = later_points(run), []
    for at, (agent, findings) in enumerate(zip(run.agents, run.findings, strict=True)):
        told_later = {each.kind for other in later.get(at, ()) for each in run.findings[other]}
        if later.get(at):
            told_later |= set(_BLUNDERS)
        for each in findings:
            is_meant = each.kind in _BLUNDERS and run.manifest.specs[at].capabilities.weakened
            if each.kind is Kind.BELOW_RANDOM and at in later:
                weak.append(agent)
            elif not (is_meant or each.kind in (Kind.FAILED_MOVE, *told_later)):
                about = BotFinding(agent.agent, each)
                is_alarming = each.level is Level.BUG and each.follows is None
                yield Conclusion(each.kind, about, each.count, each.of, is_alarming)
    if weak:
        yield Conclusion("weak_on_curve", weak, len(weak))


def subject(alarm: Alarm) -> str:
    """Return the label of the agent that an alarm is about, or of the last if there are several."""
    return alarm.about.agent if isinstance(alarm.about, BotFinding) else alarm.about[-1].agent


def _failures(run: Run) -> Iterator[Alarm]:
    for agent, games in itertools.zip_longest(run.agents, run.play_outs):
        if agent.failures:
            yield Conclusion("failed", [agent], agent.failures, len(run.suite), alarming=True)
        elif games and (lost := sum(game.status in FAILURES for game in games)):
            yield Conclusion("forfeited", [agent], lost, len(games), alarming=True)
