"""How well a search with noise explains some moves.

The model plays a random move with the probability `noise`, and otherwise one of the search's best moves.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .intervals import Floats

NOISES = np.arange(101) / 100
FOLDS = 5
# Every model is allowed this share of stray moves, or a single misclick would rule it out.
LAPSE = 0.001
_RESAMPLES = 1000


@dataclass(frozen=True)
class Model:
    depth: int
    guard: bool
    bits: Floats
    """For each game and each of NOISES: -log2 of the chance of that game's moves."""

    @property
    def noise(self) -> float:
        return float(NOISES[self.bits.sum(0).argmin()])

    @property
    def held_out(self) -> Floats:
        """Return each game's bits at the noise that fits the games of the other folds."""
        games = np.arange(len(self.bits))
        total = self.bits.sum(0)
        chosen = np.array([(total - self.bits[fold::FOLDS].sum(0)).argmin() for fold in range(FOLDS)])
        return self.bits[games, chosen[games % FOLDS]]

    def noise_interval(self, rng: np.random.Generator) -> tuple[float, float]:
        """Return a 95% interval that covers both a bootstrap over games and the likelihood-ratio interval."""
        count, total = len(self.bits), self.bits.sum(0)
        weights = rng.multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        drawn = NOISES[(weights @ self.bits).argmin(1)]
        # Half of chi-squared's 3.84, in bits. Identical games would leave the bootstrap with no width.
        likely = NOISES[total - total.min() <= 1.92 / np.log(2)]
        low, high = np.quantile(drawn, [0.025, 0.975], method="nearest")
        return float(min(low, likely[0])), float(max(high, likely[-1]))

    def is_worse_than(self, other: "Model") -> bool:
        """Return whether it fits the held-out games worse by more than two standard errors."""
        gaps = self.held_out - other.held_out
        return bool(gaps.mean() > 2 * gaps.std(ddof=1) / np.sqrt(len(gaps)) + 1e-9)


def bits_by_game(searched: Floats, noisy: Floats, uniform: Floats, games: NDArray[np.intp]) -> Floats:
    """Compute `Model.bits` from each played move's chance under the search, its noise and random play."""
    chances = np.outer(searched, 1 - NOISES) + np.outer(noisy, NOISES)
    bits = np.zeros((games.max() + 1, len(NOISES)))
    np.add.at(bits, games, -np.log2((1 - LAPSE) * chances + LAPSE * uniform[:, None]))
    return bits


def ranked(models: list[Model]) -> list[Model]:
    """Sort the models, best first. Ties go to less noise, and then to the earlier model."""
    return sorted(models, key=lambda model: (round(float(model.held_out.sum()), 6), model.noise))
