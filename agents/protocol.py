"""What Plymark asks of an agent, and what it gets back."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import Protocol

import numpy as np

from ..engine.lines import Line
from ..engine.position import Position

DEFAULT_TIMEOUT = 10.0
"""Seconds for a move."""
DEFAULT_BATCH = 256
WIN_SCORE = 1e9
"""In `Reply.scores`, a win in n plies is WIN_SCORE - n, and a loss the negative of that."""

Asked = Sequence[tuple[Position, int]]
"""Positions, each with its seed."""
Notes = dict[str, str | int | float]
"""The keys of a bot's answer that mean nothing to Plymark, such as `tokens` or a transcript."""


class Status(StrEnum):
    OK = "ok"
    ILLEGAL = "illegal"
    TIMEOUT = "timeout"
    CRASH = "crash"
    NOT_ASKED = "not_asked"
    """No reply has this. It marks the rest of a suite, after an agent was given up on."""


@dataclass(slots=True)
class Reply:
    """An agent's answer to one position."""

    move: str
    """The move is legal if `status` is OK. Otherwise it is what the agent answered, if anything."""
    scores: Mapping[str, float] | None = None
    """The scores of some or all legal moves. Higher is better."""
    nodes: int | None = None
    depth: int | None = None
    """The depth that a search completed."""
    unproved: bool = False
    """`perfect` had to move without a proof."""
    status: Status = Status.OK
    ms: float = 0.0
    """The time of the call that chose the move, or the deadline if it was late."""
    detail: str = ""
    """The cause of a failure, then the end of the bot's error output."""
    guarded: bool = False
    """The guard played this move in place of a blunder that noise or temperature had drawn."""
    policy: Mapping[str, float] | None = None
    """A bot's probabilities for some or all legal moves. With `illegal_mass` they add up to 1."""
    illegal_mass: float = 0.0
    value: float | None = None
    """A bot's own guess at the position's value for the mover, from -1 to 1."""
    batch: int = 1
    """The number of positions in the call. `ms` is an equal share of the call's time."""
    drew_random: bool = False
    """It was seen to draw a random number for this move. A bot is observed only if its spec is `watched`."""
    stateless: bool = False
    """It is known to have kept nothing from its earlier moves. False wherever that cannot be observed."""
    stalled_ms: float = 0.0
    """The part of `ms` in which the operating system is known to have run other programs in its place."""
    notes: Notes | None = None

    @classmethod
    def late(cls, limit: float) -> "Reply":
        return cls("", status=Status.TIMEOUT, ms=1000 * limit, detail=f"It gave no move within {limit:g} s.")


Replies = Generator[Reply, None, None]


class Scoring(Enum):
    EQUAL = "every move alike"
    SEARCH = "minimax over the game's evaluation"
    TRUTH = "the true value and distance"


@dataclass(frozen=True)
class Capabilities:
    """What is known of an agent from its spec alone."""

    depth: int | None = None
    """The search depth that it states, in plies. Under a budget, this is the limit."""
    budgeted: bool = False
    """Whether a budget of nodes or time may stop it short. Its replies then give the depth reached."""
    weakened: bool = False
    """Whether Plymark's noise or temperature may choose its move."""
    minimax: bool = False
    """Whether its search is known to be plain minimax, as in published depth studies."""
    selective: bool = False
    """Whether its search skips lines, as an engine's does, so that its depth promises nothing."""
    scoring: Scoring | None = None
    """How it scores moves, if it picks uniformly among the best and a move table gives those scores."""

    def horizon(self, reported: int | None = None) -> int | None:
        """Return the plies fully searched for a move whose reply gave the depth `reported`, if known."""
        if self.weakened or self.selective or reported == 0:
            return None
        return min(filter(None, (reported, None if self.budgeted else self.depth)), default=None)


class Chooser(Protocol):
    """A built-in agent's way to pick a move. It carries nothing from one position to the next."""

    def __call__(self, position: Position, rng: np.random.Generator, deadline: float) -> Reply:
        """Pick a move, or raise OutOfTimeError soon after `deadline`, a `time.perf_counter()` reading."""
        ...


class Agent(Protocol):
    """A started, warmed-up player. Its failures come back as replies; it raises none of them."""

    @property
    def batches(self) -> bool:
        """Return whether it can answer many positions in one call. Finding out may take a call."""
        ...

    def reset(self) -> None:
        """Forget earlier moves. This is called before each position of a study, and before each game."""
        ...

    def choose(self, position: Position, seed: int, line: Line | None = None) -> Reply:
        """Pick a move in a live position. All randomness comes from `seed`, a `seeding.digest`.

        `line` is the game so far. Without it, a bot that takes a line gets the one that `line_to` finds.
        """
        ...

    def choose_each(self, asked: Asked) -> Replies:
        """Reset and move for each position and seed, in order. Close the generator to stop early."""
        ...

    def choose_together(self, asked: Asked) -> Replies:
        """Answer like `choose_each`, but with one reset and one call for all, if it `batches`."""
        ...

    def close(self) -> None:
        """End every process that the agent started."""
        ...
