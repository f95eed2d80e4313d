"""How often `plymark check` errs, and whether what it says of its own power is true.

Real agents play every decisive position of Shift Three under a few seeds. Each simulated check then
draws a fresh sample of those moves, and gives it to the code that `plymark check` takes its verdict from.
"""

import functools

import numpy as np
from scoreboard import figure

from plymark.bench import run
from plymark.bench.gate.paired import PairedTest, Verdict
from plymark.bench.gate.power import positions_to_settle, smallest_drop
from plymark.bench.gate.timing import time_ratio

CHECKS = 4000
SEEDS = 3
AGENTS = {"random": "random", "easy": "easy", "depth 6": "negamax:depth=6", "depth 8": "negamax:depth=8"}

rng = np.random.default_rng(0)
verdict = functools.cache(PairedTest.verdict)


def census() -> dict[str, np.ndarray]:
    """For each agent, whether its move is optimal, by seed and position."""
    runs = [
        run("shift-three", AGENTS, positions="all", sample="decisive", seed=seed) for seed in range(SEEDS)
    ]
    tables = [each.moves.sort_values("position") for each in runs]
    return {
        name: np.array([table["optimal"][table["agent"] == name] for table in tables], bool)
        for name in AGENTS
    }


def changes(before: np.ndarray, after: np.ndarray) -> tuple[int, int, int]:
    return int((before & ~after).sum()), int((~before & after).sum()), len(before)


def replayed(before: np.ndarray, after: np.ndarray, size: int, seeded: bool) -> tuple[int, int, int]:
    """One check. A bot with its own randomness is one that meets each position under another seed."""
    at = rng.choice(before.shape[1], size, replace=size > before.shape[1])
    seeds = rng.integers(SEEDS, size=size)
    later = seeds if seeded else (seeds + rng.integers(1, SEEDS, size=size)) % SEEDS
    return changes(before[seeds, at], after[later, at])


def percent_failed(test: PairedTest, samples: list[tuple[int, int, int]]) -> float:
    return 100 * np.mean([verdict(test, *sample) == Verdict.FAIL for sample in samples])


def false_alarms(moves: dict[str, np.ndarray]) -> None:
    for size in (300, 3000):
        samples = {
            name: [replayed(own, own, size, False) for _ in range(CHECKS)] for name, own in moves.items()
        }
        for name in AGENTS:
            failed = percent_failed(PairedTest(), samples[name])
            figure(f"unchanged, unseeded {name}, {size} positions: fails", failed, "%", at_most=5)
        test = PairedTest(agents=len(AGENTS))
        together = zip(*samples.values(), strict=True)
        failed = 100 * np.mean([percent_failed(test, list(check)) > 0 for check in together])
        figure(f"all four in one check, {size} positions: any fails", failed, "%", at_most=5)


def lucky_baselines(own: np.ndarray) -> None:
    """A committed baseline is one draw, which every later check shares."""
    chances, rates = own.mean(axis=0), []
    for _ in range(300):
        chance = rng.choice(chances, 3000, replace=False)
        before = rng.random(3000) < chance
        checks = [changes(before, rng.random(3000) < chance) for _ in range(300)]
        rates.append(percent_failed(PairedTest(), checks))
    figure(
        "unseeded easy: baselines that then fail over 5% of checks", 100 * np.mean(np.array(rates) > 5), "%"
    )


def detection(moves: dict[str, np.ndarray]) -> None:
    for size in (300, 1000, 3000):
        for seeded in (True, False):
            samples = [replayed(moves["depth 8"], moves["depth 6"], size, seeded) for _ in range(CHECKS)]
            for agents in (1, 3, 10) if size == 3000 else (1,):
                name = (
                    f"depth 8 cut to 6, {size} positions, {'un' * (not seeded)}seeded, 1 of {agents}: caught"
                )
                target = 90 if size == 3000 and agents == 1 else None
                figure(name, percent_failed(PairedTest(agents=agents), samples), "%", at_least=target)


def stated_drops() -> None:
    """Draw a baseline, take the drop that it claims to see, and make just that drop."""
    test, stated = PairedTest(), functools.cache(smallest_drop)
    caught = []
    for size, rate in ((300, 0.99), (300, 0.78), (3000, 0.99), (3000, 0.78)):
        figure(
            f"smallest drop stated, {size} positions at {rate:.0%}",
            100 * stated(test, round(size * rate), size),
            "pts",
        )
        for regained in (0, 0.5, 1):
            samples = []
            for right in rng.binomial(size, rate, CHECKS).tolist():
                loss = (stated(test, right, size) + regained * (1 - rate)) / rate
                samples.append(
                    (int(rng.binomial(right, loss)), int(rng.binomial(size - right, regained)), size)
                )
            caught.append(percent_failed(test, samples))
    figure("a drop of the stated size is caught, at worst", min(caught), "%", at_least=90)


def stated_sizes(moves: dict[str, np.ndarray]) -> None:
    test, needed = PairedTest(), functools.cache(positions_to_settle)
    for before, after in (("depth 8", "depth 6"), ("easy", "easy")):
        pair, settled = (moves[before], moves[after]), []
        while len(settled) < 200:
            first = replayed(*pair, 300, False)
            if verdict(test, *first) == Verdict.INCONCLUSIVE:
                settled.append(
                    verdict(test, *replayed(*pair, needed(test, *first), False)) != Verdict.INCONCLUSIVE
                )
        figure(
            f"{before} to {after}: the stated positions settle it", 100 * np.mean(settled), "%", at_least=90
        )


def time_alarms() -> None:
    """An agent just at its limit, with long-tailed times, on a machine that stalls one move in a hundred."""
    for size in (300, 3000):
        failed = 0
        for _ in range(CHECKS):
            times = rng.lognormal(0, 1, (size, 1)) * rng.lognormal(0, 0.5, (size, 2)) * [2, 1]
            times += 100 * rng.poisson(times / 300)
            failed += time_ratio(times, 2, PairedTest().level).low > 2
        figure(
            f"time ratio just at its limit, {size} positions: fails", 100 * failed / CHECKS, "%", at_most=5
        )


if __name__ == "__main__":
    played = census()
    figure(
        "depth 8 cut to 6: the true drop", 100 * (played["depth 8"].mean() - played["depth 6"].mean()), "pts"
    )
    false_alarms(played)
    lucky_baselines(played["easy"])
    detection(played)
    stated_drops()
    stated_sizes(played)
    time_alarms()
