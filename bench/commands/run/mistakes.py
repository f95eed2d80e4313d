"""A run's mistakes, and which of them a sound search could not have made."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....agents.protocol import Scoring, Status
from ....oracle.protocol import Solution, Value, Verdict
from ...checks.cases import Case
from ...checks.trials import is_within_depth
from .findings import reported_depth
from .results import Run


@dataclass(frozen=True)
class Mistake:
    """A legal move that is not optimal."""

    agent: str
    at: int
    """Where the position stands in the suite."""
    solution: Solution
    move: str
    depth: int | None
    """The plies that the agent says it searched for this move; None where that is unknown."""

    @property
    def verdict(self) -> Verdict:
        return self.solution.moves[self.move]

    @property
    def kind(self) -> str:
        return f"{self.solution.value} to {self.verdict.value}"

    @functools.cached_property
    def horizon(self) -> int | None:
        """Return the least search depth at which the known distances rule this move out."""
        return Case.of(self.solution).refutations.get(self.move)

    @property
    def within_depth(self) -> bool:
        return is_within_depth(self.horizon, self.depth)

    @property
    def beyond_depth(self) -> bool:
        """Return whether every end is known to lie past the search depth."""
        ends = [end for end in (self.solution, self.verdict) if end.value != Value.DRAW]
        return self.depth is not None and all(
            end.plies is not None and end.plies > self.depth for end in ends
        )


Mistakes = Mapping[str, Sequence[Mistake]]
"""Each agent's mistakes by its label, in the suite's order."""


def find_mistakes(run: Run) -> Mistakes:
    found = {}
    for spec, moves in zip(run.manifest.specs, run.played, strict=True):
        stated, solutions = spec.capabilities, run.suite.solutions
        found[spec.agent] = [
            Mistake(spec.agent, at, solutions[at], moves.move[at], stated.horizon(reported_depth(moves, at)))
            for at in np.flatnonzero(~moves.optimal & (moves.status == Status.OK)).tolist()
        ]
    return found


def random_players(run: Run) -> set[str]:
    return {spec.agent for spec in run.manifest.specs if spec.capabilities.scoring is Scoring.EQUAL}
