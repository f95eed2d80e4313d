"""The verdict on two sets of moves in the same positions.

`lost` counts the positions that the baseline got right and today's agent misses, and `gained` the
reverse. A drop is a fall in the optimal-move rate: the chance of the first, less that of the second.
Where positions come several from a game, divide all three counts by their `design_effect`.
"""

import functools
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import optimize, special

from .significance import mcnemar

DEFAULT_MARGIN = 0.01
# One tail of a 95% interval. The tests of openings, blunders and games share another 2.5%.
FALSE_ALARMS = 0.025
# An exact score is a long sum of floats: an even match may come to just under a half.
ROUNDING = 1e-9

_SCORES = np.linspace(-6, 6, 161)
_QUANTILES = special.ndtr(_SCORES)
_WEIGHTS = special.softmax(-(_SCORES**2) / 2)


class Verdict(StrEnum):
    PASS = "pass"
    INCONCLUSIVE = "inconclusive"
    FAIL = "fail"


def held(holds: bool) -> Verdict:
    return Verdict.PASS if holds else Verdict.FAIL


@dataclass(frozen=True)
class PairedTest:
    margin: float = DEFAULT_MARGIN
    """The drop that a pass must rule out."""
    agents: int = 1
    """How many agents share the chance of a false alarm, in equal parts (Bonferroni)."""

    @property
    def level(self) -> float:
        return FALSE_ALARMS / self.agents

    def verdict(self, lost: float, gained: float, positions: float) -> Verdict:
        # An agent that lost nothing passes, however few the positions.
        if lost == 0 or _chance_above(self.margin, lost, gained, positions) <= self.level:
            return Verdict.PASS
        return Verdict.FAIL if mcnemar(lost, gained) <= self.level else Verdict.INCONCLUSIVE

    def interval(self, lost: float, gained: float, positions: float) -> tuple[float, float]:
        """Return bounds on the drop. The lower one is above 0 exactly when McNemar's test rejects."""
        return -self._bound(gained, lost, positions), self._bound(lost, gained, positions)

    def _bound(self, lost: float, gained: float, positions: float) -> float:
        def excess(drop: float) -> float:
            return _chance_above(drop, lost, gained, positions) - self.level

        return 1.0 if lost == positions else optimize.root_scalar(excess, bracket=(-1, 1), xtol=1e-10).root


def _chance_above(drop: float, lost: float, gained: float, positions: float) -> float:
    """Return the p-value against a drop of this size or more.

    Clopper and Pearson's bound on one rate is a quantile of Beta(count + 1, rest). This is the same for
    a difference: the shares lost, gained and unchanged follow Dirichlet(lost + 1, gained, rest). Normal
    approximations are too narrow where only a few positions change, which is the usual case here.
    """
    changed = lost + gained
    if gained == 0:
        rest = positions - lost
        return float(special.betainc(rest, lost + 1, 1 - max(drop, 0))) if rest else 1.0
    # The drop is S(2L - 1), where the share S that changed and the part L of it lost are independent.
    parts = np.clip((1 - drop / _changed_shares(changed, positions)) / 2, 0, 1)
    return float(special.betainc(gained, lost + 1, parts) @ _WEIGHTS)


@functools.lru_cache(maxsize=4096)
def _changed_shares(changed: float, positions: float) -> np.ndarray:
    if changed == positions:
        return np.ones_like(_QUANTILES)
    return special.betaincinv(changed + 1, positions - changed, _QUANTILES)
