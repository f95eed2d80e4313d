"""Where a curve goes: whether it still gains, has levelled off, or fell after its best point."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ...findings import Finding
from .comparison import change
from .curves import Curve, Point, varied_options
from .results import Run

Shape = Literal["curve_gains", "curve_unclear", "curve_plateau", "curve_peaked", "curve_best", "curve_alike"]
# A grid of two options has a curve for each value of the other. Of so many, only the last is told.
_MOST_OF_A_BOT = 4


@dataclass(frozen=True)
class Trend:
    """From `start` to `end`, the last point. Among alternatives, from the next best to the best."""

    curve: Curve
    start: Point
    end: Point
    best: Point
    """The first of those that play best."""
    level: Point
    """The first that is clearly worse neither than the best nor than the last."""
    behind: Point | None
    """The one before that, if the last is clearly better than it."""


def trends(run: Run) -> Iterator[Finding[Shape, Trend]]:
    """A finding's `count` is the gain from its start to its end, in positions."""
    for found in varied_options(run).values() if run.suite.decisive.any() else ():
        by_bot = collections.defaultdict(list)
        for curve in found:
            if len((timely := curve.finished(in_time=True)).points) > 1:
                by_bot[timely.points[0].spec.source].append(timely)
        for its in by_bot.values():
            yield from map(trend, its if len(its) <= _MOST_OF_A_BOT else its[-1:])


def trend(curve: Curve) -> Finding[Shape, Trend]:
    *earlier, last = points = curve.points
    best, second, *_ = sorted(points, key=lambda point: -_count(point))
    # Against the runner-up the best needs no allowance for being picked. Against any other, it does.
    stands_out = _beats(best, second)
    pairs = 1 if stands_out else len(points) * len(earlier) // 2
    # Nor do tests that go in order, and stop at the first to fail.
    at = next(at for at, each in enumerate(points) if not (_beats(last, each) or _beats(best, each, pairs)))
    level, behind = points[at], points[at - 1] if at and _beats(last, points[at - 1]) else None

    def finding(shape: Shape, start: Point, end: Point = last) -> Finding[Shape, Trend]:
        about = Trend(curve, start, end, best, level, behind)
        return Finding(shape, about, _count(end) - _count(start), len(last.run.suite))

    if not curve.is_ordered:
        return finding("curve_best" if stands_out else "curve_alike", second, best)
    if _beats(best, last, among=len(earlier)):
        return finding("curve_peaked", best)
    # One checkpoint seldom beats the one before, so a long curve is judged by its last fifth.
    before = len(earlier) - (1 if curve.is_depth else max(1, len(points) // 5))
    is_rising = best is last or last.agent.optimal.rate != 1
    if at > before and is_rising and _beats(last, points[before]):
        return finding("curve_gains", points[before])
    if best is last:
        return finding("curve_unclear", level)
    return finding("curve_plateau", best if curve.is_depth else level)


def _count(point: Point) -> int:
    return point.agent.optimal.count or 0


def _beats(one: Point, other: Point, among: int = 1) -> bool:
    gain = replace(change(other.run, other.at, one.run, one.at), among=among)
    return gain.fixed > gain.broken and gain.is_clear
