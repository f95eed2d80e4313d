"""Users' games: what exploring and solving cost, beside the time in the user's own rules.

The game is three piles, from one of which a move takes one or two stones. Such cheap rules are a hard
case for the ratio. "The rules" are all the user's code that any explorer must run: for each position its
moves, outcome, evaluation and text, and for each move its play and its identity (in Python the hash, and ==
where the position is known; in JavaScript the text).

With --limit, it also explores a game of bulky positions up to the default --max-positions.
"""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from scoreboard import figure, seconds

PYTHON = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Piles:
    piles: tuple = (HEIGHT,) * 3
    player: int = 0

    def moves(self):
        return [f"{pile}{take}" for pile in range(3) for take in (1, 2) if take <= self.piles[pile]]

    def play(self, move):
        piles = list(self.piles)
        piles[int(move[0])] -= int(move[1])
        return Piles(tuple(piles), 1 - self.player)

    def outcome(self):
        return None if any(self.piles) else -1

    def evaluate(self):
        return max(self.piles) / 7

    def __str__(self):
        return f"{' '.join(map(str, self.piles))} {self.player}"
"""
JAVASCRIPT = """
const start = () => ({ piles: [HEIGHT, HEIGHT, HEIGHT], player: 0 });
const moves = (s) => ["01", "02", "11", "12", "21", "22"].filter((move) => +move[1] <= s.piles[move[0]]);
const play = (s, move) => ({
  piles: s.piles.map((n, i) => (i === +move[0] ? n - move[1] : n)),
  player: 1 - s.player,
});
const outcome = (s) => (s.piles.some(Boolean) ? null : -1);
const evaluate = (s) => Math.max(...s.piles) / 7;
const text = (s) => `${s.piles.join(" ")} ${s.player}`;
"""
JAVASCRIPT_RULES_ALONE = """
const began = performance.now();
let kept = 0;
for (let n = 0; n < 2 * (HEIGHT + 1) ** 3; n++) {
  const side = HEIGHT + 1, rest = n >> 1;
  const piles = [rest % side, Math.floor(rest / side) % side, Math.floor(rest / side / side)];
  const s = { piles, player: n & 1 };
  kept += evaluate(s) + (outcome(s) ?? 0);
  for (const move of moves(s)) kept += text(play(s, move)).charCodeAt(0);
}
console.log((performance.now() - began) / 1000, kept);
"""
# Long and narrow, so that random games cannot tell early that it is too large. A position takes 1 kB.
BULKY = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Grid:
    x: int = 0
    y: int = 0
    player: int = 0
    board: bytes = b""

    def moves(self):
        return ["x", "y"]

    def play(self, move):
        return Grid(self.x + (move == "x"), self.y + (move == "y"), 1 - self.player, bytes(1000))

    def outcome(self):
        return None

    def __str__(self):
        return f"{self.x} {self.y}"
"""
EXPLORE = """
import sys, time
from plymark.engine import load_game
from plymark.engine.errors import TooLargeError
from plymark.oracle.registry import load_oracle
load_oracle("shift-three")
print(flush=True)
began, count = time.perf_counter(), 0
try:
    count = len(load_oracle(game := load_game(sys.argv[1])).table)
except TooLargeError:
    pass
print(time.perf_counter() - began, count)
"""
HEIGHTS = (36, 79)


def explore(file: Path) -> tuple[float, int, float, float]:
    """Explore a game in a fresh process.

    Return the seconds, the positions, and the megabytes before and at the peak, Node's included.
    """
    with subprocess.Popen([sys.executable, "-P", "-c", EXPLORE, file], stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        child.stdout.readline()
        process = psutil.Process(child.pid)
        peak = before = process.memory_info().rss
        while child.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
        took, count = child.stdout.read().split()
    return float(took), int(count), before / 2**20, peak / 2**20


def python_rules_alone(source: str, height: int) -> float:
    exec(source, names := {"__name__": __name__})
    piles = names["Piles"]

    def run() -> None:
        for *heights, player in itertools.product(*[range(height + 1)] * 3, (0, 1)):
            position = piles(tuple(heights), player)
            position.outcome(), position.evaluate(), str(position)
            for number, move in enumerate(position.moves()):
                child = position.play(move)
                _ = hash(child), number and child == position

    return seconds(run)


def javascript_rules_alone(source: str, height: int) -> float:
    script = source + JAVASCRIPT_RULES_ALONE.replace("HEIGHT", str(height))
    return float(subprocess.check_output(["node", "-e", script]).split()[0])


def main(folder: Path) -> None:
    languages = [
        ("Python", "py", PYTHON, python_rules_alone),
        ("JavaScript", "js", JAVASCRIPT, javascript_rules_alone),
    ]
    for language, suffix, template, rules_alone in languages:
        costs = []
        for height in HEIGHTS:
            source = template.replace("HEIGHT", str(height))
            (file := folder / f"piles{height}.{suffix}").write_text(source)
            took, count, before, peak = explore(file)
            costs.append((took / count, (peak - before) / count))
            name = f"{language} game, {count:,} positions"
            figure(f"{name}: explore and solve", took, "s")
            figure(f"{name}: over its rules", took / rules_alone(source, height), "x", at_most=2)
            figure(f"{name}: memory", peak - before, "MB")
        figure(f"{name}: from the cache", explore(file)[0], "s")
        for what, small, large in zip(("time", "memory"), *costs, strict=True):
            figure(f"{language} game, {what} a position, large over small", large / small, "x", at_most=1.5)
    if "--limit" in sys.argv:
        (file := folder / "bulky.py").write_text(BULKY)
        took, _, _, peak = explore(file)
        figure("Stopping at 5,000,000 bulky positions", took, "s")
        figure("Stopping at 5,000,000 bulky positions: peak memory", peak, "MB", at_most=2000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PLYMARK_CACHE_DIR"] = scratch
        main(Path(scratch))
