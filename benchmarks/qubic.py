"""Qubic: chains against plain Python, the oracle against a C solver's figures, `tss` against negamax.

    python benchmarks/qubic.py [FOLDER]

FOLDER holds chains.csv, labels.csv and patashnik.csv. Without them, the standard suite's chains stand in.
The C solver (df-pn with a chain search at each node) is not run here: each target is twice its recorded time.
"""

import csv
import itertools
import math
import random
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from scoreboard import figure, seconds

from plymark.agents.builtin import negamax, tss
from plymark.agents.protocol import Chooser
from plymark.engine import load_game
from plymark.engine.errors import OutOfTimeError
from plymark.engine.games.qubic.chains import ChainFinder
from plymark.engine.games.qubic.geometry import LINES, cells
from plymark.engine.games.qubic.position import Qubic
from plymark.oracle import load_oracle
from plymark.oracle.qubic.build_suite import careful_game
from plymark.oracle.qubic.check_book import check_book
from plymark.oracle.qubic.oracle import QubicOracle
from plymark.oracle.qubic.proof_table import HOLD, WIN
from plymark.oracle.qubic.prover import Prover
from plymark.oracle.qubic.suite import SUITE

GAME = load_game("qubic")
BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared" / "data" / "qubic"
UNBOUNDED = QubicOracle(sys.maxsize, cached=False)


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def plain_chain(start: Qubic) -> int | None:
    """Return the plies of a shortest chain: breadth first on bitboards, each position once."""
    positions, plies = {(start.mine, start.theirs)}, 3
    while positions:
        following = set()
        for mine, theirs in positions:
            forced, blocks = 0, {}
            for line in LINES:
                if not line & theirs:
                    if (gaps := line & ~mine).bit_count() == 2:
                        for cell in cells(gaps):
                            blocks[1 << cell] = blocks.get(1 << cell, 0) | gaps ^ 1 << cell
                elif not line & mine and (gaps := line & ~theirs).bit_count() == 1:
                    forced |= gaps
            for threat, block in blocks.items():
                if not forced & ~threat:
                    if block.bit_count() > 1:
                        return plies
                    following.add((mine | threat, theirs | block))
        positions, plies = following, plies + 2
    return None


def compiled_chain(position: Qubic) -> int | None:
    chain = ChainFinder().shortest(position.mine, position.theirs)
    return len(chain.line) if chain else None


def chains(positions: list[Qubic]) -> None:
    plain, compiled = [], list(map(compiled_chain, positions))
    slow = seconds(lambda: plain.extend(map(plain_chain, positions)))
    fast = seconds(lambda: list(map(compiled_chain, positions)), 5)
    if plain != compiled:
        raise SystemExit("The two chain searches disagree.")
    figure(f"Qubic, {len(positions)} shortest chains", fast, "s", at_most=0.14)
    figure("Qubic, chain search against plain Python", slow / fast, "x", at_least=100)


def outside_figures(folder: Path) -> None:
    labelled = [Qubic.parse(row["position"]) for row in rows(folder / "labels.csv")]
    figure(
        "Qubic, every move of labels.csv",
        seconds(lambda: list(map(UNBOUNDED.solve, labelled))),
        "s",
        at_most=17,
    )
    played = [Qubic.parse(row["position"]).play(row["move"]) for row in rows(folder / "patashnik.csv")]
    for name, marks, step, limit in (
        ("2", [3], 2, 3200),
        ("4", [5], 4, 24),
        ("6 or more", range(7, 64), 10, 2),
    ):
        sample = [after for after in played if after.marks in marks][::step]
        times = [
            seconds(lambda after=after: Prover().settle(after.mine, after.theirs, HOLD)) for after in sample
        ]
        figure(
            f"Qubic, Patashnik's moves at {name} marks, median",
            1000 * statistics.median(times),
            "ms",
            at_most=limit,
        )
    check = partial(check_book, folder / "patashnik.csv")
    figure("Qubic, Patashnik's dictionary checked", seconds(check, 2), "s", at_most=2.6)


def proved_in_a_second(position: Qubic) -> bool:
    try:
        return UNBOUNDED.solve(position, time.perf_counter() + 1).proved
    except OutOfTimeError:
        return False


def positions_from_play() -> None:
    rng = random.Random(0)
    for marks in (8, 12, 20, 32):
        games = (itertools.islice(careful_game(rng), marks, marks + 1) for _ in itertools.count())
        sample = itertools.islice(itertools.chain.from_iterable(games), 12)
        share = statistics.mean(map(proved_in_a_second, sample))
        figure(f"Qubic, 12 careful games at {marks} marks: every move proved in 1 s", 100 * share, "%")


def play_suite(agent: Chooser) -> tuple[float, list[float]]:
    """Return the optimal rate in percent, and the milliseconds of each move."""
    rng, optimal, times = np.random.default_rng(0), [], []
    for solution in SUITE.suite.solutions:
        position, began = Qubic.parse(solution.position), time.perf_counter()
        move = agent(position, rng, math.inf).move
        times.append(1000 * (time.perf_counter() - began))
        optimal.append(move in solution.optimal)
    return 100 * statistics.mean(optimal), times


def agents() -> None:
    rate, times = play_suite(tss.build(GAME, {}, scored=False))
    mean = statistics.mean(times)
    rival_rate, rival_times = play_suite(negamax.build(GAME, {"ms": mean}, scored=False))
    figure("Qubic, hard (tss), 95th percentile of a move", float(np.percentile(times, 95)), "ms", at_most=100)
    figure("Qubic, tss, mean of a move", mean, "ms")
    figure("Qubic, negamax given that time, mean of a move", statistics.mean(rival_times), "ms")
    figure("Qubic, negamax given that time, optimal", rival_rate, "%")
    figure("Qubic, tss, optimal", rate, "%", at_least=round(rival_rate, 1))


def main(folder: Path) -> None:
    load_oracle(GAME)
    if folder.is_dir():
        chains([Qubic.parse(row["position"]) for row in rows(folder / "chains.csv")])
        outside_figures(folder)
    else:
        print(f"The outside data is not in {folder}.")
        texts = [solution.position for solution in SUITE.suite.solutions if "chain" in solution.kind]
        chains(list(map(Qubic.parse, random.Random(0).sample(texts, 150))))
    figure(
        "Qubic, the empty board proved, with no book",
        seconds(lambda: Prover().settle(0, 0, WIN)),
        "s",
        at_most=50,
    )
    positions_from_play()
    agents()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else BESIDE_THE_CHECKOUT)
