"""The check for positions where two versions of a bot disagree."""

import collections
import math
from collections.abc import Iterator, Sequence

from ...agents.protocol import Capabilities
from ...engine.position import Position, identity
from ..measure.answers import Answer
from .cases import Case
from .evidence import Evidence
from .finding import Cause, Finding, Kind, bug_if

_MOST_EXPLORED = 3000
_FEWEST_ALIKE = 10


def check_disagreements(evidence: Evidence) -> Iterator[Finding]:
    if not evidence.other:
        return
    turns, theirs, other = evidence.turns, evidence.other.answers, evidence.other.label
    stated = evidence.stated, evidence.other.stated
    both = [(case, own, theirs[case.text]) for case, own in turns if case.text in theirs]
    both = sorted((each for each in both if each[1].is_ok and each[2].is_ok), key=lambda each: each[0].size)
    causes = [_difference(own, their) for _, own, their in both]
    for cause in (Cause.BEST_SCORE, Cause.OTHER_MOVE, Cause.OTHER_SCORES):
        if cause not in causes:
            continue
        case, own, their = both[causes.index(cause)]
        count = causes.count(cause)
        # At one depth and on one scale, minimax has one value. But a sound table may know more of a position
        # that it met at another depth.
        depth = _shared_depth(own, their, stated)
        level = bug_if(
            cause is Cause.BEST_SCORE
            and depth is not None
            and _score_alike([case for case, *_ in both], causes, depth)
            and not _recurs(case.position)
        )
        shown = count, len(both), case.text, own.move, [their.move]
        detail = "\n".join(
            f"{name}: {each.scores}" for name, each in (("it", own), (other, their)) if each.scores
        )
        yield Finding(Kind.DISAGREES, level, cause, *shown, about=other, detail=detail)
        return


def _shared_depth(own: Answer, their: Answer, stated: tuple[Capabilities, Capabilities]) -> int | None:
    depth = stated[0].horizon(own.depth)
    is_fixed = not any(each.budgeted for each in stated)
    return depth if is_fixed and depth == stated[1].horizon(their.depth) else None


def _score_alike(cases: Sequence[Case], causes: Sequence[Cause | None], depth: int) -> bool:
    """Return whether their best scores mostly agree at each distance from the end, and far from it.

    A new evaluation changes only the last sort, and a new score for a win only the others.
    """
    differ = collections.defaultdict[int | None, list[bool]](list)
    for case, cause in zip(cases, causes, strict=True):
        lost_in = max(plies or depth + 1 for _, plies in case.truth.ends.values()) if case.is_lost else None
        plies = case.truth.win_in or lost_in
        differ[plies if plies and plies <= depth else None].append(cause is Cause.BEST_SCORE)
    sorts = [each for each in differ.values() if len(each) >= _FEWEST_ALIKE]
    return bool(sorts) and all(sum(each) <= len(each) / 2 for each in sorts)


def _difference(own: Answer, their: Answer) -> Cause | None:
    ours, theirs = own.scores or {}, their.scores or {}
    if not (own.move in ours and their.move in theirs):
        return Cause.OTHER_MOVE if own.move != their.move else None
    if not _same(ours[own.move], theirs[their.move]):
        return Cause.BEST_SCORE
    if own.move != their.move and not _same(theirs.get(own.move, -math.inf), theirs[their.move]):
        return Cause.OTHER_MOVE
    return (
        None if all(_same(ours[move], theirs[move]) for move in ours.keys() & theirs) else Cause.OTHER_SCORES
    )


def _same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-9)


def _recurs(start: Position) -> bool:
    """Return whether some position lies at two distances from this one."""
    seen, layer = {identity(start)}, [start]
    while layer and len(seen) < _MOST_EXPLORED:
        children = (each.play(move) for each in layer[:200] for move in each.moves())
        found = {identity(child): child for child in children if child.outcome() is None}
        if seen & found.keys():
            return True
        seen |= found.keys()
        layer = list(found.values())
    return False
