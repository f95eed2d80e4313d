"""The time to review Connect Four games between easy and medium. An argument sets how many.

It also measures how often a fit recovers players of known settings.
"""

import sys
import tempfile
from pathlib import Path

from scoreboard import figure, seconds

from plymark.bench import match, review

GAME = "connect-four"
AGENTS = ["easy", "medium"]
GAMES = 10_000
JOBS = 2

PLAYERS = [(1, 0.2, False), (2, 0.4, False), (3, 0.3, True), (4, 0.15, False)]
SEEDS = 10
FITTED_GAMES = 60


def recovery() -> None:
    found = covered = error = 0.0
    for seed, (depth, noise, guard) in enumerate(PLAYERS * SEEDS):
        player = f"me=negamax:depth={depth},noise={noise},guard={str(guard).lower()}"
        with tempfile.TemporaryDirectory() as folder:
            match(
                GAME, [player, "easy"], games=FITTED_GAMES // 2, seed=seed, review=False, jobs=1, out=folder
            )
            # A fit needs no proofs.
            fit = review(GAME, folder, fit=True, players="me", budget=1, jobs=1).manifest.fit
        assert fit
        found += (fit.depth, fit.guard) == (depth, guard)
        covered += fit.noise_low <= noise <= fit.noise_high
        error += abs(fit.noise - noise)
    fits = len(PLAYERS) * SEEDS
    figure(f"Depth and guard recovered, of {fits} fits", found, at_least=0.9 * fits)
    figure("Noise inside its interval", covered, at_least=0.9 * fits)
    figure("Mean error of the noise", error / fits)


def main(games: int = GAMES) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        times = {}
        for count in (games // 10, games):
            folder = Path(scratch, str(count))
            playing = seconds(
                lambda count=count, folder=folder: match(
                    GAME, AGENTS, games=count // 2, seed=count, review=False, jobs=JOBS, out=folder
                )
            )
            times[count] = seconds(lambda folder=folder: review(GAME, folder, jobs=JOBS))
            figure(f"Reviewing {count:,} games, over playing them", times[count] / playing, "x")
    figure(f"Reviewing {games:,} games on {JOBS} cores", times[games], "s", at_most=300 * games / GAMES)
    figure(
        "Ten times the games, over the time of a tenth", times[games] / times[games // 10], "x", at_most=11
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    recovery()
