"""The shape of a curve of results: whether it still gains, has levelled off, or fell after its peak."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Shape = Literal["curve_gains", "curve_unclear", "curve_plateau", "curve_peaked", "curve_best", "curve_alike"]


class CurveShape(NamedTuple):
    """The shape holds from `start` to `end`. Each number is the index of a point."""

    shape: Shape
    start: int
    end: int
    best: int
    """The first of the points with the highest count."""
    level: int
    """The first point that is not clearly worse than the best or the last."""
    behind: int | None
    """The point before `level`, if the last is clearly better than it."""


def curve_shape(
    counts: Sequence[int],
    most: int | None,
    beats: Callable[[int, int, int], bool],
    is_ordered: bool,
    is_depth: bool,
) -> CurveShape:
    """Classify a curve from each point's rating, or from its count of successes out of `most`.

    `beats(one, other, among)` says whether one point is clearly better than another, allowing for `among`
    comparisons. Points with no order are compared from the runner-up to the best.
    """
    points, last = range(len(counts)), len(counts) - 1
    best, second, *_ = sorted(points, key=lambda at: -counts[at])
    # Testing the best against the runner-up needs no correction for picking it. Against any other, it does.
    stands_out = beats(best, second, 1)
    pairs = 1 if stands_out else len(counts) * last // 2
    # Tests that run in a fixed order and stop at the first failure need no correction either.
    level = next(at for at in points if not (beats(last, at, 1) or beats(best, at, pairs)))
    marks = best, level, level - 1 if level and beats(last, level - 1, 1) else None
    if not is_ordered:
        return CurveShape("curve_best" if stands_out else "curve_alike", second, best, *marks)
    if beats(best, last, last):
        return CurveShape("curve_peaked", best, last, *marks)
    # One checkpoint seldom beats the one before, so a long curve is judged by its last fifth.
    before = last - (1 if is_depth else max(1, len(counts) // 5))
    is_rising = best == last or counts[last] != most
    if level > before and is_rising and beats(last, before, 1):
        return CurveShape("curve_gains", before, last, *marks)
    if best == last:
        return CurveShape("curve_unclear", level, last, *marks)
    return CurveShape("curve_plateau", best if is_depth else level, last, *marks)
