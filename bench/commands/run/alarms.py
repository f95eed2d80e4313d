"""The findings of a run that point to a bug."""

import itertools
import math
from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import Literal

from ....agents.protocol import Status
from ...suites.grading.summary import AgentSummary, blunders
from ..conclusion import Conclusion
from .curves import later_points
from .mistakes import Mistake, Mistakes
from .results import Run

Unfit = Literal["failed", "forfeited", "remembers"]
Unsound = Literal["within_depth", "at_horizon", "below_random", "missed_wins", "missed_blocks"]
Alarm = Conclusion[Unfit | Unsound | Literal["weak_on_curve"], Sequence[AgentSummary] | Mistake]

# One random player in a thousand would be accused.
_FAR_BELOW = NormalDist().inv_cdf(0.001)


def alarms(run: Run, mistakes: Mistakes) -> Iterator[Alarm]:
    """Failures first. Those that a design may explain are not `alarming`.

    An early checkpoint, or a search with few simulations, is weak for no bug. So along such a curve a fault
    is told once, at the last point that has it, and blunders only at the curve's end.
    """
    later, numbers = later_points(run), {agent.agent: at for at, agent in enumerate(run.agents)}
    found = {(each.kind, numbers[subject(each)]): each for each in _alarms(run, mistakes)}
    weak = []
    for (kind, at), alarm in found.items():
        superseded = any(kind.startswith("missed") or (kind, other) in found for other in later.get(at, ()))
        if kind == "below_random" and at in later:
            weak.append(run.agents[at])
        elif kind in ("failed", "forfeited") or not superseded:
            yield alarm
    if weak:
        yield Conclusion("weak_on_curve", weak, len(weak))


def subject(alarm: Alarm) -> str:
    """The label of the agent that it is about; of several, the last."""
    return alarm.about.agent if isinstance(alarm.about, Mistake) else alarm.about[-1].agent


def _alarms(run: Run, mistakes: Mistakes) -> Iterator[Alarm]:
    for agent, games in itertools.zip_longest(run.agents, run.play_outs):
        if agent.failures:
            yield Conclusion("failed", [agent], agent.failures, len(run.suite), alarming=True)
        elif games and (lost := sum(game.status != Status.OK for game in games)):
            yield Conclusion("forfeited", [agent], lost, len(games), alarming=True)
        if memory := run.manifest.memories.get(agent.agent):
            yield Conclusion("remembers", [agent], memory.count, memory.of, alarming=True)
    inside = [[each for each in made if each.within_depth] for made in mistakes.values()]
    for made in sorted(filter(None, inside), key=len, reverse=True):
        plainest = min(made, key=lambda mistake: mistake.horizon or 0)
        is_short = all(each.horizon == each.depth != 1 for each in made)
        kind = "at_horizon" if is_short else "within_depth"
        yield Conclusion(kind, plainest, len(made), len(mistakes[plainest.agent]), alarming=not is_short)
    for at in users_bots(run):
        yield from _below_random(run, at)
        if not run.manifest.specs[at].capabilities.weakened:
            yield from _blunders(run, at)


def users_bots(run: Run) -> list[int]:
    return [at for at, spec in enumerate(run.manifest.specs) if spec.is_bot]


def _below_random(run: Run, at: int) -> Iterator[Alarm]:
    moves = run.played[at]
    chances = run.suite.random_chances[~moves.failed]
    spread = math.sqrt((chances * (1 - chances)).sum())
    count = int(moves.optimal.sum())
    # The normal curve is no guide to a few positions.
    if spread >= 2 and count + 0.5 < chances.sum() + _FAR_BELOW * spread:
        yield Conclusion("below_random", [run.agents[at]], count, len(chances), alarming=True)


def _blunders(run: Run, at: int) -> Iterator[Alarm]:
    """Failed moves have their own finding."""
    failed, missed = run.played[at].failed, blunders(run.played[at], run.suite)
    kinds = "missed_wins", "missed_blocks"
    for kind, places, among in zip(kinds, missed, run.suite.tactics, strict=True):
        if count := int((~failed[places]).sum()):
            yield Conclusion(kind, [run.agents[at]], count, int((~failed[among]).sum()))
