"""Joint ratings: the Bradley–Terry model, with a draw as half a win and an advantage for the first seat.

The first seat's expected score is the logistic of its rating, less the other's, plus the advantage. So
ratings are on the scale of a pair's Elo. Intervals come from a Bayesian bootstrap over whole openings.
"""

import collections
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from .games import GameRow
from .intervals import Floats
from .summary import Pairing

_ELO = 400 / math.log(10)
_DRAWS, _MOST_UNITS = 2000, 500
# Exact chances count as so many games, which sets how far a certain win puts two agents apart.
_EXACT_GAMES = 10_000
# Keeps a fit finite where a draw of the bootstrap gives the imagined games next to no weight.
_RIDGE = 1e-5
_LONGEST_STEP, _MOST_STEPS = 2.0, 60


class Rating(Struct, frozen=True):
    agent: str
    elo: float
    """The mean of all is 0."""
    low: float
    high: float
    behind: bool
    """Whether it is clearly below the best: the 95% interval of their difference leaves out 0."""


class Advantage(Struct, frozen=True):
    elo: float
    low: float
    high: float


class Ratings(NamedTuple):
    agents: list[Rating]
    """Best first."""
    first_move: Advantage


def exact_ratings(labels: Sequence[str], pairings: Sequence[Pairing]) -> Ratings:
    field = _Field(labels, [(each.first, each.second) for each in pairings])
    scores = np.array([[each.first_win_rate + each.draw_rate / 2 for each in pairings]])
    fitted = field.fit(scores * _EXACT_GAMES, np.full_like(scores, _EXACT_GAMES), field.doubt, field.doubt)
    return _ratings(labels, fitted[0], fitted)


def sampled_ratings(labels: Sequence[str], seatings: Sequence[Sequence[GameRow]], drawn: bool) -> Ratings:
    """From the games of each seating. `drawn` is whether the openings are a random sample."""
    from scipy.special import ndtri, stdtrit  # Too slow to import for every command.

    field = _Field(labels, [(rows[0].first, rows[0].second) for rows in seatings])
    points, games, size = _by_unit(seatings, drawn)
    doubt = field.doubt * size
    (best,) = field.fit(points.sum(0, keepdims=True), games.sum(0, keepdims=True), doubt, doubt)
    rng, units = np.random.default_rng(0), len(points)
    draws = []
    for _ in range(_DRAWS // 100):
        weights = rng.exponential(size=(100, units))
        won, lost = size * rng.gamma(field.doubt, size=(2, 100, len(field.doubt)))
        played = weights @ games
        draws.append(field.fit(np.clip(weights @ points, 0, played), played, won, lost, best))
    # With few units the bootstrap is too sure of itself, as the normal interval is beside Student's.
    widening = stdtrit(units + 1, 0.975) / ndtri(0.975)
    return _ratings(labels, best, best + widening * (np.concatenate(draws) - best))


def _by_unit(seatings: Sequence[Sequence[GameRow]], drawn: bool) -> tuple[Floats, Floats, float]:
    """The first seat's points and games in each unit and seating, and the games in a unit of one seating.

    A unit is what was sampled as one, in every seating: a random opening, or else the games of one number.
    """
    count = max(len({row.opening for row in rows}) if drawn else len(rows) for rows in seatings)
    units = min(count, _MOST_UNITS)
    points, games = np.zeros((2, units, len(seatings)))
    for at, rows in enumerate(seatings):
        numbers: dict[str, int] = {}
        opening = np.array([numbers.setdefault(row.opening, len(numbers)) for row in rows])
        scores, repeats = np.array([row.score for row in rows]), np.bincount(opening)
        if not drawn and repeats.min() > 1:
            # How fixed openings differ is no error: only the luck within each is.
            luck = scores - (np.bincount(opening, scores) / repeats)[opening]
            scores = scores.mean() + luck * math.sqrt((len(rows) - 1) / (len(rows) - len(repeats)))
        unit = (opening if drawn else np.arange(len(rows))) % units
        points[:, at], games[:, at] = np.bincount(unit, scores, units), np.bincount(unit, None, units)
    return points, games, max(map(len, seatings)) / count


class _Field:
    """Who met whom. Parameters are each agent's strength and then the advantage, in natural logarithms."""

    def __init__(self, labels: Sequence[str], seatings: Sequence[tuple[str, str]]) -> None:
        self._size = len(labels)
        self._first, self._second = np.array([[labels.index(each) for each in seats] for seats in seatings]).T
        met = [tuple(sorted(seats)) for seats in seatings]
        pairs = {pair: at for at, pair in enumerate(dict.fromkeys(met))}
        self._pair = np.array([pairs[each] for each in met])
        self._is_home = np.array([seats == pair for seats, pair in zip(seatings, met, strict=True)])
        opponents = collections.Counter(label for pair in pairs for label in pair)
        self.doubt: Floats = np.array([0.5 / min(opponents[one], opponents[other]) for one, other in pairs])
        """For each pair, its share of the half a unit that each agent is imagined to win, and to lose."""

    def fit(
        self, points: Floats, games: Floats, won: Floats, lost: Floats, start: Floats | float = 0.0
    ) -> Floats:
        """Newton's method, for many rows of results at once. `won` and `lost` are imagined, by pair."""
        won, lost = won[..., self._pair], lost[..., self._pair]
        points, games = points + np.where(self._is_home, won, lost), games + won + lost
        size, first, second = self._size, self._first, self._second
        found, own = np.zeros((len(points), size + 1)) + start, np.arange(size)

        def by_seats(values: Floats) -> Floats:
            table = np.zeros((len(values), size, size))
            table[:, first, second] = values
            return table

        for _ in range(_MOST_STEPS):
            expected = 0.5 + 0.5 * np.tanh((found[:, first] - found[:, second] + found[:, size:]) / 2)
            excess, weight = by_seats(points - games * expected), by_seats(games * expected * (1 - expected))
            slope = np.column_stack([excess.sum(2) - excess.sum(1), excess.sum((1, 2))]) - _RIDGE * found
            curve = np.zeros((len(points), size + 1, size + 1))
            curve[:, :size, :size] = -weight - weight.transpose(0, 2, 1)
            curve[:, own, own] += weight.sum(2) + weight.sum(1)
            curve[:, size, :size] = curve[:, :size, size] = weight.sum(2) - weight.sum(1)
            curve[:, size, size] = weight.sum((1, 2))
            step = np.linalg.solve(curve + _RIDGE * np.eye(size + 1), slope[..., None])[..., 0]
            longest = np.abs(step).max(1, keepdims=True)
            found += step / np.maximum(longest / _LONGEST_STEP, 1)
            if longest.max() < 1e-3:
                break
        found[:, :size] -= found[:, :size].mean(1, keepdims=True)
        return found


def _ratings(labels: Sequence[str], best: Floats, draws: Floats) -> Ratings:
    """Rounded, since the last digits depend on the machine's linear algebra."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    *rated, advantage = (
        (np.array([best, np.minimum(low, best), np.maximum(high, best)]).T * _ELO).round(2).tolist()
    )
    leads = draws[:, [best[:-1].argmax()]] - draws[:, :-1]
    behind = (np.quantile(leads, 0.025, axis=0) > 1e-6).tolist()
    agents = [
        Rating(label, elo, least, most, is_behind)
        for label, (elo, least, most), is_behind in zip(labels, rated, behind, strict=True)
    ]
    return Ratings(sorted(agents, key=lambda each: -each.elo), Advantage(*advantage))
