"""Numbers as people read them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..bench.commands.tune.results import Preset
    from ..bench.measure.matches.pairings import Pair
    from ..bench.measure.matches.scores import Score
    from ..bench.statistics.intervals import Mean
    from ..bench.statistics.rates import Rate

NOTHING = "–"
EXACT_PLACES = 2


def percent(share: float | None, places: int = 1) -> str:
    """Format a share as a percentage, which is never rounded to 100% or 0%."""
    if share is None:
        return NOTHING
    if share in (0, 1):
        return f"{share:.0%}"
    step = 10**-places
    return f"{min(max(100 * share, step), 100 - step):.{places}f}%"


def loss_text(loss: float | None) -> str:
    return NOTHING if loss is None else f"{loss:.3f}"


def places_for(count: int | None) -> int:
    """Return the number of decimals that a percentage of `count` things needs."""
    count = count or 0
    return 1 if count <= 1000 else 2 if count <= 10_000 else 3


def interval(rate: Rate | Mean | Preset | Pair | Score, places: int = 1) -> str:
    """Format an interval. An end is rounded outwards if the figure would otherwise fall outside it."""
    figure = next(
        getattr(rate, name) for name in ("rate", "mean", "achieved", "score") if hasattr(rate, name)
    )
    if rate.low is None or rate.high is None or figure is None:
        return NOTHING
    low, high = (percent(end, places)[:-1] for end in (rate.low, rate.high))
    if rate.low < rate.high:
        # `percent` keeps off 0 and 100, which would narrow the interval.
        low = "0" if round(100 * rate.low, places) == 0 else low
        high = "100" if round(100 * rate.high, places) == 100 else high
        # Nor may rounding make a sample look certain.
        inside = (rate.low, rate.high) if low == high else (figure, figure)
        least, most = (round(100 * each * 10**places, 6) for each in inside)
        if float(low) > (floor := math.floor(least) / 10**places):
            low = f"{floor:.{places}f}"
        if float(high) < (ceiling := math.ceil(most) / 10**places):
            high = f"{ceiling:.{places}f}"
    return f"{low}–{high}"


def duration(ms: float | None) -> str:
    """Format a time to two or three significant figures, in a suitable unit."""
    if ms is None:
        return NOTHING
    if ms < 0.9995:
        return f"{_short(1000 * ms)} µs"
    return f"{_short(ms)} ms" if ms < 999.5 else f"{_short(ms / 1000)} s"


def amount(value: float | None) -> str:
    """Format a number like 812, 4.1k or 27M."""
    if value is None:
        return NOTHING
    for unit in ("", "k", "M"):
        if value < 999.5:
            return _short(value) + unit
        value /= 1000
    return f"{_short(value)}G"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def score_text(score: Score | Pair | None) -> str:
    """Format a mean score, with its interval unless it is exact."""
    if score is None:
        return NOTHING
    if score.low == score.high:
        return percent(score.score, EXACT_PLACES)
    return f"{percent(score.score)} ({interval(score)})"


def rate_text(rate: Rate | None) -> str:
    """Format a rate with its interval in whole percentage points."""
    return NOTHING if rate is None or rate.rate is None else f"{percent(rate.rate)} ({interval(rate, 0)})"


def chance_text(chance: float | None) -> str:
    """Format an exact probability, which may be very close to 0 or 1."""
    text = percent(chance, 4)
    if chance is None or chance in (0, 1) or 1e-6 <= chance <= 1 - 1e-6:
        return text
    return f"<{text}" if chance < 0.5 else f">{text}"


def plies_text(count: int) -> str:
    return f"{count} {'ply' if count == 1 else 'plies'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _short(value: float) -> str:
    return f"{value:.1f}" if value < 9.95 else f"{value:.0f}"
