"""Two runs on one suite, position by position."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ....engine.errors import PlymarkError
from ...statistics.significance import is_clear, paired_p
from ...storage.manifest import StoredSpec
from ...suites.grading.summary import AgentSummary
from .results import Run


class Edit(NamedTuple):
    """An option or the source of a spec, with None where it is not given; or a file, with its digests."""

    name: str
    was: object
    now: object
    is_code: bool = False


@dataclass(frozen=True)
class Change:
    """From one agent's moves to another's."""

    before: AgentSummary
    after: AgentSummary
    fixed: int
    broken: int
    """The positions that only `after` got right, and those that only `before` did."""
    census: bool = False
    edits: Sequence[Edit] = ()
    among: int = 1
    """How many pairs this one was picked from."""

    @property
    def label(self) -> str:
        was, now = self.before.agent, self.after.agent
        return was if was == now else f"{was} → {now}"

    @property
    def p_value(self) -> float:
        return paired_p(self.fixed, self.broken)

    @property
    def is_clear(self) -> bool:
        """A census leaves the agents' own luck, so it settles only that one never errs and the other does."""
        is_flawless = [agent.optimal.rate == 1 for agent in (self.before, self.after)]
        return (self.census and sum(is_flawless) == 1) or is_clear(self.fixed, self.broken, self.among)


def difference(one: Run, other: Run) -> str:
    """What keeps two runs from being compared; empty where nothing does."""
    if one.manifest.title != other.manifest.title:
        return "games"
    if len(one.suite) == len(other.suite) and _values(one) == _values(other):
        return ""
    return "positions" if one.manifest.rules_version == other.manifest.rules_version else "rules"


def _values(run: Run) -> dict[str, object]:
    return {each.position: each.optimal for each in run.suite.solutions}


def change(before: Run, was: int, after: Run, now: int) -> Change:
    """From the agent numbered `was` in one run to the one numbered `now` in another, or in the same."""
    old, new = before.played[was].optimal, after.played[now].optimal
    if before is not after:
        place = {solution.position: at for at, solution in enumerate(after.suite.solutions)}
        new = new[[place[solution.position] for solution in before.suite.solutions]]
    fixed, broken = int((new & ~old).sum()), int((old & ~new).sum())
    return Change(before.agents[was], after.agents[now], fixed, broken, before.suite.census)


def changes(before: Run, after: Run) -> list[Change]:
    """For each label in both runs. Where each run has just one agent of its own, those two are a pair too."""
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
    edits = (_edits(before.manifest.specs[was], after.manifest.specs[now]) for was, now in pairs)
    return [replace(change(before, was, after, now), edits=next(edits)) for was, now in pairs]


def unpaired(before: Run, after: Run, paired: Sequence[Change]) -> tuple[list[str], list[str]]:
    """The labels that are only in the first run, and those only in the second."""
    old, new = {each.before.agent for each in paired}, {each.after.agent for each in paired}
    return (
        [agent.agent for agent in before.agents if agent.agent not in old],
        [agent.agent for agent in after.agents if agent.agent not in new],
    )


def _edits(before: StoredSpec, after: StoredSpec) -> list[Edit]:
    def settings(spec: StoredSpec) -> dict[str, object]:
        return spec.settings

    def code(spec: StoredSpec) -> dict[str, object]:
        own = {file.name: [each for each in spec.files if each.name == file.name] for file in spec.files}
        return {**(own or {"its code": spec.code}), **{file.name: file.sha256 for file in spec.inputs}}

    if before.source != after.source:
        return [Edit("its spec", before.spec, after.spec)]
    return [
        Edit(name, was.get(name), now.get(name), facts is code)
        for facts in (settings, code)
        for was, now in [(facts(before), facts(after))]
        for name in was | now
        if was.get(name) != now.get(name)
    ]


def comparable_pairs(runs: Sequence[Run]) -> list[tuple[int, int]]:
    """The numbers of each run and of the next one on its suite."""
    suites: list[list[int]] = []
    for at, run in enumerate(runs):
        alike = next((group for group in suites if not difference(runs[group[0]], run)), None)
        if alike is None:
            suites.append([at])
        else:
            alike.append(at)
    return [pair for group in suites for pair in itertools.pairwise(group)]
