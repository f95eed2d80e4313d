"""The power of a check: the smallest drop that it detects, and how many positions give a verdict."""

import bisect
import functools
import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy import special

from .paired import PairedTest, Verdict
from .significance import mcnemar

POWER = 0.9
"""How often a check must fail on a drop for that drop to count as detected."""

Number = TypeVar("Number", int, float)

# Answers have two significant figures, and are rounded up.
_DROPS = [figures / 10**places for places in range(8, 1, -1) for figures in range(10, 100)] + [1.0]
_SIZES = [figures * 10**zeros for zeros in range(7) for figures in range(10, 100)]
_PERCENTILES = np.linspace(0, 1 - 1e-6, 101)[1:]


def smallest_drop(test: PairedTest, right: int, positions: int, *, gains: bool = True) -> float | None:
    """Return the smallest drop that fails nine times in ten, or None if no drop would.

    `right` is the baseline's count of optimal moves. A change that gains some positions as it loses
    others is harder to tell from chance, and one that gains none is the first to fit within the margin.
    Without `gains`, only a change that gains none counts.
    """
    rate = right / positions

    def is_seen(drop: float) -> bool:
        most_gained = min(1 - rate, rate - drop) if gains else 0
        return all(_catches(test, drop + gain, gain, positions) >= POWER for gain in (0, most_gained))

    return _first([drop for drop in _DROPS if drop <= rate], is_seen)


def smallest_census_drop(test: PairedTest, right: int, positions: int) -> float | None:
    """Return the smallest drop beyond the margin, which a census always fails."""
    lost = _first(range(right + 1), lambda lost: lost / positions > test.margin)
    return lost and lost / positions


def positions_to_settle(test: PairedTest, lost: float, gained: float, positions: float) -> int | None:
    """Return how many positions make the interval narrower than the margin, so that it gives a verdict.

    That depends on the share of positions that change, for which this takes an upper bound.
    """
    changed = lost + gained
    share = 1.0 if changed == positions else special.betaincinv(changed + 1, positions - changed, POWER)

    def settles(size: int) -> bool:
        changes = math.ceil(share * size)
        losses = min(changes, math.ceil((changes + test.margin * size / 2) / 2))
        low, high = test.interval(losses, changes - losses, size)
        return high - low <= test.margin

    return _first([size for size in _SIZES if size > positions], settles) if test.margin else None


def rate_caught(floor: float, positions: int) -> float | None:
    """Return the highest true rate that falls under `floor` in nine samples of ten."""
    needed = bisect.bisect_left(range(positions + 1), floor, key=lambda right: right / positions)
    return float(special.betaincinv(needed, positions - needed + 1, 1 - POWER)) if needed else None


def _first(candidates: Sequence[Number], holds: Callable[[Number], bool]) -> Number | None:
    at = bisect.bisect_left(candidates, True, key=holds)
    return candidates[at] if at < len(candidates) else None


def _catches(test: PairedTest, loss: float, gain: float, positions: int) -> float:
    """Return a close lower bound on the chance of a fail, given each position's chance of loss and gain."""
    # More gains make a fail less likely, so each hundredth of their range is taken at its top.
    gains = np.ceil(special.bdtrik(_PERCENTILES, positions, gain)).astype(int) if gain else np.zeros(1, int)
    needed = np.array([_fewest_losses(test, int(gained), positions) for gained in gains])
    spare = positions - gains - needed
    tails = special.betainc(needed, np.maximum(spare, 0) + 1, min(1, loss / (1 - gain)))
    return float(np.where(spare < 0, 0, tails).mean())


@functools.lru_cache(maxsize=4096)
def _fewest_losses(test: PairedTest, gained: int, positions: int) -> int:
    """Return the fewest losses that fail with this many gains, or an impossible count if none would."""
    counts = range(positions - gained + 1)

    def fails(lost: int) -> bool:
        return test.verdict(lost, gained, positions) == Verdict.FAIL

    # McNemar's test alone is cheap, and is most often the stricter half of the verdict.
    least = bisect.bisect_left(counts, True, key=lambda lost: mcnemar(lost, gained) <= test.level)
    if least == len(counts) or fails(least):
        return least
    return bisect.bisect_left(counts, True, lo=least, key=fails)
