"""How well a search with noise explains some moves.

It plays one of the search's best moves, or else, with the chance `noise`, any move that noise may pick.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NOISES = np.arange(101) / 100
FOLDS = 5
# Every model is allowed this share of stray moves, or one slip of the hand would rule it out for good.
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
        """For each game, its bits at the noise that fits the games of the other folds."""
        games = np.arange(len(self.bits))
        total = self.bits.sum(0)
        chosen = np.array([(total - self.bits[fold::FOLDS].sum(0)).argmin() for fold in range(FOLDS)])
        return self.bits[games, chosen[games % FOLDS]]

    def noise_interval(self, rng: np.random.Generator) -> tuple[float, float]:
        """95%: the wider at each end of a bootstrap over games, and of the likelihood's own interval."""
        count, total = len(self.bits), self.bits.sum(0)
        weights = rng.multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        drawn = NOISES[(weights @ self.bits).argmin(1)]
        # Half of chi-squared's 3.84, in bits. Alike games would leave the bootstrap with no width.
        likely = NOISES[total - total.min() <= 1.92 / np.log(2)]
        low, high = np.quantile(drawn, [0.025, 0.975], method="nearest")
        return float(min(low, likely[0])), float(max(high, likely[-1]))

    def is_worse_than(self, other: "Model") -> bool:
        """By more than two standard errors over the held-out games."""
        gaps = self.held_out - other.held_out
        return bool(gaps.mean() > 2 * gaps.std(ddof=1) / np.sqrt(len(gaps)) + 1e-9)


def bits_by_game(searched: Floats, noisy: Floats, uniform: Floats, games: NDArray[np.intp]) -> Floats:
    """From the chance of each played move: under the search, under its noise, and among all legal moves."""
    chances = np.outer(searched, 1 - NOISES) + np.outer(noisy, NOISES)
    bits = np.zeros((games.max() + 1, len(NOISES)))
    np.add.at(bits, games, -np.log2((1 - LAPSE) * chances + LAPSE * uniform[:, None]))
    return bits


def ranked(models: list[Model]) -> list[Model]:
    """Best first; of equals, the one with less noise, and then the one that was given first."""
    return sorted(models, key=lambda model: (round(float(model.held_out.sum()), 6), model.noise))
