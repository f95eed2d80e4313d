"""The check for a stage of a large game in which a bot loses much of its strength."""

from collections.abc import Iterator

from .evidence import Evidence
from .finding import Cause, Finding, Kind, Level

# Few calls are left for these games, and the finding is never a bug, so it is held to less than FALSE_ALARMS.
_FALSE_ALARMS = 0.02


def check_stages(evidence: Evidence) -> Iterator[Finding]:
    if not (evidence.game and evidence.stages and (weak := evidence.stages.weak_stages(_FALSE_ALARMS))):
        return
    rated = evidence.stages.ratings
    yield Finding(
        Kind.WEAK_STAGE,
        Level.WEAKNESS,
        Cause.ONE_STAGE,
        *(sum(rated[stage].games for stage in stages) for stages in (weak, rated)),
        position=str(evidence.game.start()),
        move="",
        where=" and ".join(weak),
        about=", ".join(
            f"{stage} {it.elo:,.0f} ±{(it.high - it.low) / 2:.0f}" for stage, it in rated.items()
        ),
        alone=False,
    )
