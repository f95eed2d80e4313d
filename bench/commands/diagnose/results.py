"""A finished diagnosis, and reading one from its folder."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, field

from ....agents.protocol import Status
from ...checks.finding import Finding, Level
from ...checks.sentences import finding_data
from ...settings import StrPath
from ...statistics.rates import Rate, rate
from ...storage.manifest import DIAGNOSIS, Header, Result, load_manifest, to_data
from ...suites.grading.summary import GradedOn

if TYPE_CHECKING:
    import pandas as pd

CALLS = 5000
"""The most that a bot is called, unless more or fewer are asked for."""
FEWEST_OF_EACH = 60
"""A bot that misses one win in twenty shows it in this many tries, 95 times in 100. So too for blocks."""
COLUMNS = (
    "agent",
    "kind",
    "level",
    "count",
    "of",
    "position",
    "move",
    "text",
    "cause",
    "likely_cause",
    "follows",
    "fault",
)


class ListedAnswer(Struct, frozen=True):
    position: str
    move: str
    status: Status


class AgentDiagnosis(Struct, frozen=True):
    agent: str
    findings: list[Finding]
    """Bugs first, and each cause just before the findings that follow from it."""
    calls: int
    asked: int
    """How many positions it was asked. They are fewer than all if it was given up on."""
    games: int
    stated_depth: int | None
    sees: int | None
    """The plies within which it missed nothing, as far as there were positions to tell."""
    missed_wins: Rate
    missed_blocks: Rate
    answers: list[ListedAnswer]
    """Its answers, if the positions were listed."""
    deep_tactics: Rate = rate(0, 0)
    """The misses of forced wins and losses past two plies, but within its stated depth."""
    graded_on: GradedOn = "suite"

    @property
    def verdict(self) -> Literal["bug", "clean", "inconclusive"]:
        if not self.passed:
            return "bug"
        wins, blocks, deep = (
            each.of or 0 for each in (self.missed_wins, self.missed_blocks, self.deep_tactics)
        )
        is_tested = min(wins, blocks) >= FEWEST_OF_EACH or deep >= FEWEST_OF_EACH * 2
        # A bot that was given up on plays no games.
        return "clean" if is_tested and self.games and not self.answers else "inconclusive"

    @property
    def passed(self) -> bool:
        return all(finding.level is not Level.BUG for finding in self.findings)

    def causes(self) -> list[tuple[Finding, list[Finding]]]:
        """Return each finding that stands by itself, with those that follow from it."""
        standing = ((at, each) for at, each in enumerate(self.findings) if each.follows is None)
        return [(first, [each for each in self.findings if each.follows == at]) for at, first in standing]


class DiagnosisManifest(Header, frozen=True, kw_only=True):
    """With `against`, the last of `specs` is that other version."""

    KIND = DIAGNOSIS

    against: str | None = None
    positions: int = 0
    agents: list[AgentDiagnosis] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result[DiagnosisManifest]):
    """What is wrong with each bot. Public: `passed`, `findings`, `to_dict` and `folder`."""

    @property
    def agents(self) -> list[AgentDiagnosis]:
        return self.manifest.agents

    @property
    def passed(self) -> bool:
        """Return whether no bug was found. A weakness passes."""
        return all(agent.passed for agent in self.agents)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """Return a row for each finding."""
        import pandas as pd

        return pd.DataFrame(self.rows(), columns=list(COLUMNS)).astype({"follows": "Int64"})

    def rows(self) -> list[list[Any]]:
        """Return a row of COLUMNS for each finding."""
        found = [
            {"agent": each.agent} | finding_data(finding) for each in self.agents for finding in each.findings
        ]
        return [[each[name] for name in COLUMNS] for each in found]

    def to_dict(self) -> dict[str, Any]:
        """Return what `--format json` prints, without each finding's `command`."""
        agents = [
            to_data(agent)
            | {
                "passed": agent.passed,
                "verdict": agent.verdict,
                "findings": list(map(finding_data, agent.findings)),
            }
            for agent in self.agents
        ]
        header = self.manifest.picked("game", "rules_version", "seed", "positions", "against")
        return {"passed": self.passed, **header, "agents": agents}

    def _headline(self) -> tuple[str, pd.DataFrame]:
        return ", ".join(f"{agent.agent}: {agent.verdict}" for agent in self.agents), self.findings[
            list(COLUMNS[:7])
        ]


def load_diagnosis(folder: StrPath) -> Diagnosis:
    """Read a diagnosis's folder. This runs no agent, and no code that the folder names."""
    return Diagnosis(load_manifest(folder, DiagnosisManifest), Path(folder))
