"""A policy that is played with no search. It has no test for a win to get wrong: it knows what it learnt."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ...checks.finding import Cause, Finding, Level

_CAUSES = {
    Cause.NO_SEARCH: Cause.UNTRAINED,
    Cause.MINIMISES: Cause.UNTRAINED,
    Cause.NO_DISTANCE: Cause.NO_HURRY,
    Cause.SIDE: Cause.ONE_VIEW,
    **dict.fromkeys((Cause.SHALLOW, Cause.NO_REPLY, Cause.NO_WIN_TEST), Cause.UNLEARNT),
    **dict.fromkeys((Cause.DIRECTION, Cause.EDGE, Cause.MOVE, Cause.STAGE, Cause.THREAT), Cause.UNEVEN),
}


def of_a_policy(found: Iterable[Finding]) -> Iterator[Finding]:
    """Training explains any pattern of misses, so none is a bug. A failed or a mirrored move still is."""
    for each in found:
        yield replace(each, level=Level.WEAKNESS, cause=cause) if (cause := _CAUSES.get(each.cause)) else each
