"""How often `plymark check` errs, and whether what it says of its own power is true.

Real agents play every decisive position of Shift Three under a few seeds, its probes under more, and many
whole games. Each simulated check then draws a fresh sample of all that, and gives it to the code that
`plymark check` takes its verdicts from.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from scoreboard import figure

from plymark.agents.registry import resolve_agents
from plymark.bench import run
from plymark.bench.commands.check.plan import DEFAULT_GAMES, DEFAULT_OPPONENT
from plymark.bench.commands.check.probes import ask_probes, play_whole_games
from plymark.bench.commands.check.subtests import BLUNDERS, GAMES, OPENINGS, compare_part
from plymark.bench.execution.pool import open_pool
from plymark.bench.settings import Settings
from plymark.bench.statistics.paired import PairedTest, Verdict
from plymark.bench.statistics.power import positions_to_settle, smallest_drop
from plymark.bench.statistics.time_ratio import time_ratio
from plymark.bench.suites.probes import ProbeKind, build_probes
from plymark.engine import load_game
from plymark.oracle import load_oracle

CHECKS = 4000
SEEDS = 3
PROBE_SEEDS = 12
GAMES_PLAYED = 1000
AGENTS = {"random": "random", "easy": "easy", "depth 6": "negamax:depth=6", "depth 8": "negamax:depth=8"}

rng = np.random.default_rng(0)
verdict = functools.cache(PairedTest.verdict)


def census() -> dict[str, np.ndarray]:
    """Return whether each agent's move is optimal, by seed and position."""
    runs = [
        run("shift-three", AGENTS, positions="all", sample="decisive", seed=seed) for seed in range(SEEDS)
    ]
    tables = [each.moves.sort_values("position") for each in runs]
    return {
        name: np.array([table["optimal"][table["agent"] == name] for table in tables], bool)
        for name in AGENTS
    }


class PartResults(NamedTuple):
    """One agent's results in each part."""

    openings: np.ndarray
    """Whether its move is right, by seed and probe."""
    blunders: np.ndarray
    games: np.ndarray
    """The agent's points, by seat and game."""


def probes_and_games() -> dict[str, PartResults]:
    game = load_game("shift-three")
    probes, specs = build_probes(game), resolve_agents(AGENTS | {"opponent": DEFAULT_OPPONENT}, game)
    early = [each for each in probes if each.kinds & {ProbeKind.START, ProbeKind.OPENING}]
    solved = [load_oracle(game).solve(game.read(each.position)) for each in early]
    openings = {each.position: each.optimal for each in solved if each.decisive}
    chances = {each.position: each.sound for each in probes if each.sound != each.moves}

    def graded(agent: int, right: dict, seed: int) -> list[bool]:
        with open_pool(game, Settings(seed), specs) as pool:
            return [step.move in right[step.position] for step in ask_probes(pool, agent, list(right), 0)]

    parts_by_agent = {}
    for agent, name in enumerate(AGENTS):
        moves = [[graded(agent, right, seed) for seed in range(PROBE_SEEDS)] for right in (openings, chances)]
        with open_pool(game, Settings(), specs) as pool:
            points = [(1 + each.outcome) / 2 for each in play_whole_games(pool, agent, GAMES_PLAYED, 0)]
        parts_by_agent[name] = PartResults(*map(np.array, moves), np.reshape(points, (-1, 2)).T)
    return parts_by_agent


def drawn(results: PartResults) -> list[list[float]]:
    """Draw the results that a bot with its own randomness might get in one check."""
    moves = [own[rng.integers(len(own), size=own.shape[1]), range(own.shape[1])] for own in results[:2]]
    return [each.ravel().tolist() for each in (*moves, rng.choice(results.games, DEFAULT_GAMES, axis=1))]


def parts_fail(test: PairedTest, before: list[list[float]], after: list[list[float]]) -> bool:
    parts = zip((OPENINGS, BLUNDERS, GAMES), before, after, strict=True)
    is_first_blunder = all(before[1]) and not all(after[1])
    return is_first_blunder or any(compare_part(test, *part).verdict == Verdict.FAIL for part in parts)


def changes(before: np.ndarray, after: np.ndarray) -> tuple[int, int, int]:
    return int((before & ~after).sum()), int((~before & after).sum()), len(before)


def replayed(before: np.ndarray, after: np.ndarray, size: int, seeded: bool) -> tuple[int, int, int]:
    """Simulate one check. A bot with its own randomness meets each position under another seed."""
    at = rng.choice(before.shape[1], size, replace=size > before.shape[1])
    seeds = rng.integers(SEEDS, size=size)
    later = seeds if seeded else (seeds + rng.integers(1, SEEDS, size=size)) % SEEDS
    return changes(before[seeds, at], after[later, at])


def percent_failed(test: PairedTest, samples: list[tuple[int, int, int]]) -> float:
    return 100 * np.mean([verdict(test, *sample) == Verdict.FAIL for sample in samples])


def false_alarms(moves: dict[str, np.ndarray], parts_by_agent: dict[str, PartResults]) -> None:
    """Measure how often an unchanged bot fails a check, in its positions or in any other part."""
    tests = PairedTest(), PairedTest(agents=len(AGENTS))
    pairs = (
        (drawn(parts_by_agent[name]), drawn(parts_by_agent[name])) for name in AGENTS for _ in range(CHECKS)
    )
    shape = len(AGENTS), CHECKS, len(tests)
    by_parts = np.reshape([[parts_fail(test, *pair) for test in tests] for pair in pairs], shape)
    for size in (300, 3000):
        samples = [replayed(own, own, size, False) for own in moves.values() for _ in range(CHECKS)]
        by_positions = [[verdict(test, *sample) == Verdict.FAIL for test in tests] for sample in samples]
        fails = by_parts | np.reshape(by_positions, shape)
        for name, alone in zip(AGENTS, fails[..., 0], strict=True):
            figure(f"unchanged, unseeded {name}, {size} positions: fails", 100 * alone.mean(), "%", at_most=5)
        together = 100 * fails[..., 1].any(axis=0).mean()
        figure(f"all four in one check, {size} positions: any fails", together, "%", at_most=5)


def lost_games() -> None:
    """Measure how often whole games catch a weaker bot.

    It scored a half with no draws, and all its games change.
    """
    for elo in (100, 150, 200, 300):
        chances = 0.5, 1 / (1 + math.pow(10, elo / 400))
        checks = (
            [(rng.random(2 * DEFAULT_GAMES) < each).tolist() for each in chances] for _ in range(CHECKS)
        )
        fails = [compare_part(PairedTest(), GAMES, *check).verdict == Verdict.FAIL for check in checks]
        figure(f"{elo} Elo weaker in whole games alone: caught", 100 * np.mean(fails), "%")


def lucky_baselines(own: np.ndarray) -> None:
    """Measure how many baselines cause frequent false alarms.

    A committed one is a single draw, which every later check shares.
    """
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
                seeding = "seeded" if seeded else "unseeded"
                name = f"depth 8 cut to 6, {size} positions, {seeding}, 1 of {agents}: caught"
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
    """Measure false alarms for an agent just at its time limit.

    Its times have a long tail, and the machine stalls one move in a hundred.
    """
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
    false_alarms(played, probes_and_games())
    lost_games()
    lucky_baselines(played["easy"])
    detection(played)
    stated_drops()
    stated_sizes(played)
    time_alarms()
