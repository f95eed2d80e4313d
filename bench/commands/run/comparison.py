"""Two runs on one suite, position by position."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ....engine.errors import PlymarkError
from ...statistics.intervals import design_effect
from ...statistics.significance import LEVEL, paired_p
from ...storage.manifest import StoredSpec
from ...suites.grading.summary import AgentSummary
from .results import Run


class Edit(NamedTuple):
    """A difference between two specs: an option's values, None where it is unset, or a file's digests."""

    name: str
    was: object
    now: object
    is_code: bool = False


@dataclass(frozen=True)
class Change:
    """The paired difference between two agents' moves."""

    before: AgentSummary
    after: AgentSummary
    fixed: int
    broken: int
    """Only `after` got the `fixed` positions right, and only `before` the `broken` ones."""
    census: bool = False
    edits: Sequence[Edit] = ()
    among: int = 1
    """How many pairs this one was picked from."""
    design_effect: float = 1.0
    """How many changes count as one, since the positions from one game change together."""

    @property
    def label(self) -> str:
        was, now = self.before.agent, self.after.agent
        return was if was == now else f"{was} → {now}"

    @property
    def p_value(self) -> float:
        return paired_p(self.fixed / self.design_effect, self.broken / self.design_effect)

    @property
    def is_clear(self) -> bool:
        """Return whether the difference is more than chance.

        Agents may be random even on a census, so a census settles only the case where just one never errs.
        """
        is_flawless = [agent.optimal.rate == 1 for agent in (self.before, self.after)]
        return (self.census and sum(is_flawless) == 1) or self.p_value * self.among < LEVEL


def difference(one: Run, other: Run) -> str:
    """Return what keeps two runs from being compared, or "" if nothing does."""
    if one.manifest.title != other.manifest.title:
        return "games"
    if len(one.suite) == len(other.suite) and _values(one) == _values(other):
        return ""
    return "positions" if one.manifest.rules_version == other.manifest.rules_version else "rules"


def _values(run: Run) -> dict[str, object]:
    return {each.position: each.optimal for each in run.suite.solutions}


def change(before: Run, was: int, after: Run, now: int) -> Change:
    """Compare the agent numbered `was` in one run with the one numbered `now` in another, or the same."""
    places = slice(None)
    if before is not after:
        place = {solution.position: at for at, solution in enumerate(after.suite.solutions)}
        places = [place[solution.position] for solution in before.suite.solutions]
    both = before.played[was].asked & after.played[now].asked[places]
    old, new = before.played[was].optimal & both, after.played[now].optimal[places] & both
    fixed, broken = int((new & ~old).sum()), int((old & ~new).sum())
    effect = design_effect(new.astype(int) - old, before.suite.games_at())
    return Change(
        before.agents[was], after.agents[now], fixed, broken, before.suite.census, design_effect=effect
    )


def changes(before: Run, after: Run) -> list[Change]:
    """Compare the agents that share a label. If each run has just one other agent, compare those too."""
    if cause := difference(before, after):
        raise PlymarkError(
            f"The two runs have different {cause}, so they cannot be compared. "
            "Run both on one game, with the same --positions, --sample and --seed."
        )
    old, new = ({agent.agent: at for at, agent in enumerate(run.agents)} for run in (before, after))
    pairs = [(old[label], at) for label, at in new.items() if label in old]
    gone, added = old.keys() - new.keys(), new.keys() - old.keys()
    if len(gone) == len(added) == 1:
        pairs.append((old[gone.pop()], new[added.pop()]))
    olds, news = before.manifest.specs, after.manifest.specs
    return [
        replace(change(before, was, after, now), edits=_edits(olds[was], news[now])) for was, now in pairs
    ]


def unpaired(before: Run, after: Run, paired: Sequence[Change]) -> tuple[list[str], list[str]]:
    """Return the labels that are only in the first run, and those that are only in the second."""
    old, new = {each.before.agent for each in paired}, {each.after.agent for each in paired}
    return (
        [agent.agent for agent in before.agents if agent.agent not in old],
        [agent.agent for agent in after.agents if agent.agent not in new],
    )


def _edits(before: StoredSpec, after: StoredSpec) -> list[Edit]:
    def code(spec: StoredSpec) -> dict[str, object]:
        own = {file.name: [each for each in spec.files if each.name == file.name] for file in spec.files}
        return {**(own or {"its code": spec.code}), **{file.name: file.sha256 for file in spec.inputs}}

    if before.source != after.source:
        return [Edit("its spec", before.spec, after.spec)]
    return [
        Edit(name, was.get(name), now.get(name), is_code)
        for was, now, is_code in [(before.settings, after.settings, False), (code(before), code(after), True)]
        for name in was | now
        if was.get(name) != now.get(name)
    ]


def comparable_pairs(runs: Sequence[Run]) -> list[tuple[int, int]]:
    """Pair the index of each run with that of the next run on the same suite."""
    suites: list[list[int]] = []
    for at, run in enumerate(runs):
        alike = next((group for group in suites if not difference(runs[group[0]], run)), None)
        if alike is None:
            suites.append([at])
        else:
            alike.append(at)
    return [pair for group in suites for pair in itertools.pairwise(group)]
