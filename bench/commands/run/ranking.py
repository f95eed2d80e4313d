"""Who is ahead in a run, as far as its data can say."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...statistics.intervals import design_effect
from ...statistics.significance import is_clear
from ...suites.grading.moves import Moves
from ...suites.grading.summary import AgentSummary
from .comparison import change
from .results import Run

# The machine's load drifts, which moves all of an agent's times together.
CLEARLY_SLOWER = 1.5


@dataclass(frozen=True)
class Reversal:
    """Two agents whose games and whose single moves rank them in opposite orders, both clearly."""

    better_games: int
    better_moves: int


def twins(run: Run) -> list[list[int]]:
    """Group the indices of the agents that are one agent under several labels."""
    groups: list[list[int]] = []
    specs, played = run.manifest.specs, run.played
    for at, spec in enumerate(specs):
        for group in groups:
            first = specs[group[0]]
            is_alike = (first.spec, first.files, first.code) == (spec.spec, spec.files, spec.code)
            is_alike = is_alike and run.agents[group[0]].rating == run.agents[at].rating
            if is_alike and _answered_alike(played[group[0]], played[at]):
                group.append(at)
                break
        else:
            groups.append([at])
    return groups


def _answered_alike(one: Moves, other: Moves) -> bool:
    """Compare moves, policies and values, since two models of one class have the same spec."""
    return (
        np.array_equal(one.move, other.move)
        and np.array_equal(one.policy, other.policy)
        and np.array_equal(one.predicted_value, other.predicted_value, equal_nan=True)
    )


def distinct(run: Run) -> list[int]:
    return [group[0] for group in twins(run)]


def counts_nodes_alike(run: Run, agents: Sequence[int]) -> bool:
    sources = {run.manifest.specs[at].source for at in agents}
    return len(sources) == 1 and all(run.agents[at].mean_nodes for at in agents)


def are_timed_alike(*agents: AgentSummary) -> bool:
    """Return whether all were timed in batches, or all alone. The two kinds of time do not compare."""
    return len({bool(agent.batch) for agent in agents}) == 1


def cheapest(run: Run, agents: Sequence[int]) -> int | None:
    """Return the agent that clearly costs least, if any.

    Times are noisy, so nodes decide where one search counted them all.
    """
    by_nodes = counts_nodes_alike(run, agents)
    if not (by_nodes or are_timed_alike(*(run.agents[at] for at in agents))):
        return None
    costs = {at: run.played[at].nodes if by_nodes else run.played[at].ms for at in agents}
    first, second, *_ = sorted(costs, key=lambda at: float(np.nanmean(costs[at])))
    least, next_least = costs[first], costs[second]
    lower, higher = int((least < next_least).sum()), int((least > next_least).sum())
    is_far = by_nodes or np.nanmean(next_least) > CLEARLY_SLOWER * np.nanmean(least)
    return first if is_far and lower > higher and is_clear(lower, higher) else None


def converts_clearly_more(run: Run, one: int, other: int, among: int = 1) -> bool:
    pairs = zip(run.play_outs[one], run.play_outs[other], strict=True)
    judged = [(a, b) for a, b in pairs if a.is_judged and b.is_judged]
    gains, games = [a.is_converted - b.is_converted for a, b in judged], run.suite.source_games
    effect = design_effect(gains, [games[a.position] for a, _ in judged] if games else None)
    gained, lost = gains.count(1) / effect, gains.count(-1) / effect
    return gained > lost and is_clear(gained, lost, among)


def reversal(run: Run) -> Reversal | None:
    """Return the reversal with the widest gap in optimal moves, if there is any."""
    agents = distinct(run)
    among = len(agents) * (len(agents) - 1) // 2
    found = {}
    for one, other in itertools.permutations(agents, 2):
        fall = replace(change(run, other, run, one), among=among, census=False)
        if fall.broken > fall.fixed and fall.is_clear and converts_clearly_more(run, one, other, among):
            found[Reversal(one, other)] = fall.broken - fall.fixed
    return max(found, key=found.__getitem__, default=None)
