"""What a command has learned about one bot, for the checks to judge."""

import functools
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ...agents.protocol import Capabilities
from ...engine.game import Game
from ...engine.position import Position
from ..measure.answers import Answer
from ..measure.games import SeatGame
from ..measure.truth import Truth
from .cases import Turn
from .statefulness import Memory
from .trials import Retries, Trial, move_habits, trials_of


@dataclass(frozen=True)
class PlayOuts:
    """The bot's games from won positions, against the best defence at hand."""

    games: Sequence[SeatGame]
    truth_of: Callable[[Position], Truth]


@dataclass(frozen=True)
class Sparring:
    """The bot's games against negamax at `depth`, and that opponent's answers by position."""

    depth: int
    games: Sequence[SeatGame]
    answers: Mapping[str, Answer]


@dataclass(frozen=True)
class OtherVersion:
    """Another version of the bot, and its answers by position."""

    label: str
    stated: Capabilities
    answers: Mapping[str, Answer]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every command gives `stated` and `turns`. A check that needs more finds nothing without it."""

    stated: Capabilities
    turns: Sequence[Turn]
    memory: Memory = field(default_factory=Memory)
    game: Game | None = None
    retries: Retries = field(default_factory=dict)
    play_outs: PlayOuts | None = None
    sparring: Sparring | None = None
    other: OtherVersion | None = None

    @functools.cached_property
    def trials(self) -> list[Trial]:
        return trials_of(self.turns, self.stated)

    @functools.cached_property
    def habits(self) -> dict[str, float]:
        return move_habits(self.turns)

    @functools.cached_property
    def depth(self) -> int | None:
        """Return the median of the search depths that the bot states for its moves."""
        depths = [self.stated.horizon(answer.depth) for _, answer in self.turns if answer.is_ok]
        return statistics.median_low(filter(None, depths)) if any(depths) else None

    @property
    def games(self) -> list[SeatGame]:
        return [game for part in (self.play_outs, self.sparring) if part for game in part.games]
