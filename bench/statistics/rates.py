"""A rate with its 95% interval."""

from typing import Any

from msgspec import Struct

from .intervals import mean_interval, wilson


class Rate(Struct, frozen=True):
    """`rate`, `low` and `high` are None where `of` is 0. An exact chance has no `count`."""

    count: int | None
    of: int | None
    rate: float | None
    low: float | None
    high: float | None


def exact_rate(chance: float | None, of: int | None = None) -> Rate:
    return Rate(None, of, chance, chance, chance)


def rate(count: int, of: int, census: bool = False) -> Rate:
    """Return a share with its Wilson interval. A census has no sampling error, so its interval is a point."""
    count, of = int(count), int(of)
    if of == 0:
        return Rate(count=0, of=0, rate=None, low=None, high=None)
    low, high = (count / of, count / of) if census else wilson(count, of)
    return Rate(count=count, of=of, rate=count / of, low=low, high=high)


def rate_over_games(hits: Any, games: Any) -> Rate:
    """Return a share of moves. The moves of one game are related, so each game counts as one observation."""
    if not len(hits):
        return rate(0, 0)
    count, (low, high) = int(sum(hits)), mean_interval(hits, games, drawn=True)
    # Otherwise a few short games that happen to agree would look more certain than as many unrelated moves.
    least, most = wilson(count, len(hits))
    return Rate(count, len(hits), count / len(hits), min(low, least), max(high, most))
