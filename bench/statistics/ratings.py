"""Ratings in Elo: of one agent against opponents of known rating, and of the agents of a match together.

Joint ratings use the Bradley–Terry model, with a draw as half a win and an advantage for the first seat.
The first seat's expected score is the logistic of its rating, less the other's, plus the advantage. So
ratings are on the scale of a pair's Elo. Intervals come from a Bayesian bootstrap over whole openings.
"""

import collections
import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from .intervals import Floats, Z, within_group_errors
from .scores import ELO_PER_LOG_ODDS, ScoredGame

_BOOTSTRAP_DRAWS = 2000
_MOST_UNITS = 500
# Exact chances count as this many games, which sets how far apart a certain win puts two agents.
_EXACT_GAMES = 10_000
# This keeps a fit finite when a bootstrap draw gives the prior's games almost no weight.
_RIDGE = 1e-5
_LONGEST_STEP = 2.0
_MOST_STEPS = 60
# One drawn game is added to an agent's results, so that its rating is finite if it wins or loses them all.
_ADDED_PAIRS = 0.5
# The scatter of pairs is estimated as if this many more had been two unrelated games between equals.
_ADDED_PAIRS_OF_SCATTER = 10
# Play stops once the interval is narrow, which favours results that happen to scatter little.
_WIDENING = 1.04
_WIDEST_GAP_ELO = 1500


class Rating(Struct, frozen=True):
    agent: str
    elo: float
    """The ratings of all the agents average 0."""
    low: float
    high: float
    behind: bool
    """Whether it is clearly below the best: the 95% interval of their difference leaves out 0."""


class Elo(Struct, frozen=True):
    """A figure on the Elo scale, with its 95% interval."""

    elo: float
    low: float
    high: float

    def minus(self, other: "Elo") -> "Elo":
        """Return its lead over an agent that was rated in other games."""
        lead = self.elo - other.elo
        below = math.hypot(self.elo - self.low, other.high - other.elo)
        return Elo(lead, lead - below, lead + math.hypot(self.high - self.elo, other.elo - other.low))

    def beats(self, other: "Elo", among: float = 1) -> bool:
        """Return whether it is higher at the 5% level, when the pair was picked `among` several."""
        lead = self.minus(other)
        return lead.elo * Z > NormalDist().inv_cdf(1 - 0.025 / among) * (lead.elo - lead.low)


class Ratings(NamedTuple):
    agents: list[Rating]
    """Best first."""
    first_move: Elo


def performance(pairs: Sequence[tuple[float, float]]) -> Elo:
    """Rate one agent from its pairs of games: for each, the opponent's fixed rating and the mean score.

    The rating is the one at which the expected points equal those scored. Its interval inverts the score
    test, with the scatter of the pairs themselves, which draws and one-sided openings make smaller.
    """
    opponents, scores = np.array([*pairs, (pairs[-1][0], 0.5)]).T
    weights = np.append(np.ones(len(pairs)), _ADDED_PAIRS)
    met, which = np.unique(opponents, return_inverse=True)
    counts = np.bincount(which, weights)
    ratings = np.arange(round(met[0]) - _WIDEST_GAP_ELO, round(met[-1]) + _WIDEST_GAP_ELO)
    expected = 0.5 + 0.5 * np.tanh((ratings[:, None] - met) / ELO_PER_LOG_ODDS / 2)
    excess, variance = weights @ scores - expected @ counts, (expected * (1 - expected)) @ counts
    best = np.abs(excess).argmin()
    squares = weights @ (scores - expected[best, which]) ** 2
    scatter = (squares + _ADDED_PAIRS_OF_SCATTER / 8) / (variance[best] + _ADDED_PAIRS_OF_SCATTER / 4)
    likely = ratings[excess**2 <= (_WIDENING * Z) ** 2 * scatter * variance]
    return Elo(int(ratings[best]), int(likely[0]), int(likely[-1]))


def exact_ratings(labels: Sequence[str], first_scores: Mapping[tuple[str, str], float]) -> Ratings:
    """Rate the agents from the first seat's exact expected score in each seating."""
    field, scores = _Field(labels, list(first_scores)), np.array([list(first_scores.values())])
    fitted = field.fit(scores * _EXACT_GAMES, np.full_like(scores, _EXACT_GAMES), field.prior, field.prior)
    return _ratings(labels, fitted[0], fitted)


def sampled_ratings(labels: Sequence[str], seatings: Sequence[Sequence[ScoredGame]], drawn: bool) -> Ratings:
    """Rate the agents from the games of each seating. `drawn` is whether the openings are a random sample."""
    from scipy.special import ndtri, stdtrit  # Too slow to import for every command.

    field = _Field(labels, [(rows[0].first, rows[0].second) for rows in seatings])
    points, games, size = _by_unit(seatings, drawn)
    prior = field.prior * size
    (best,) = field.fit(points.sum(0, keepdims=True), games.sum(0, keepdims=True), prior, prior)
    rng, units = np.random.default_rng(0), len(points)
    draws = []
    for _ in range(_BOOTSTRAP_DRAWS // 100):
        weights = rng.exponential(size=(100, units))
        won, lost = size * rng.gamma(field.prior, size=(2, 100, len(field.prior)))
        played = weights @ games
        draws.append(field.fit(np.clip(weights @ points, 0, played), played, won, lost, best))
    # With few units the bootstrap is too narrow, by about the ratio of Student's interval to the normal one.
    widening = stdtrit(units + 1, 0.975) / ndtri(0.975)
    return _ratings(labels, best, best + widening * (np.concatenate(draws) - best))


def _by_unit(seatings: Sequence[Sequence[ScoredGame]], drawn: bool) -> tuple[Floats, Floats, float]:
    """Return the first seat's points and games by unit and seating, and one seating's games in a unit.

    A unit is what was sampled together: a random opening, or else the games that have the same number.
    """
    count = max(len({row.opening for row in rows}) if drawn else len(rows) for rows in seatings)
    units = min(count, _MOST_UNITS)
    points, games = np.zeros((2, units, len(seatings)))
    for at, rows in enumerate(seatings):
        numbers: dict[str, int] = {}
        opening = np.array([numbers.setdefault(row.opening, len(numbers)) for row in rows])
        scores, repeats = np.array([row.score for row in rows]), np.bincount(opening)
        if not drawn and repeats.min() > 1:
            # With fixed openings, only the variation within each opening is sampling error.
            scores = scores.mean() + within_group_errors(scores, opening)
        unit = (opening if drawn else np.arange(len(rows))) % units
        points[:, at], games[:, at] = np.bincount(unit, scores, units), np.bincount(unit, None, units)
    return points, games, max(map(len, seatings)) / count


class _Field:
    """The agents and their seatings. The parameters are each strength and then the advantage, in log odds."""

    def __init__(self, labels: Sequence[str], seatings: Sequence[tuple[str, str]]) -> None:
        self._size = len(labels)
        self._first, self._second = np.array([[labels.index(each) for each in seats] for seats in seatings]).T
        met = [tuple(sorted(seats)) for seats in seatings]
        pairs = {pair: at for at, pair in enumerate(dict.fromkeys(met))}
        self._pair = np.array([pairs[each] for each in met])
        self._is_home = np.array([seats == pair for seats, pair in zip(seatings, met, strict=True)])
        opponents = collections.Counter(label for pair in pairs for label in pair)
        self.prior: Floats = np.array([0.5 / min(opponents[one], opponents[other]) for one, other in pairs])
        """The prior gives each agent half a unit won and half lost. This is each pair's share of that."""

    def fit(
        self, points: Floats, games: Floats, won: Floats, lost: Floats, start: Floats | float = 0.0
    ) -> Floats:
        """Fit many rows of results at once by Newton's method. `won` and `lost` are the prior, by pair."""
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
    """Summarise the draws in rounded figures, since the last digits differ from machine to machine."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    *rated, advantage = (
        (np.array([best, np.minimum(low, best), np.maximum(high, best)]).T * ELO_PER_LOG_ODDS)
        .round(2)
        .tolist()
    )
    leads = draws[:, [best[:-1].argmax()]] - draws[:, :-1]
    behind = (np.quantile(leads, 0.025, axis=0) > 1e-6).tolist()
    agents = [
        Rating(label, elo, least, most, is_behind)
        for label, (elo, least, most), is_behind in zip(labels, rated, behind, strict=True)
    ]
    return Ratings(sorted(agents, key=lambda each: -each.elo), Elo(*advantage))
