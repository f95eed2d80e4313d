"""The causes of misses for a policy that is played with no search, and knows only what it learned."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from .finding import Cause, Finding, Level

_CAUSES = {
    Cause.NO_SEARCH: Cause.UNTRAINED,
    Cause.MINIMISES: Cause.UNTRAINED,
    Cause.NO_DISTANCE: Cause.NO_HURRY,
    Cause.SIDE: Cause.ONE_VIEW,
    **dict.fromkeys((Cause.SHALLOW, Cause.NO_REPLY, Cause.NO_WIN_TEST), Cause.UNLEARNT),
    **dict.fromkeys((Cause.DIRECTION, Cause.EDGE, Cause.MOVE, Cause.STAGE, Cause.THREAT), Cause.UNEVEN),
}


def blame_training(found: Iterable[Finding]) -> Iterator[Finding]:
    """Turn each pattern of misses into a weakness of training. A failed or a mirrored move is still a bug."""
    for each in found:
        yield replace(each, level=Level.WEAKNESS, cause=cause) if (cause := _CAUSES.get(each.cause)) else each
