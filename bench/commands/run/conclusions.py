"""What a run shows."""

import collections
from collections.abc import Iterator, Sequence
from typing import Literal

from ...statistics.significance import is_clear
from ...statistics.trends import Shape
from ...suites.grading.summary import AgentSummary
from ..conclusion import Conclusion
from .alarms import Alarm, alarms
from .comparison import Change, change
from .curves import Replica, beside_published
from .mistakes import Mistake, Mistakes, random_players
from .ranking import Reversal, converts_clearly_more, distinct, reversal
from .results import Run
from .trends import Trend, best_setting, trends

Lead = Literal["nothing_decisive", "alone", "tie", "clear_lead", "unclear_lead", "rated", "best_setting"]
Games = Literal["converts_most", "converts_alike", "reversal", "weak_stage"]
Other = Literal["too_shallow", "commonest_mistake", "slow_wins", "published", "presets"]
RunConclusion = (
    Alarm
    | Conclusion[
        Lead | Shape | Games | Other,
        Sequence[AgentSummary] | Change | Mistake | Trend | Replica | Reversal,
    ]
)
ChangeConclusion = Conclusion[Literal["worse", "better", "unclear", "same"], Change]


def run_conclusions(run: Run, mistakes: Mistakes) -> Iterator[RunConclusion]:
    """Yield what is alarming, then who played best, then the rest."""
    doubts = list(alarms(run))
    yield from (each for each in doubts if each.alarming)
    yield from rating_conclusions(run)
    if not run.rests_on_ratings:
        yield _lead(run)
    yield from best_setting(run)
    yield from play_out_conclusions(run)
    yield from (each for each in doubts if not each.alarming)
    yield from trends(run)
    if explained := [agent for at, agent in enumerate(run.agents) if _lacks_only_depth(run, at, mistakes)]:
        yield Conclusion("too_shallow", explained)
    if replicas := beside_published(run):
        yield Conclusion("published", replicas[-1])
    presets = [agent for agent, spec in zip(run.agents, run.manifest.specs, strict=True) if spec.preset]
    if len(presets) > 1 and run.suite.decisive.any():
        yield Conclusion("presets", presets)
    yield from _commonest_mistake(run, mistakes)
    if slow := [
        each for each in run.agents if each.wins_held.rate == 1 and each.fastest.rate not in (1, None)
    ]:
        slowest = min(slow, key=lambda agent: agent.fastest.count or 0)
        yield Conclusion("slow_wins", [slowest], slowest.fastest.count or 0, slowest.fastest.of or 0)


def rating_conclusions(run: Run) -> Iterator[RunConclusion]:
    """Yield the rated agents, strongest first, and then each that is clearly weak in some stage."""
    ratings = run.manifest.ratings
    if rated := [run.agents[at] for at in distinct(run) if run.agents[at].rating]:
        yield Conclusion("rated", sorted(rated, key=lambda agent: -ratings[agent.agent].elo))
    for agent in rated:
        if (staged := run.manifest.stage_ratings.get(agent.agent)) and staged.weak_stages():
            yield Conclusion("weak_stage", [agent])


def play_out_conclusions(run: Run) -> Iterator[RunConclusion]:
    """Yield who converts the most positions, and any pair that games and single moves rank differently."""
    shares = {at: share.rate for at in distinct(run) if (share := run.agents[at].converted) and share.of}
    if len(shares) < 2:
        return
    first, *rest = sorted(shares, key=lambda at: -(shares[at] or 0))
    alike = [at for at in rest if not converts_clearly_more(run, first, at)]
    yield Conclusion(
        "converts_alike" if alike else "converts_most", [run.agents[at] for at in (first, *alike)]
    )
    if overturned := reversal(run):
        yield Conclusion("reversal", overturned)


def _lacks_only_depth(run: Run, at: int, mistakes: Mistakes) -> bool:
    """Return whether too little search depth explains all of an agent's mistakes.

    A sign error also errs only beyond its depth, so the agent must be a sound search, or do as well as one.
    """
    specs = [spec.capabilities for spec in run.manifest.specs]
    made = mistakes[run.agents[at].agent]
    if not made or run.agents[at].failures or not all(each.beyond_depth for each in made):
        return False
    depth = specs[at].horizon()
    peers = (peer for peer, its in enumerate(specs) if depth and its.minimax and its.horizon() == depth)
    return specs[at].minimax or any(
        run.played[at].optimal.sum() >= run.played[peer].optimal.sum() for peer in peers
    )


def change_conclusion(each: Change) -> ChangeConclusion:
    if each.is_clear:
        worse = each.broken > each.fixed
        return Conclusion("worse" if worse else "better", each, alarming=worse)
    return Conclusion("unclear" if each.fixed or each.broken else "same", each)


def _lead(run: Run) -> RunConclusion:
    if not run.suite.decisive.any():
        return Conclusion("nothing_decisive", run.agents)
    finishers = [at for at in distinct(run) if not run.agents[at].not_asked]
    counts = {at: run.agents[at].optimal.count or 0 for at in finishers or distinct(run)}
    record = max(counts.values()), len(run.suite)
    best = [run.agents[at] for at, count in counts.items() if count == record[0]]
    if len(best) > 1 or len(counts) == 1:
        return Conclusion("tie" if len(best) > 1 else "alone", best, *record)
    first, second, *_ = sorted(counts, key=lambda at: -counts[at])
    lead = change(run, second, run, first)
    return Conclusion("clear_lead" if lead.is_clear else "unclear_lead", lead, *record)


def _commonest_mistake(run: Run, mistakes: Mistakes) -> Iterator[RunConclusion]:
    """Yield the commonest kind of mistake, if one is clear.

    Random players would outnumber the rest, so they are left out.
    """
    randoms = random_players(run)
    labels = [run.agents[at].agent for at in distinct(run)]
    made = [each for label in labels if label not in randoms for each in mistakes[label]]
    kinds = collections.Counter(each.kind for each in made)
    (kind, most), (_, next_most), *_ = [*kinds.most_common(), ("", 0), ("", 0)]
    # Agents err in the same positions, so each position counts once in the test.
    places = collections.Counter(name for name, _ in {(each.kind, each.at) for each in made})
    rival = max((count for name, count in places.items() if name != kind), default=0)
    if most > next_most and places[kind] > rival and is_clear(places[kind], rival):
        yield Conclusion(
            "commonest_mistake", next(each for each in made if each.kind == kind), most, len(made)
        )
