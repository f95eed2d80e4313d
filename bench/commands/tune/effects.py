"""Estimate what each option does to strength, from the search's games between rival settings.

The model adds up the options' effects in Elo: a parabola for a number, and a level for each other choice.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...statistics.intervals import Floats
from ...statistics.ratings import Elo
from ...statistics.scores import ELO_PER_LOG_ODDS
from .results import Effect
from .varied_options import Values, Varied

_CURVE_POINTS = 15
# A score is moved this far towards a half, so that winning every game has finite odds.
_SHRINKING = 0.05
_FEWEST_SPARE_CONTRASTS = 5
# The search stops trying a value once it falls behind, which flatters the test. This level gives about 5%.
_LEVEL = 0.02


class Contrast(NamedTuple):
    one: Values
    other: Values
    score: float
    """The mean score of `one` against `other`."""


def effects(
    options: Sequence[Varied], contrasts: Sequence[Contrast], start: Values, winner: Values
) -> list[Effect]:
    """Return each option's effect. With too few games for the model, the effects have no curves."""
    from scipy.special import fdtrc, stdtrit  # Too slow to import for every command.

    blocks = [
        np.array([_terms(its, one[its.name]) - _terms(its, other[its.name]) for one, other, _ in contrasts])
        for its in options
    ]
    design, owners = np.hstack(blocks), np.repeat(range(len(blocks)), [each.shape[1] for each in blocks])
    scores = 0.5 + (1 - _SHRINKING) * (np.array([each.score for each in contrasts]) - 0.5)
    leads = ELO_PER_LOG_ODDS * np.log(scores / (1 - scores))
    weights, squares, rank = _fit(design, leads)
    if (spare := len(leads) - rank) < _FEWEST_SPARE_CONTRASTS:
        return [Effect(its.name, start.get(its.name), winner[its.name], False, []) for its in options]
    variance, errors, found = squares / spare, max(_fit(design, scores - 0.5)[1], 1e-9), []
    covariance = variance * np.linalg.pinv(design.T @ design, 1e-10, hermitian=True)
    for at, option in enumerate(options):
        own, name, curve = owners == at, option.name, []
        # The test is on scores, since their log odds have long tails.
        _, without, lower_rank = _fit(design[:, ~own], scores - 0.5)
        lost = rank - lower_rank
        p_value = fdtrc(lost, spare, max(without - errors, 0) / lost / (errors / spare)) if lost else 1
        tried = {side[name] for each in contrasts for side in each[:2] if each.one[name] != each.other[name]}
        for value in _shown(option, tried | {winner[name]}) if tried else ():
            terms = _terms(option, value) - _terms(option, winner[name])
            elo = float(terms @ weights[own])
            margin = stdtrit(spare, 0.975) * math.sqrt(max(terms @ covariance[own][:, own] @ terms, 0))
            curve.append((value, Elo(round(elo), round(elo - margin), round(elo + margin))))
        found.append(
            Effect(name, start.get(name), winner[name], bool(p_value < _LEVEL / len(options)), curve)
        )
    return found


def _fit(design: Floats, leads: Floats) -> tuple[Floats, float, int]:
    """Return the weights, the sum of squared errors and the rank."""
    weights, _, rank, _ = np.linalg.lstsq(design, leads, rcond=None)
    return weights.astype(np.float64), float(((leads - design @ weights) ** 2).sum()), int(rank)


def _terms(option: Varied, value: Any) -> Floats:
    if not option.is_ordered:
        return np.array([float(value == each) for each in option.values])
    return (option.place(value)[0] - 0.5) ** np.array([1, 2])


def _shown(option: Varied, tried: set[Any]) -> list[Any]:
    if not option.is_range:
        return [each for each in option.values if each in tried]
    ends = (option.place(end(tried))[0] for end in (min, max))
    return sorted({option.value_at([share]) for share in np.linspace(*ends, num=_CURVE_POINTS)})
