"""Which findings stand by themselves, and which follow from another."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ...agents.protocol import Status
from .finding import Cause, Finding, Kind, Level

Share = Callable[[Finding, Finding], float | None]
"""Returns the share of the second finding's misses that lie in the first one's blind spot, if known."""

_SPOTS = (Kind.ONE_SIDE, Kind.BLIND_SPOT)
_MISSES = (Kind.MISSED_WIN, Kind.MISSED_BLOCK, Kind.WITHIN_DEPTH)
_NEARLY_ALL = 0.9
_MOST = 0.5


def group_by_cause(found: Sequence[Finding], share: Share) -> list[Finding]:
    """Return the findings in the order to fix them, each before those that follow from it."""
    groups: list[list[Finding]] = []
    for finding in sorted(_meaningful(found), key=_order):
        links = [(link, group) for group in groups if (link := _link(group[0], finding, share))]
        if links:
            link, group = min(links, key=lambda each: each[0] is not Cause.SYMPTOM)
            group.append(replace(finding, cause=link))
        else:
            groups.append([finding])
    listed: list[Finding] = []
    for first, *rest in groups:
        listed += [first, *(replace(each, follows=len(listed)) for each in rest)]
    return listed


def _order(finding: Finding) -> tuple[bool, int]:
    return finding.level is not Level.BUG, list(Kind).index(finding.kind)


def _meaningful(found: Sequence[Finding]) -> Sequence[Finding]:
    """Drop the findings on move quality if the bot's moves are not those that it means."""
    if any(each.cause is Cause.NEEDS_ITS_GAME for each in found):
        return [each for each in found if each.kind is Kind.REMEMBERS]
    if any(each.kind in (Kind.SHIFTED_MOVES, Kind.REMEMBERS) for each in found):
        return [each for each in found if each.kind in (Kind.SHIFTED_MOVES, Kind.REMEMBERS, Kind.FAILED_MOVE)]
    return found


def _link(first: Finding, other: Finding, share: Share) -> Cause | None:
    """Return SYMPTOM where `first` is shown to explain `other`, and POSSIBLE_SYMPTOM where it may."""
    if first.cause is other.cause and first.cause in (Cause.NO_DISTANCE, Cause.INVERTED):
        return Cause.SYMPTOM
    if first.kind is Kind.SHIFTED_MOVES and other.kind is Kind.FAILED_MOVE:
        # A shifted move can be off the board, or in a full column.
        return Cause.POSSIBLE_SYMPTOM if other.about == Status.ILLEGAL else None
    if other.kind is Kind.BELOW_DEPTH:
        if first.kind is Kind.FAILED_MOVE and other.about != "games":
            return None  # Positions where it failed are not counted.
        # Any bug loses games, and so does noise, however good the evaluation.
        return Cause.POSSIBLE_SYMPTOM if first.level is Level.BUG or first.cause is Cause.RANDOM else None
    if first.kind in _SPOTS and first.cause is not Cause.INVERTED:
        return _link_to_spot(first, other, share)
    if first.level is not Level.BUG:
        return None
    if first.kind is Kind.BELOW_RANDOM and other.kind in _MISSES:
        return Cause.SYMPTOM if first.about == other.about else Cause.POSSIBLE_SYMPTOM
    if first.kind is Kind.WRONG_SIGN and other.kind is Kind.BELOW_RANDOM:
        return Cause.POSSIBLE_SYMPTOM
    if first.kind in _MISSES and other.kind is Kind.NEVER_FINISHES:
        return Cause.POSSIBLE_SYMPTOM
    if first.kind in _MISSES and other.kind in _MISSES:
        # A search that misses what is near misses what is further off too.
        return None if first.cause is Cause.NO_DISTANCE else Cause.POSSIBLE_SYMPTOM
    return None


def _link_to_spot(spot: Finding, other: Finding, share: Share) -> Cause | None:
    if other.kind in _SPOTS:
        return Cause.SYMPTOM if other.where == spot.where else None
    if other.kind in (Kind.BELOW_RANDOM, Kind.NEVER_FINISHES):
        return Cause.POSSIBLE_SYMPTOM
    if other.kind not in _MISSES:
        return None
    if (inside := share(spot, other)) is None:
        # One line unseen does not make a whole search as blind as a guess.
        return None if other.cause in (Cause.NO_SEARCH, Cause.SHORT_SEARCH) else Cause.POSSIBLE_SYMPTOM
    return Cause.SYMPTOM if inside >= _NEARLY_ALL else Cause.POSSIBLE_SYMPTOM if inside >= _MOST else None
