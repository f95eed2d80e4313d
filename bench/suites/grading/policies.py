"""Grade the policies and values that came with an agent's moves, beside a constant answer."""

import math
from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...measure.truth import POINTS
from ...statistics.intervals import Mean, mean
from ...statistics.rates import Rate
from ...statistics.significance import is_clear
from ..suite import Suite
from .moves import Moves

Groups = Mapping[str, Mapping[str, NDArray[np.intp]]]
"""For `stage` and `distance`, the places of each group's positions."""
Scores = TypeVar("Scores")

LEAST_MASS = 1e-6
"""A smaller mass counts as this in the cross-entropy, which would otherwise be infinite."""
_BINS = 10


class PolicyScores(Struct, frozen=True):
    """The constant answer gives every legal move the same chance."""

    mass: Mean
    constant_mass: float
    cross_entropy: Mean
    constant_cross_entropy: float
    illegal_mass: float


class ValueScores(Struct, frozen=True):
    """The constant answers are the best for all graded positions: their mean value, and its sign."""

    error: Mean
    constant_error: float
    sign: Rate
    """The share of won and lost positions with the right sign. A value of 0 has no sign."""
    constant_sign: float | None


class Bin(Struct, frozen=True):
    """The positions whose predicted values fall in one tenth of the range."""

    predicted: float
    true: Mean


class PolicyGrades(Struct, frozen=True):
    all: PolicyScores
    by_stage: dict[str, PolicyScores]
    by_distance: dict[str, PolicyScores]


class ValueGrades(Struct, frozen=True):
    all: ValueScores
    by_stage: dict[str, ValueScores]
    by_distance: dict[str, ValueScores]
    constant: float
    calibration: list[Bin]
    reversed_for: list[str]
    """The sides to move for which it clearly has most wins as losses, and most losses as wins too."""


def grade_policy(moves: Moves, suite: Suite, groups: Callable[[], Groups]) -> PolicyGrades | None:
    if not (given := ~np.isnan(moves.policy_mass)).any():
        return None
    uniform = suite.random_chances

    def scores(at: NDArray[np.intp]) -> PolicyScores:
        mass, drawing = moves.policy_mass[at], (suite.census, suite.games_at(at))
        return PolicyScores(
            mean(mass, 0, 1, *drawing),
            float(uniform[at].mean()),
            mean(cross_entropy(mass), 0, -math.log(LEAST_MASS), *drawing),
            float(cross_entropy(uniform[at]).mean()),
            float(moves.illegal_mass[at].mean()),
        )

    return PolicyGrades(*_all_and_groups(scores, given, groups()))


def grade_value(moves: Moves, suite: Suite, groups: Callable[[], Groups]) -> ValueGrades | None:
    if not (given := ~np.isnan(moves.predicted_value)).any():
        return None
    true, predicted = np.array([POINTS[each.value] for each in suite.solutions], float), moves.predicted_value
    constant = float(true[given].mean())

    def scores(at: NDArray[np.intp]) -> ValueScores:
        decided = at[true[at] != 0]
        return ValueScores(
            mean((predicted[at] - true[at]) ** 2, 0, 4, suite.census, suite.games_at(at)),
            float(((constant - true[at]) ** 2).mean()),
            suite.rate(np.sign(predicted) == true, decided),
            float((true[decided] == (1 if constant >= 0 else -1)).mean()) if len(decided) else None,
        )

    calibration = _calibration(predicted[given], true[given], suite.census)
    sides = np.array(suite.sides or [""] * len(suite))

    def is_reversed(side: str, value: int) -> bool:
        signs = np.sign(predicted[given & (sides == side) & (true == value)])
        wrong = int((signs == -value).sum())
        return 2 * wrong > len(signs) and is_clear(wrong, len(signs) - wrong)

    backwards = [side for side in sorted(set(suite.sides)) if is_reversed(side, 1) and is_reversed(side, -1)]
    return ValueGrades(*_all_and_groups(scores, given, groups()), constant, calibration, backwards)


def cross_entropy(mass: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the cross-entropy in nats. It is 0 for any policy that keeps to the optimal moves."""
    return 0 - np.log(np.maximum(mass, LEAST_MASS))


def _all_and_groups(
    scores: Callable[[NDArray[np.intp]], Scores], given: NDArray[np.bool_], groups: Groups
) -> tuple[Scores, dict[str, Scores], dict[str, Scores]]:
    def by(breakdown: str) -> dict[str, Scores]:
        return {name: scores(at[given[at]]) for name, at in groups[breakdown].items() if given[at].any()}

    return scores(np.flatnonzero(given)), by("stage"), by("distance")


def _calibration(predicted: NDArray[np.float64], true: NDArray[np.float64], census: bool) -> list[Bin]:
    bins = np.minimum((predicted + 1) * _BINS // 2, _BINS - 1)
    members = [bins == number for number in np.unique(bins)]
    return [Bin(float(predicted[at].mean()), mean(true[at], -1, 1, census)) for at in members]
