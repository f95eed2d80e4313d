"""What a check found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....engine.game import Game
from ...checks.finding import Finding
from ...checks.sentences import finding_data
from ...statistics.paired import Verdict
from ...statistics.rates import Rate
from ...statistics.sprt import Sprt
from ...storage.manifest import Usage, to_data
from ...suites.grading.summary import GradedOn
from ...suites.suite import Stretch
from ..exploit.results import ExploitManifest


@dataclass(frozen=True)
class Comparison:
    """An agent beside its baseline. A drop is a share: 0.01 is one point."""

    verdict: Verdict
    baseline: Rate
    lost: int
    gained: int
    drop: float
    drop_low: float
    drop_high: float
    p_value: float
    """McNemar's, one-sided, times the number of agents."""
    positions_needed: int | None
    """How many positions would settle an inconclusive verdict, if any number would."""
    exact: bool = False
    """Whether nothing was sampled, so that the drop was held to the margin with no test."""


@dataclass(frozen=True)
class Limit:
    """A floor or a ceiling, and the figure that was held to it."""

    name: str
    limit: float
    value: float
    verdict: Verdict
    low: float | None = None
    high: float | None = None
    """With `low`, the interval of a figure that was sampled."""
    against: str | None = None
    """The label of the opponent or the reference agent."""
    games: int | None = None
    """The number of games behind a score, or None if the score is exact."""
    rate_caught: float | None = None
    """The highest true optimal-move rate that fails nine times in ten."""
    positions_needed: int | None = None
    sprt: Sprt | None = None
    """The test behind `--sprt`. Then `value` is the log-likelihood ratio, and `limit` the bound for H1."""
    not_asked: int = 0
    """The moves left when the agent was given up on. The verdict takes them all to be failures."""


@dataclass(frozen=True)
class Miss:
    position: str
    value: str
    move: str
    right: Sequence[str]
    status: str
    detail: str


@dataclass(frozen=True)
class Part:
    """An agent's `openings`, `blunders` or `games`, beside the baseline's where that has the same ones."""

    name: str
    verdict: Verdict
    of: int
    score: float
    """The share of right moves, or the mean score in games."""
    baseline: float | None = None
    lost: int = 0
    """How many went worse than in the baseline."""
    gained: int = 0
    p_value: float | None = None
    """The sign test's, one-sided, times the number of parts that share the false alarms."""
    first_blunders: bool = False
    """Whether it blunders, and did not in the baseline."""
    missed: Sequence[Miss] = ()
    """The new misses, or all if there is no baseline. A blunder's `value` is the kind of its probe."""


@dataclass(frozen=True)
class AgentCheck:
    agent: str
    spec: str
    optimal: Rate | None
    """None where only whole games were played."""
    graded_on: GradedOn | None
    comparison: Comparison | None
    smallest_drop: float | None
    """The drop that is caught nine times in ten. It is None if the baseline is absent or too small."""
    smallest_drop_without_gains: float | None
    """The same, for a change that gets no position newly right."""
    limits: Sequence[Limit]
    missed: Sequence[Miss]
    """The positions that the baseline got right and it did not; with no baseline, all that it missed."""
    first_failures: Sequence[Miss]
    """Its first failed move of each kind."""
    parts: Sequence[Part]
    findings: Sequence[Finding]
    """The bugs that its moves in the probes point to. They do not change the verdict."""
    exploit: ExploitManifest | None
    """The search behind the limit `unbeatable`, whose `value` is the number of seats beaten."""

    @property
    def verdict(self) -> Verdict:
        """Return the worst verdict of its parts."""
        parts = [*self.limits, *self.parts, *filter(None, [self.comparison])]
        return max((part.verdict for part in parts), key=list(Verdict).index)


@dataclass(frozen=True)
class GameCheck:
    game: Game
    positions: int
    sample: str | None
    seed: int
    baseline: Path | None
    margin: float
    strict: bool
    update: bool
    """Whether the baseline was to be recorded. It was, if the game passed."""
    agents: Sequence[AgentCheck]
    oracle: str | None
    """The name of the user's own oracle, if the right moves came from it."""
    census: bool
    stretch: Stretch | None
    """Where the positions are all from the end of the game."""
    probes: Mapping[str, int]
    """How many there were of each kind."""
    opponent: str | None
    games: int
    """The number of games against that opponent, in both seats together."""
    not_covered: Sequence[str]
    """Which of `positions`, `probes`, `blunders`, `openings`, `games` and `early_game` were not judged."""
    is_baseline_partial: bool
    """Whether it is of a kind that has positions alone: a run folder, or a file of format 1."""

    def fails(self, agent: AgentCheck) -> bool:
        return agent.verdict == Verdict.FAIL or (self.strict and agent.verdict == Verdict.INCONCLUSIVE)

    @property
    def passed(self) -> bool:
        return not any(map(self.fails, self.agents))


@dataclass(frozen=True, repr=False)
class Check:
    """The result of `check`, true if it passed. Public: `passed` and `to_dict`."""

    games: Sequence[GameCheck]
    usage: Mapping[str, Usage] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return all(game.passed for game in self.games)

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """Return what `--format json` prints."""
        agents = [
            {"game": game.game.name, "verdict": agent.verdict, **_agent_data(agent)}
            for game in self.games
            for agent in game.agents
        ]
        games = [_game_data(game) for game in self.games]
        return {"passed": self.passed, "games": games, "agents": agents, "usage": to_data(self.usage)}

    def __repr__(self) -> str:
        verdicts = ", ".join(f"{agent.agent} {agent.verdict}" for game in self.games for agent in game.agents)
        return f"<Check {'passed' if self.passed else 'failed'}: {verdicts}>"


def _agent_data(agent: AgentCheck) -> dict[str, Any]:
    data = to_data(agent)
    exploit = data.pop("exploit")
    data["findings"] = list(map(finding_data, agent.findings))
    return data | {"unbeatable": exploit and exploit["seats"]}


def _game_data(game: GameCheck) -> dict[str, Any]:
    return {
        "game": game.game.name,
        **{key: getattr(game, key) for key in ("passed", "positions", "sample", "seed", "margin", "strict")},
        "baseline": game.baseline and str(game.baseline),
        "updated": game.update and game.passed,
        **{
            key: to_data(getattr(game, key))
            for key in ("oracle", "census", "stretch", "probes", "opponent", "games", "not_covered")
        },
    }
