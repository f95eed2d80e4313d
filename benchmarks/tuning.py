"""The search for the strongest settings, beside plain SPSA and Optuna with twice its games.

The arguments choose the parts: `simulated`, `6`, `12`, `timed` and `weights.js`.
"""

import itertools
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
import optuna
from scoreboard import figure, seconds

from plymark.agents.registry import resolve_agents
from plymark.bench import tune
from plymark.bench.commands.tune.arena import Arena, Meeting
from plymark.bench.commands.tune.strongest import find_strongest
from plymark.bench.commands.tune.varied_options import Values, Varied, read_varied
from plymark.bench.execution.pool import open_pool
from plymark.bench.measure.ladder import rung_specs
from plymark.bench.settings import Settings
from plymark.bench.statistics.ratings import performance
from plymark.bench.statistics.scores import expected_score
from plymark.engine import load_game

Search = Callable[[Any, list[Varied], Values, int], Values]

GAMES = 2000
JUDGING_PAIRS = 500
WEIGHTS = Path(__file__).parents[2] / "shared/cases/tune/weights.js"
WEIGHTS_SPEC = f"{WEIGHTS}:choose:two=6,three=1,edge=4"
WEIGHTS_VARY = ["two=0..20", "three=0..50", "edge=-10..10"]
LINES = np.array(
    [
        [7 * (row + step * down) + column + step * right for step in range(4)]
        for row, column, (down, right) in itertools.product(
            range(6), range(7), [(0, 1), (1, 0), (1, 1), (1, -1)]
        )
        if row + 3 * down < 6 and 0 <= column + 3 * right < 7
    ]
)


@numba.njit
def rate_columns(cells: np.ndarray, me: int, weights: np.ndarray) -> np.ndarray:
    """Rate each drop by the lines that it builds and spoils, and by its column and row."""
    scores = np.full(7, -np.inf)
    for cell in range(42):
        if cells[cell] == 0 and (cell >= 35 or cells[cell + 7]):
            score = weights[4] * abs(cell % 7 - 3) + weights[5] * (cell // 7)
            for line in LINES:
                for above, target in enumerate((cell, cell - 7)):
                    if target in line:
                        mine, theirs = (cells[line] == me).sum(), (cells[line] == 3 - me).sum()
                        count, side = mine + theirs, int(theirs > 0)
                        if count and not (mine and theirs):
                            if above:
                                score += weights[6 + 3 * side + count - 1]
                            else:
                                score += 1000 * (2 - side) if count == 3 else weights[2 * side + count - 1]
            scores[cell % 7] = score
    return scores


def greedy(position: Any, rng: np.random.Generator, **options: float) -> str:
    weights = np.array([options.get(f"w{at}", 0.0) for at in range(12)])
    scores = rate_columns(position.board.ravel(), position.player + 1, weights)
    return str((scores + rng.random(7) / 100).argmax() + 1)


class Simulated:
    """An arena of a bot whose rating falls with a random quadratic form, from 0 at its best settings."""

    rung, forfeits = "", 0

    def __init__(self, count: int, seed: int) -> None:
        self.rng = rng = np.random.default_rng([count, seed])
        self.start = {f"w{at}": rng.uniform(-9, 9) for at in range(count)}
        self.best = rng.uniform(-8, 8, count)
        self.form = rng.exponential(size=(count, 1)) * np.linalg.qr(rng.normal(size=(count, count)))[0]
        self.scale = rng.uniform(100, 400) / self.distance({})

    def distance(self, values: Values) -> float:
        return ((self.form @ ([*(self.start | values).values()] - self.best)) ** 2).sum()

    def elo(self, values: Values | None) -> float:
        return -600 * np.tanh(self.scale * self.distance(values or {}) / 600)

    def scores(self, meetings: list[Meeting], turn: int) -> list[np.ndarray]:
        chances = [
            (expected_score(self.elo(one) - self.elo(other)), len(its)) for one, other, its in meetings
        ]
        return [self.rng.binomial(2, chance, pairs) / 2 for chance, pairs in chances]

    def spec(self, values: Values) -> SimpleNamespace:
        return SimpleNamespace(text="")

    def openings(self, count: int) -> range:
        return range(count)

    def admits(self, values: Values, positions: int) -> bool:
        return True


def ours(arena: Any, options: list[Varied], start: Values, seed: int) -> Values:
    return find_strongest(arena, options, start, GAMES, seed)[0]


def values_at(options: list[Varied], point: Any) -> Values:
    return {option.name: option.value_at([share]) for option, share in zip(options, point, strict=True)}


def spsa(nudge: float, rate: float) -> Search:
    """Return fishtest's SPSA, with its last nudge as a share of the range, and its last learning rate."""

    def search(arena: Any, options: list[Varied], start: Values, seed: int) -> Values:
        rng, openings = np.random.default_rng(seed), itertools.cycle(arena.openings(GAMES // 2))
        # Starting a JavaScript bot for every pair would take most of the time.
        pairs = 10 if "edge" in start else 1
        point = np.concatenate([option.place(start[option.name]) for option in options])
        for done in range(pairs, GAMES + 1, pairs):
            shift = nudge * (GAMES / done) ** 0.101 * rng.choice([-1, 1], len(point))
            rivals = [values_at(options, point + side * shift) for side in (1, -1)]
            [scores] = arena.scores([(*rivals, list(itertools.islice(openings, pairs)))], done)
            step = rate * nudge**2 * (1.1 * GAMES / (0.1 * GAMES + done)) ** 0.602
            point = np.clip(point + step * 4 * pairs * (fmean(scores) - 0.5) / shift, 0, 1)
        return values_at(options, point)

    return search


def tpe(arena: Any, options: list[Varied], start: Values, seed: int) -> Values:
    openings = itertools.cycle(arena.openings(GAMES // 2))

    def score(trial: optuna.Trial) -> float:
        values = values_at(options, [trial.suggest_float(option.name, 0, 1) for option in options])
        return fmean(arena.scores([(values, {}, list(itertools.islice(openings, 40)))], 1)[0])

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(score, GAMES // 40)
    return values_at(options, study.best_params.values())


SEARCHES = {"tune": ours, "plain SPSA": spsa(0.05, 0.002), "Optuna": tpe, "hand-set SPSA": spsa(0.15, 0.02)}


def compare(name: str, gains: dict[str, float]) -> None:
    for search, gain in gains.items():
        figure(f"{name}: gain of {search}", gain, "Elo")
    figure(
        f"{name}: lead with half the games",
        gains["tune"] - max(gains["plain SPSA"], gains["Optuna"]),
        "Elo",
        at_least=0,
    )


def simulated() -> None:
    def gain(search: Search, count: int, seed: int) -> float:
        arena = Simulated(count, seed)
        options = read_varied([f"{name}=-10..10" for name in arena.start], arena.start)
        return arena.elo(search(arena, options, arena.start, seed)) - arena.elo({})

    bots = list(itertools.product((3, 6, 12), range(100, 106)))
    gains = {name: fmean(gain(search, *bot) for bot in bots) for name, search in SEARCHES.items()}
    compare(f"{len(bots)} simulated bots", gains)


def played(name: str, agent: Any, vary: list[str]) -> None:
    game, gains = load_game("connect-four"), {}
    [spec] = resolve_agents(agent, game)
    goals, folder = SimpleNamespace(max_p95_ms=None), SimpleNamespace(path=None)
    for label, search in SEARCHES.items():
        with open_pool(
            game, Settings(), [replace(spec, in_process=spec.is_object), *rung_specs(game)]
        ) as pool:
            arena = Arena(SimpleNamespace(goals=goals, folder=folder), pool, None)
            found = search(arena, read_varied(vary, spec.options), spec.options, 0)
            [scores] = arena.scores([(found, {}, arena.openings(JUDGING_PAIRS))], -1)
        gains[label] = performance([(0, score) for score in scores]).elo
    compare(name, gains)


def timed() -> None:
    found = []
    terms = {"agents": WEIGHTS_SPEC, "vary": WEIGHTS_VARY, "jobs": 2}
    took = seconds(lambda: found.append(tune("connect-four", "hard=max", **terms)))
    figure("Tuning weights.js on two cores", took, "s", at_most=120)
    figure("Its gain", found[0].summary.gain["hard"], "Elo", at_least=138)


def main() -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    parts = sys.argv[1:] or ["simulated", "6", "12", *(["timed", "weights.js"] if WEIGHTS.exists() else [])]
    for part in parts:
        if part.isdigit():
            start = {f"w{at}": 1.0 for at in range(int(part))}
            played(
                f"A bot of {part} options", {"bot": {"use": greedy, **start}}, [f"{w}=-10..10" for w in start]
            )
        elif part == "weights.js":
            played(part, WEIGHTS_SPEC, WEIGHTS_VARY)
        else:
            {"simulated": simulated, "timed": timed}[part]()


if __name__ == "__main__":
    main()
