"""The study page's exact rates: each depth's chance of an optimal move, with no sampling of any kind."""

import collections
import math

import numpy as np

from plymark.agents.builtin import negamax
from plymark.bench.settings import Settings
from plymark.bench.suites.request import SuiteRequest
from plymark.bench.suites.samples import build_suite
from plymark.engine import load_game

GAME = load_game("shift-three")
SOLUTIONS = build_suite(GAME, Settings(), SuiteRequest("all")).solutions
BANDS = {
    "1": (1, 1),
    "3": (3, 3),
    "5": (5, 5),
    "7": (7, 7),
    "9–11": (9, 11),
    "13–15": (13, 15),
    "17–19": (17, 19),
}


def band(plies: int | None) -> str:
    return next((name for name, (low, high) in BANDS.items() if plies and low <= plies <= high), "drawn")


def chances(depth: int | None) -> dict[str, list[float]]:
    search = negamax.build(GAME, {"depth": depth}, scored=True) if depth else None
    groups, rng = collections.defaultdict(list), np.random.default_rng(0)
    for solution in SOLUTIONS:
        chance = 1.0
        if solution.decisive:
            scores = (search and search(GAME.read(solution.position), rng, math.inf).scores) or {}
            best = [move for move in solution.moves if not scores or scores[move] == max(scores.values())]
            chance = len(set(best).intersection(solution.optimal)) / len(best)
            groups["decisive"].append(chance)
            groups[band(solution.plies)].append(chance)
        groups["all"].append(chance)
    return groups


if __name__ == "__main__":
    columns = ["all", "decisive", *BANDS, "drawn"]
    print("| depth |", " | ".join(columns), "|\n| --- |" + " --: |" * len(columns))
    print("| *positions* |", " | ".join(f"*{len(chances(None)[name]):,}*" for name in columns), "|")
    for depth in (None, 1, 2, 4, 6, 8, 10, 12, 14, 16, 20):
        rates = {name: 100 * np.mean(group) for name, group in chances(depth).items()}
        cells = (
            "100" if rates[name] == 100 else f"{rates[name]:.{3 if name == 'all' else 2}f}"
            for name in columns
        )
        print(f"| {depth or 'random'} |", " | ".join(cells), "|", flush=True)
