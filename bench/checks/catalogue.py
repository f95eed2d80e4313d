"""The one list of checks, which `run`, `check` and `diagnose` all use."""

from collections.abc import Callable, Iterable

from .below_random import check_below_random
from .disagreements import check_disagreements
from .evidence import Evidence
from .failed_moves import check_failed_moves
from .finding import Finding
from .missed_tactics import check_missed_tactics
from .named_faults import check_named_faults
from .policy_causes import blame_training
from .root_causes import group_by_cause
from .shifted_moves import check_shifted_moves
from .stalled_wins import check_stalled_wins
from .weak_evaluation import check_evaluation
from .weak_stage import check_stages

Check = Callable[[Evidence], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    lambda evidence: evidence.memory.findings(),
    check_shifted_moves,
    check_failed_moves,
    check_named_faults,
    check_below_random,
    check_missed_tactics,
    check_disagreements,
    check_stalled_wins,
    check_evaluation,
    check_stages,
)


def run_checks(evidence: Evidence) -> list[Finding]:
    """Return what is wrong with a bot: bugs first, and each cause just before its symptoms."""
    found = [finding for check in CHECKS for finding in check(evidence)]
    if evidence.is_policy:
        found = list(blame_training(found))
    return group_by_cause(found)
