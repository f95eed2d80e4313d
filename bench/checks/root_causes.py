"""Which findings stand by themselves, and which follow from another."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...agents.protocol import Status
from .finding import Cause, Finding, Kind, Level

_SYMPTOMS = (Cause.SYMPTOM, Cause.POSSIBLE_SYMPTOM)
_MISSES = (Kind.MISSED_WIN, Kind.MISSED_BLOCK, Kind.WITHIN_DEPTH)


def group_by_cause(found: Sequence[Finding]) -> list[Finding]:
    """Return the findings in the order to fix them, each before those that follow from it."""
    groups: list[list[Finding]] = []
    for finding in sorted(_meaningful(found), key=_order):
        links = [(link, group) for group in groups if (link := _link(group, finding))]
        if links:
            link, group = min(links, key=lambda each: each[0] != Cause.SYMPTOM)
            fault = group[0].fault if link == Cause.SYMPTOM else finding.fault
            group.append(replace(finding, cause=link, fault=fault))
        else:
            groups.append([finding])
    listed: list[Finding] = []
    for first, *rest in groups:
        listed += [first, *(replace(each, follows=len(listed)) for each in rest)]
    return listed


def _order(finding: Finding) -> tuple[bool, bool, int]:
    # The named faults keep their order.
    kind = Kind.SEARCH_FAULT if finding.predictions else finding.kind
    is_first = finding.fault or finding.predictions or finding.kind is Kind.REMEMBERS
    return finding.level is not Level.BUG, not is_first, list(Kind).index(kind)


def _meaningful(found: Sequence[Finding]) -> Sequence[Finding]:
    """Drop the findings on move quality if the bot's moves are not those that it means."""
    if any(each.cause == Cause.NEEDS_ITS_GAME for each in found):
        return [each for each in found if each.kind is Kind.REMEMBERS]
    if any(each.kind in (Kind.SHIFTED_MOVES, Kind.REMEMBERS) for each in found):
        return [each for each in found if each.kind in (Kind.SHIFTED_MOVES, Kind.REMEMBERS, Kind.FAILED_MOVE)]
    return found


def _link(group: Sequence[Finding], other: Finding) -> str | None:
    """Return SYMPTOM where the group's cause is shown to explain `other`, and POSSIBLE_SYMPTOM if it may."""
    first = group[0]
    if other.cause in _SYMPTOMS:
        is_named = any(each.predictions and other.fault in (None, each.fault) for each in group)
        return other.cause if is_named else None
    if first.fault and first.fault == other.fault:
        return Cause.SYMPTOM
    return Cause.POSSIBLE_SYMPTOM if _may_explain(first, other) else None


def _may_explain(first: Finding, other: Finding) -> bool:
    if other.kind is Kind.FAILED_MOVE:
        # A shifted move can be off the board, or in a full column.
        return first.kind is Kind.SHIFTED_MOVES and other.about == Status.ILLEGAL
    if other.kind is Kind.BELOW_DEPTH:
        # Any bug loses games, and so does noise. Positions where the bot failed are not counted.
        is_counted = first.kind is not Kind.FAILED_MOVE or other.about == "games"
        return is_counted and (first.level is Level.BUG or first.cause in (Cause.RANDOM, Cause.WEAKENED))
    if first.level is not Level.BUG or other.predictions:
        return False
    if first.predictions:
        return other.kind in (Kind.BELOW_RANDOM, Kind.NEVER_FINISHES, Kind.WRONG_SIGN)
    if first.cause == Cause.INVERTED:
        return other.kind is Kind.BELOW_RANDOM or (other.kind in _MISSES and other.level is Level.WEAKNESS)
    # A search that misses what is near misses what is further off too.
    return first.kind in (Kind.BELOW_RANDOM, *_MISSES) and other.kind in (Kind.NEVER_FINISHES, *_MISSES)
