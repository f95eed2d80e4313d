"""A run's mistakes, and which of them a sound search could not have made."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....agents.protocol import Scoring, Status
from ....oracle.protocol import Solution, Value, Verdict
from .results import Run


@dataclass(frozen=True, slots=True)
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

    @property
    def horizon(self) -> int | None:
        """The least depth at which the known distances rule this move out.

        A search that reaches the end of the win plays a winning move. One that reaches the end of this
        move's loss shuns it, since some other move does not lose. A draw it cannot tell from a guess.
        """
        win = self.solution.plies if self.solution.value == Value.WIN else None
        loss = self.verdict.plies if self.verdict.value == Value.LOSS else None
        return min((plies for plies in (win, loss) if plies is not None), default=None)

    @property
    def missed_win(self) -> bool:
        """Whether it is the win that a search to the horizon sees, rather than the loss."""
        return self.solution.value == Value.WIN and self.solution.plies == self.horizon

    @property
    def within_depth(self) -> bool:
        return self.depth is not None and self.horizon is not None and self.horizon <= self.depth

    @property
    def beyond_depth(self) -> bool:
        """Not the opposite of `within_depth`: where a distance is unknown, neither may hold."""
        ends = [end for end in (self.solution, self.verdict) if end.value != Value.DRAW]
        return self.depth is not None and all(
            end.plies is not None and end.plies > self.depth for end in ends
        )


Mistakes = Mapping[str, Sequence[Mistake]]
"""By agent, in the suite's order."""


def find_mistakes(run: Run, agents: Sequence[int] | None = None) -> Mistakes:
    """Of the agents with these numbers, or else of all."""
    found = {}
    for agent in range(len(run.played)) if agents is None else agents:
        spec, moves = run.manifest.specs[agent], run.played[agent]
        known = spec.capabilities
        # A depth that is only reported may be a selective one.
        states_depth = known.minimax or known.depth is not None
        places = np.flatnonzero(~moves.optimal & (moves.status == Status.OK))
        found[spec.agent] = made = []
        for at, move, reached in zip(places.tolist(), moves.move[places], moves.depth[places], strict=True):
            reported = None if math.isnan(reached) else int(reached)
            depth = known.horizon(reported) if states_depth else None
            made.append(Mistake(spec.agent, at, run.suite.solutions[at], move, depth))
    return found


def random_players(run: Run) -> set[str]:
    return {spec.agent for spec in run.manifest.specs if spec.capabilities.scoring is Scoring.EQUAL}
