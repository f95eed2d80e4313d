"""95% intervals of a share, of a mean, and of a mean over games that share their openings."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

Z = NormalDist().inv_cdf(0.975)


class Mean(Struct, frozen=True):
    mean: float
    of: int
    low: float
    high: float


def wilson(count: float, of: float) -> tuple[float, float]:
    """Return Wilson's interval. SciPy's is the same, but scipy.stats is too slow to import for every run."""
    centre = (count + Z**2 / 2) / (of + Z**2)
    half = Z * math.sqrt(count * (of - count) / of + Z**2 / 4) / (of + Z**2)
    return (centre - half if count > 0 else 0.0), (centre + half if count < of else 1.0)


def design_effect(errors: ArrayLike, games: ArrayLike | None) -> float:
    """Return how many times the variance of a sum grows because the terms from one game are alike."""
    errors = np.asarray(errors, float)
    if games is None or not errors.any():
        return 1.0
    sums = np.bincount(np.unique(games, return_inverse=True)[1], errors)
    return max(float(sums @ sums / (errors @ errors)), 1.0)


def mean(
    numbers: Floats, least: float, most: float, census: bool = False, games: ArrayLike | None = None
) -> Mean:
    """Return the mean of numbers that lie from `least` to `most`, with a normal interval.

    The interval adds one number at each extreme, because a sample may lack rare extreme values.
    """
    own, padded = float(numbers.mean()), np.append(numbers, (least, most))
    if census:
        return Mean(own, len(numbers), own, own)
    variance = padded.var(ddof=1) * design_effect(numbers - own, games)
    centre, half = float(padded.mean()), Z * math.sqrt(variance / len(padded))
    return Mean(own, len(numbers), min(own, max(least, centre - half)), max(own, min(most, centre + half)))


def within_group_errors(values: Floats, groups: NDArray[np.intp]) -> Floats:
    """Return how far each value is from its group's mean, corrected for having estimated those means."""
    sizes = np.bincount(groups)
    errors = values - (np.bincount(groups, values) / sizes)[groups]
    return errors * math.sqrt((len(values) - 1) / (len(values) - len(sizes)))


def mean_interval(values: ArrayLike, openings: Sequence[str], drawn: bool) -> tuple[float, float]:
    """Return the interval of the mean of values from 0 to 1, each of which came from one of `openings`.

    If the openings were `drawn` at random, all the values from one opening count as one observation.
    If they are fixed, only the variation within each opening is sampling error.
    """
    values = np.asarray(values, float)
    _, opening, counts = np.unique(openings, return_inverse=True, return_counts=True)
    mean, means = float(values.mean()), np.bincount(opening, values) / counts
    below, above = mean, 1 - mean
    if drawn:
        errors = (means - mean) * counts / counts.mean()
    elif counts.min() > 1:
        errors = within_group_errors(values, opening)
        below, above = means.max(), 1 - means.min()
    else:
        # One value cannot separate chance from the opening's effect. Counting both makes the interval wider.
        errors = values - mean
    return max(mean - _margin(-errors, below), 0.0), min(mean + _margin(errors, above), 1.0)


def _margin(errors: Floats, largest: float) -> float:
    """Return how far the true mean may be above the sample's, if an error can be as much as `largest`.

    It inverts the score test, taking the variance from the likeliest distribution that has the mean under
    test. For wins and losses that is Wilson's interval. That distribution may put weight on a result that
    was never seen, so a run of equal results is not mistaken for certainty.
    """
    from scipy.optimize import brentq  # Too slow to import for every command.

    size, largest = len(errors), max(float(largest), float(errors.max()))
    if largest < 1e-12:
        return 0.0
    distinct, counts = np.unique(errors, return_counts=True)

    def slack(margin: float) -> float:
        gaps = margin - distinct
        return float(counts @ (gaps / (1 + gaps * Z**2 / (size * margin))))

    least = largest * Z**2 / (size + Z**2) * (1 + 1e-12)
    return least if slack(least) >= 0 else float(brentq(slack, least, largest))  # pyright: ignore[reportArgumentType]
