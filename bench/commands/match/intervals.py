"""The 95% interval of a mean over games, which depends on where their openings came from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...statistics import wilson

Floats = NDArray[np.float64]

# Wilson's upper bound for none of one is z² / (1 + z²).
_Z_SQUARED = 1 / (1 / wilson(0, 1)[1] - 1)


def mean_interval(values: ArrayLike, openings: Sequence[str], drawn: bool) -> tuple[float, float]:
    """For values from 0 to 1, each from one of `openings`.

    Openings that were `drawn` at random are a sample, so all that came of one is a single observation.
    Others are fixed: only the luck within each is sampled, and how they differ is no error.
    """
    values = np.asarray(values, float)
    _, opening, counts = np.unique(openings, return_inverse=True, return_counts=True)
    mean, means = float(values.mean()), np.bincount(opening, values) / counts
    below, above = mean, 1 - mean
    if drawn:
        errors = (means - mean) * counts / counts.mean()
    elif counts.min() > 1:
        errors = (values - means[opening]) * np.sqrt((len(values) - 1) / (len(values) - len(counts)))
        below, above = means.max(), 1 - means.min()
    else:
        # One value does not tell an opening's luck from its nature, so both count, which errs wide.
        errors = values - mean
    return max(mean - _margin(-errors, below), 0.0), min(mean + _margin(errors, above), 1.0)


def _margin(errors: Floats, largest: float) -> float:
    """How far the true mean may be above the sample's, where an error can be as much as `largest`.

    It inverts the score test, taking the variance from the likeliest distribution that has the mean under
    test. For wins and losses that is Wilson's interval. That distribution may put weight on a result that
    was never seen, so a run of equal results does not pass for certainty.
    """
    from scipy.optimize import brentq  # Too slow to import for every command.

    size, largest = len(errors), max(float(largest), float(errors.max()))
    if largest < 1e-12:
        return 0.0
    distinct, counts = np.unique(errors, return_counts=True)

    def slack(margin: float) -> float:
        gaps = margin - distinct
        return float(counts @ (gaps / (1 + gaps * _Z_SQUARED / (size * margin))))

    least = largest * _Z_SQUARED / (size + _Z_SQUARED) * (1 + 1e-12)
    return least if slack(least) >= 0 else float(brentq(slack, least, largest))  # pyright: ignore[reportArgumentType]
