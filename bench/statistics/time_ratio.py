"""The ratio of two agents' times on the same positions, with its bounds."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from .power import POWER

_WIDEST_LOG = 20


class Ratio(NamedTuple):
    value: float
    low: float
    high: float


def time_ratio(times: np.ndarray, limit: float, level: float) -> Ratio:
    """Return the ratio of the total times, between bounds that are each wrong with a chance under `level`.

    The error is the jackknife's, on a log scale. One stall of the machine widens the interval by as
    much as it moves the ratio, so it can make a check inconclusive but cannot fail it. A few stalls may
    well all hit one agent, which hides the other's part of the variance. The further `limit` is from 1
    the more that can hide, so the variance is scaled up by the limit and its inverse.
    """
    count, totals = len(times), times.sum(axis=0)
    without = np.log(totals - times)
    error = math.sqrt((count - 1) * np.var(without[:, 0] - without[:, 1]) * (limit + 1 / limit))
    spread = math.exp(min(special.stdtrit(count - 1, 1 - level) * error, _WIDEST_LOG))
    value = float(totals[0] / totals[1])
    return Ratio(value, value / spread, value * spread)


def positions_to_settle_time(ratio: Ratio, limit: float, count: int, level: float) -> int | None:
    """Return how many positions give a verdict nine times in ten, if the measured ratio is the true one."""
    if ratio.value == limit:
        return None
    widening = 1 + special.ndtri(POWER) / special.ndtri(1 - level)
    size = count * (widening * math.log(ratio.high / ratio.value) / math.log(ratio.value / limit)) ** 2
    step = 10 ** (math.floor(math.log10(size)) - 1)
    return math.ceil(size / step) * step
