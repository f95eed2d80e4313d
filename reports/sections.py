"""The kinds of result that a report shows, and the section of each."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..bench.commands.diagnose.results import load_diagnosis
from ..bench.commands.exploit.results import load_exploit
from ..bench.commands.match.results import load_match
from ..bench.commands.review.results import load_review
from ..bench.commands.run.results import load_run
from ..bench.commands.tune.results import load_tuning
from ..bench.storage.manifest import DIAGNOSIS, EXPLOIT, MATCH, REVIEW, RUN, TUNING, Result, ResultKind
from .contents import Section
from .diagnose.section import diagnosis_section
from .exploit.section import exploit_section
from .match.section import match_section
from .review.section import review_section
from .run.section import run_section
from .short_paths import with_short_paths
from .tune.section import tuning_section

SHOWN: dict[ResultKind, tuple[Callable[[Path], Result[Any]], Callable[[Any, str], Section]]] = {
    RUN: (load_run, run_section),
    MATCH: (load_match, match_section),
    TUNING: (load_tuning, tuning_section),
    DIAGNOSIS: (load_diagnosis, diagnosis_section),
    EXPLOIT: (load_exploit, exploit_section),
    REVIEW: (load_review, review_section),
}
"""How to read each kind, and how to make its section."""


def section_of(result: Result[Any], name: str) -> Section:
    section = SHOWN[result.manifest.KIND][1](result, name)
    return with_short_paths(section, [spec.agent for spec in result.manifest.specs])
