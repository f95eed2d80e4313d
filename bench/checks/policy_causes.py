"""The causes of misses for a policy that is played with no search, and knows only what it learned."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from .finding import Cause, Finding, Kind, Level

_CAUSES = {
    Kind.BELOW_RANDOM: Cause.UNTRAINED,
    Kind.ONE_SIDE: Cause.ONE_VIEW,
    Kind.BLIND_SPOT: Cause.UNEVEN,
    Kind.NEVER_FINISHES: Cause.NO_HURRY,
    Kind.MISSED_WIN: Cause.UNLEARNT,
    Kind.MISSED_BLOCK: Cause.UNLEARNT,
}


def blame_training(found: Iterable[Finding]) -> Iterator[Finding]:
    """Turn each pattern of misses into a weakness of training. A failed or a mirrored move is still a bug."""
    for each in found:
        cause = _CAUSES.get(each.kind)
        yield replace(each, level=Level.WEAKNESS, cause=cause, fault=None) if cause else each
