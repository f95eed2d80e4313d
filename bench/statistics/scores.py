"""The scores of games, and the Elo scale."""

import math
from typing import Protocol

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
ELO_PER_LOG_ODDS = 400 / math.log(10)


class ScoredGame(Protocol):
    """What the statistics need to know of a game. `score` is the first seat's: 1, 0.5 or 0."""

    @property
    def first(self) -> str: ...
    @property
    def second(self) -> str: ...
    @property
    def opening(self) -> str: ...
    @property
    def moves(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def forfeiter(self) -> str | None: ...


def pair_score(home: ScoredGame, away: ScoredGame) -> float:
    """Return the mean score over both games of the agent that moves first in `home`."""
    return (home.score + 1 - away.score) / 2


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(score: float) -> float | None:
    """Return the Elo difference that gives this mean score, or None where it is infinite."""
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None
