"""Searching games that have no move table, beside a textbook alpha-beta on the same rules."""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scoreboard import command_cost, cpu_seconds, figure, seconds

from plymark.agents.builtin import negamax
from plymark.engine import load_game
from plymark.engine.game import Game

ROOT = Path(__file__).resolve().parent.parent
OTHELLO = str(ROOT / "examples" / "games" / "othello.py")
CASES = ROOT.parent / "shared" / "cases" / "large"
"""Kalah with six pits, and two bots for it. They lie beside the checkout, with the outside data."""
KALAH = str(CASES / "kalah.js")
TIME_THE_PEER = """
const { choose } = require(process.argv[1]), positions = JSON.parse(require("node:fs").readFileSync(0));
const search = (position) => choose(position, { options: { depth: 8 } });
search(positions[0]);
const began = process.cpuUsage();
positions.forEach(search);
const { user, system } = process.cpuUsage(began);
console.log((user + system) / 1e6);
"""


def random_game_positions(game: Game, count: int) -> list[Any]:
    positions, rng = [game.start()], random.Random(0)
    while len(positions) < count:
        after = positions[-1].play(rng.choice(positions[-1].moves()))
        positions.append(after if after.moves() else game.start())
    return positions


def negamax_seconds(game: Game, positions: list[Any], depth: int) -> float:
    search, rng = negamax.build(game, {"depth": depth}, scored=False), np.random.default_rng(0)
    search(positions[0], rng, math.inf)
    return cpu_seconds(lambda: [search(position, rng, math.inf) for position in positions])


def alpha_beta(position: Any, depth: int, alpha: float = -math.inf, beta: float = math.inf) -> float:
    if (outcome := position.outcome()) is not None:
        return outcome * (1000 + depth)
    if not depth:
        return position.evaluate()
    for move in position.moves():
        if (alpha := max(alpha, -alpha_beta(position.play(move), depth - 1, -beta, -alpha))) >= beta:
            break
    return alpha


def othello_search() -> None:
    game = load_game(OTHELLO, max_positions=1000)
    positions = random_game_positions(game, 60)
    for name, some in {"a whole game": positions[::2], "the start": positions[:1] * 100}.items():
        peer = cpu_seconds(lambda some=some: [alpha_beta(position, 5) for position in some])
        ratio = negamax_seconds(game, some, 5) / peer
        figure(f"othello.py, depth 5, {name}: over alpha-beta", ratio, "x", at_most=1)


def kalah_search() -> None:
    game = load_game(KALAH, max_positions=1000)
    positions = random_game_positions(game, 300)
    for name, some in {"whole games": positions, "the start": positions[:1] * 100}.items():
        given = json.dumps([{"state": position.state, "moves": position.moves()} for position in some])
        command = ["node", "-e", TIME_THE_PEER, CASES / "alpha_beta.js"]
        ratio = negamax_seconds(game, some, 8) / float(subprocess.check_output(command, input=given.encode()))
        figure(f"kalah.js, depth 8, {name}: over alpha-beta", ratio, "x", at_most=1)


def cold_command(*args: str) -> tuple[float, float]:
    """Return the wall seconds and the processor seconds of a command that starts with an empty cache."""
    with tempfile.TemporaryDirectory() as folder:
        env, costs = os.environ | {"PLYMARK_CACHE_DIR": folder}, []
        cpu = cpu_seconds(lambda: costs.extend(command_cost(*args, folder=folder, env=env)))
    return costs[0], cpu


def kalah_exploit() -> None:
    def imports() -> None:
        subprocess.run([sys.executable, "-c", "import numba, pandas, matplotlib.pyplot"], check=True)

    bot = f"{CASES / 'search.js'}:choose:depth=2"
    wall, cpu = cold_command("exploit", KALAH, bot, "--seat", "second", "--calls", "300")
    figure(
        "kalah.js, exploit in 300 calls: over the import floor", wall / seconds(imports, 3), "x", at_most=6
    )
    figure("  in processor time", cpu / cpu_seconds(imports), "x", at_most=6)


def study(game: str, target_seconds: float) -> None:
    wall, cpu = cold_command("run", game, "--jobs", "2")
    figure(f"{Path(game).name}: the default study, from a cold cache", wall, "s", at_most=target_seconds)
    figure("  processor time for each of two cores", cpu / 2, "s", at_most=target_seconds)


def main() -> None:
    othello_search()
    study(OTHELLO, 300)
    if not CASES.is_dir():
        print(f"{CASES} is not here, so the figures for JavaScript rules are skipped.")
        return
    kalah_search()
    kalah_exploit()
    study(KALAH, 60)


if __name__ == "__main__":
    main()
