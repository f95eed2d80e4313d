"""A finding in one or two sentences, as `run` and `check` give it. `diagnose` goes on to its cause."""

from ..bench.checks.finding import Finding, Kind, Level
from ..bench.checks.sentences import sentence
from ..bench.checks.trials import is_within_depth


def finding_sentence(label: str, finding: Finding) -> str:
    return f"{label}: {sentence(finding)} {_meaning(finding)}".strip()


def _meaning(finding: Finding) -> str:
    if finding.kind is Kind.REMEMBERS:
        return "A study drops it into the middle of games, so these figures may misgrade it."
    if finding.level is not Level.BUG or finding.follows is not None:
        return ""
    if finding.kind in (Kind.MISSED_WIN, Kind.MISSED_BLOCK) and finding.beside == (finding.count,) * 2:
        return "This points to a bug if its score is meant to prefer quick wins and slow losses."
    if finding.kind is not Kind.BELOW_RANDOM and is_within_depth(finding.plies, finding.depth):
        return (
            f"A search of every line to depth {finding.depth} cannot do so. Unless it counts depth "
            "in another way, prunes, stops at a budget of its own or plays at random on purpose, "
            "this points to a bug."
        )
    return "This points to a bug."
