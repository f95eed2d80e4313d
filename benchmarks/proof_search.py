"""The proof search: how far back it reaches, and its speed beside OpenSpiel's alpha-beta and in Node.

The endgames come from games between agents that take a win in one, three times in four avoid a loss in two,
and else play at random. Each game is walked back from its end until a move is unknown at the default budget.
Searches are timed in CPU time, with no cache of proofs.

With --memory, it gives the most memory that a very long search takes.
With --methods, it compares df-pn alone with alpha-beta alone.
With --fforum FILE.obf [BUDGET], it proves the sign of every move in a file of Othello problems, in Node.
"""

import contextlib
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import psutil
from open_spiel.python.algorithms.minimax import alpha_beta_search
from scoreboard import command_cost, figure

from plymark.engine import Game, Position, load_game
from plymark.oracle import Value
from plymark.oracle.search.oracle import SearchOracle
from plymark.oracle.search.prover import Prover

EXAMPLES = Path(__file__).parents[1] / "examples" / "games"
LAST_PLIES = {
    "othello": (10, 11, 12),
    "ultimate_tic_tac_toe": (6, 10, 14),
    "mancala": (8, 14, 20),
    "pentago": (2, 3, 5),
    "hex(board_size=7)": (4, 7, 10),
}
"""Where --methods takes its positions."""
GAMES = list(LAST_PLIES)
GAMES_EACH = 10
LARGE_BUDGETS = {
    "openspiel:pentago": 40_000_000,
    "openspiel:hex(board_size=7)": 40_000_000,
    str(EXAMPLES / "othello.py"): 10_000_000,
    str(EXAMPLES / "super_tic_tac_toe.js"): 50_000_000,
}
PEER_SECONDS = 2
"""The peer is stopped after this, so its time is a lower bound."""
# examples/games/super_tic_tac_toe.js, line for line.
SUPER_TIC_TAC_TOE = """
from typing import NamedTuple

LINES = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124]
HAS_LINE = [any(cells & line == line for line in LINES) for cells in range(512)]
OUTSIDE = [[place + 1 for place in range(9) if not cells >> place & 1] for cells in range(512)]
PICKS = [[str(board) for board in boards] for boards in OUTSIDE]
MARKS = [[[f"{board + 1}{cell}" for cell in cells] for cells in OUTSIDE] for board in range(9)]

class Super(NamedTuple):
    marks: tuple = (0,) * 18
    won: tuple = (0, 0)
    closed: int = 0
    board: int = -1
    player: int = 0

    def moves(self):
        marks, _, closed, board, _ = self
        if self.outcome() is not None:
            return []
        return PICKS[closed] if board < 0 else MARKS[board][marks[board] | marks[9 + board]]

    def play(self, move):
        marks, won, closed, board, player = self
        if board < 0:
            return Super(marks, won, closed, int(move) - 1, player)
        cell, marks = int(move[1]) - 1, list(marks)
        marks[9 * player + board] |= 1 << cell
        if wins := HAS_LINE[marks[9 * player + board]]:
            won = (won[0], won[1] | 1 << board) if player else (won[0] | 1 << board, won[1])
        if wins or marks[board] | marks[9 + board] == 511:
            closed |= 1 << board
        return Super(tuple(marks), won, closed, -1 if closed >> cell & 1 else cell, 1 - player)

    def outcome(self):
        return -1 if HAS_LINE[self.won[1 - self.player]] else 0 if self.closed == 511 else None

    def evaluate(self):
        return self.won[self.player].bit_count() - self.won[1 - self.player].bit_count()
"""
# examples/games/othello.py, with each set of cells in two halves: JavaScript's 64-bit integers are slow.
OTHELLO = """
const CELLS = [...Array(64).keys()], INNER_COLUMNS = 0x7e7e7e7e;
const NAMES = CELLS.map((cell) => "abcdefgh"[cell % 8] + ((cell >> 3) + 1));
const STEPS = [[-1, -1], [-1, 0], [-1, 1], [0, -1], [0, 1], [1, -1], [1, 0], [1, 1]];
const RAYS = CELLS.map((cell) => STEPS.map(([down, right]) => [1, 2, 3, 4, 5, 6, 7]
  .map((far) => [(cell >> 3) + far * down, (cell % 8) + far * right])
  .filter(([y, x]) => y >= 0 && y < 8 && x >= 0 && x < 8).map(([y, x]) => 8 * y + x)));
const has = (low, high, cell) => ((cell < 32 ? low : high) >>> cell) & 1;

function count(bits) {
  bits -= (bits >>> 1) & 0x55555555;
  bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
  return Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
function playable(myLow, myHigh, theirLow, theirHigh) {
  let low = 0, high = 0;
  for (let step = 1; step < 10; step = step === 1 ? 7 : step + 1) {
    const mask = step === 8 ? -1 : INNER_COLUMNS, passLow = theirLow & mask, passHigh = theirHigh & mask;
    let l = (myLow << step) & passLow, h = ((myHigh << step) | (myLow >>> -step)) & passHigh;
    for (; l | h; l &= passLow, h &= passHigh) high |= h = (h << step) | (l >>> -step), low |= l <<= step;
    h = (myHigh >>> step) & passHigh, l = ((myLow >>> step) | (myHigh << -step)) & passLow;
    for (; l | h; l &= passLow, h &= passHigh) low |= l = (l >>> step) | (h << -step), high |= h >>>= step;
  }
  const names = [];
  for (low &= ~(myLow | theirLow); low; low &= low - 1) names.push(NAMES[31 - Math.clz32(low & -low)]);
  for (high &= ~(myHigh | theirHigh); high; high &= high - 1) {
    names.push(NAMES[63 - Math.clz32(high & -high)]);
  }
  return names;
}
export const start = () => parse(`${"-".repeat(27)}OX------XO${"-".repeat(27)} X`);
export function moves({ myLow, myHigh, theirLow, theirHigh }) {
  const names = playable(myLow, myHigh, theirLow, theirHigh);
  return names.length || !playable(theirLow, theirHigh, myLow, myHigh).length ? names : ["pass"];
}
export function play({ myLow, myHigh, theirLow, theirHigh, player }, move) {
  let low = 0, high = 0;
  const take = (cell) => (cell < 32 ? (low |= 1 << cell) : (high |= 1 << cell));
  if (move !== "pass") {
    const cell = move.charCodeAt(0) - 97 + 8 * (move.charCodeAt(1) - 49);
    for (const ray of RAYS[cell]) {
      let run = 0;
      while (run < ray.length && has(theirLow, theirHigh, ray[run])) run++;
      if (run < ray.length && has(myLow, myHigh, ray[run])) while (run) take(ray[--run]);
    }
    take(cell);
  }
  return { myLow: theirLow & ~low, myHigh: theirHigh & ~high,
           theirLow: myLow | low, theirHigh: myHigh | high, player: 1 - player };
}
const lead = (state, low, high) => count(state.myLow & low) + count(state.myHigh & high)
  - count(state.theirLow & low) - count(state.theirHigh & high);
export const outcome = (state) => (moves(state).length ? null : Math.sign(lead(state, -1, -1)));
export const evaluate = (state) => 10 * lead(state, 0x81, 0x81 << 24) + lead(state, -1, -1);
const rows = Array(1 << 16);
export function text({ myLow, myHigh, theirLow, theirHigh, player }) {
  let cells = "";
  for (let cell = 0; cell < 64; cell += 8) {
    const mine = ((cell < 32 ? myLow : myHigh) >>> cell) & 255;
    const theirs = ((cell < 32 ? theirLow : theirHigh) >>> cell) & 255;
    const x = player ? theirs : mine, o = player ? mine : theirs;
    cells += rows[(x << 8) | o] ??= row(x, o);
  }
  return cells + (player ? " O" : " X");
}
const row = (x, o) => CELLS.slice(0, 8).map((at) => "-XO"[((x >> at) & 1) + 2 * ((o >> at) & 1)]).join("");
export function parse(line) {
  const player = "XO".indexOf(line[65]);
  const half = (side, from) => CELLS.slice(0, 32)
    .reduce((bits, at) => bits | ((line[from + at] === "XO"[side]) << at), 0);
  return { myLow: half(player, 0), myHigh: half(player, 32),
           theirLow: half(1 - player, 0), theirHigh: half(1 - player, 32), player };
}
"""
SEE_SIZE = """
import sys, time, psutil
from plymark.engine import load_game
game, began = load_game(sys.argv[1]), time.perf_counter()
assert not game.has_table()
print(time.perf_counter() - began, psutil.Process().memory_info().rss / 2**20)
"""


def cpu_seconds(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Return the CPU seconds of a call, those of child processes included, and its result."""

    def now() -> float:
        children = psutil.Process().children(recursive=True)
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)

    began, result = now(), work(*arguments)
    return now() - began, result


def wins_at_once(position: Position, player: int) -> list[str]:
    after = {move: position.play(move) for move in position.moves()}
    return [move for move, end in after.items() if end.outcome() == (1 if end.player == player else -1)]


def played(game: Game, seed: int) -> list[tuple[Position, str]]:
    """Play a game, and return each position with the move played there."""
    rng, position, line = random.Random(seed), game.start(), []
    while moves := list(position.moves()):
        rng.shuffle(moves)
        safe = (move for move in moves if not wins_at_once(position.play(move), 1 - position.player))
        wins = wins_at_once(position, position.player)
        line.append(
            (position, wins[0] if wins else next(safe, moves[0]) if rng.random() < 0.75 else moves[0])
        )
        position = position.play(line[-1][1])
    return line


def walk_back(oracle: SearchOracle, seed: int) -> tuple[int, list[Position], float]:
    """Return the last plies proved, the decisive positions in them, and the seconds to answer unknown."""
    line, decisive = [position for position, _ in played(oracle.game, seed)], []
    for plies, position in enumerate(reversed(line)):
        took, solution = cpu_seconds(oracle.solve, position)
        if not solution.proved:
            return plies, decisive, took
        if solution.decisive:
            decisive.append(position)
    return len(line), decisive, 0


@contextlib.contextmanager
def stopped_after(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    with contextlib.suppress(TimeoutError):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        yield
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def peer_value(position: Any) -> Value | None:
    with stopped_after(PEER_SECONDS):
        value, _ = alpha_beta_search(position.state.get_game(), position.state, maximum_depth=500)
        return Value.WIN if value > 0 else Value.LOSS if value < 0 else Value.DRAW
    return None


def against_openspiel() -> None:
    ratios = []
    for name in GAMES:
        oracle = SearchOracle(load_game(f"openspiel:{name}"), cached=False)
        plies, decisive, unknown = zip(*(walk_back(oracle, seed) for seed in range(GAMES_EACH)), strict=True)
        figure(f"{name}: last plies proved, {min(plies)} to {max(plies)}; median", statistics.median(plies))
        figure(f"{name}: decisive positions a game", statistics.mean(map(len, decisive)))
        figure(f"{name}: to answer unknown, median", statistics.median(unknown), "s")
        if name == "othello":
            empty = max(str(each.state).count("-") for found in decisive for each in found)
            figure("othello: most empty cells", empty, at_least=14)
        # Of each game's decisive positions, the middle one and the earliest.
        endgames = dict.fromkeys(found[at] for found in decisive if found for at in (len(found) // 2, -1))
        ours, verdicts = cpu_seconds(list, map(oracle.verdict, endgames))
        theirs, values = cpu_seconds(list, map(peer_value, endgames))
        assert all(value in (None, verdict.value) for value, verdict in zip(values, verdicts, strict=True))
        ratios.append(theirs / ours)
        figure(
            f"{name}: speed over OpenSpiel, stopped in {values.count(None)}/{len(values)}", ratios[-1], "x"
        )
    figure(
        "Speed over OpenSpiel's alpha-beta, geometric mean",
        statistics.geometric_mean(ratios),
        "x",
        at_least=10,
    )


def in_both_languages(folder: Path) -> None:
    pairs = {
        "Othello": (EXAMPLES / "othello.py", folder / "othello.js", (11, 13, 15)),
        "Super Tic-Tac-Toe": (folder / "super.py", EXAMPLES / "super_tic_tac_toe.js", (5, 10, 15)),
    }
    for name, (*files, distances) in pairs.items():
        games = [load_game(str(file)) for file in files]
        lines = [[move for _, move in played(games[0], seed)] for seed in range(GAMES_EACH)]
        costs, answers = [], []
        for game in games:
            oracle = SearchOracle(game, cached=False)
            oracle.solve(game.start())  # Starts Node.
            endgames = [game.replay(line[:-plies]) for line in lines for plies in distances]
            took, solutions = cpu_seconds(list, map(oracle.solve, endgames))
            costs.append(took)
            answers.append([solution.moves for solution in solutions])
        assert answers[0] == answers[1]
        figure(f"{name}: {len(answers[0])} endgames in Python", costs[0], "s")
        figure(f"{name}: speed in JavaScript over Python", costs[0] / costs[1], "x", at_least=10)


def seeing_the_size() -> None:
    for spec in [
        *(f"openspiel:{name}" for name in GAMES),
        EXAMPLES / "othello.py",
        EXAMPLES / "super_tic_tac_toe.js",
    ]:
        took, megabytes = map(
            float, subprocess.check_output([sys.executable, "-P", "-c", SEE_SIZE, spec]).split()
        )
        figure(f"Seeing that {Path(spec).name} is too large, in {megabytes:.0f} MB", took, "s", at_most=10)


def most_memory() -> None:
    for spec, budget in LARGE_BUDGETS.items():
        took, megabytes = command_cost("solve", spec, "start", "--budget", str(budget))
        figure(f"{Path(spec).name}: {budget:,} nodes in {took:.0f} s", megabytes, "MB", at_most=1000)


def methods() -> None:
    for name in GAMES:
        oracle = SearchOracle(load_game(f"openspiel:{name}"), 20_000, cached=False)
        lines = [played(oracle.game, seed) for seed in range(GAMES_EACH)]
        endgames = [line[-plies][0] for line in lines for plies in LAST_PLIES[name]]
        for method, depth_first in [("alpha-beta", True), ("df-pn", False)]:
            with mock.patch.object(Prover, "_games_last_alike", return_value=depth_first):
                took, solutions = cpu_seconds(list, map(oracle.solve, endgames))
            values = sum(solution.value != Value.UNKNOWN for solution in solutions)
            whole = sum(solution.proved for solution in solutions)
            figure(f"{name}, {method}: {values} values, {whole} whole, of {len(endgames)}", took, "s")


def fforum(folder: Path, file: str, budget: str = "10000000") -> None:
    oracle = SearchOracle(load_game(str(folder / "othello.js")), int(budget), cached=False)
    for number, line in enumerate(filter(None, Path(file).read_text().splitlines()), 1):
        took, solution = cpu_seconds(oracle.solve, oracle.game.read(line))
        leads = {move.lower(): int(lead) for move, lead in re.findall(r"(\w\d):([-+]\d+)", line)}
        truth = {move: "win" if lead > 0 else "loss" if lead < 0 else "draw" for move, lead in leads.items()}
        proved = [move for move in truth if solution.moves[move].value != Value.UNKNOWN]
        assert all(solution.moves[move].value == truth[move] for move in proved)
        name = f"Line {number}, {line[:64].count('-')} empty: {solution.value}"
        megabytes = (
            max(child.memory_info().rss for child in psutil.Process().children(recursive=True)) / 2**20
        )
        figure(f"{name}, {len(proved)} of {len(truth)} moves, {megabytes:.0f} MB", took, "s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PLYMARK_CACHE_DIR"] = scratch
        Path(scratch, "super.py").write_text(SUPER_TIC_TAC_TOE)
        Path(scratch, "othello.js").write_text(OTHELLO)
        if "--fforum" in sys.argv:
            fforum(Path(scratch), *sys.argv[2:])
        elif "--memory" in sys.argv:
            most_memory()
        elif "--methods" in sys.argv:
            methods()
        else:
            seeing_the_size()
            in_both_languages(Path(scratch))
            against_openspiel()
