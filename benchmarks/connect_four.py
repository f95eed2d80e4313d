"""The Connect Four solver against BitBully, both without a book: the score of one position at a time.

    python benchmarks/connect_four.py [FOLDER]

FOLDER holds Pascal Pons's test sets. Without them, the standard suite's middle games stand in.
BitBully is under the AGPL and is no dependency of Plymark: `pip install bitbully` to compare.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from scoreboard import figure, seconds

from plymark.engine import load_game
from plymark.oracle import load_oracle
from plymark.oracle.connect_four.oracle import ConnectFourOracle

GAME = load_game("connect-four")
BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared" / "data" / "connect-four"
REPEATS = 2


def position_sets(folder: Path) -> dict[str, list[str]]:
    if folder.is_dir():
        return {name: (folder / name).read_text().split()[::2] for name in ("Test_L2_R1", "Test_L2_R2")}
    print(f"Pons's test sets are not in {folder}.")
    return {"middle games": suite_positions("middle game")}


def suite_positions(stage: str) -> list[str]:
    texts = (solution.position for solution in ConnectFourOracle().shipped_suite("standard").solutions)
    return [text for text in texts if GAME.stage(GAME.parse(text)) == stage]


def ms_each(solve: Callable[..., object], inputs: Sequence[object]) -> float:
    return seconds(lambda: list(map(solve, inputs)), REPEATS) * 1000 / len(inputs)


def bitbully_ms(lines: Sequence[str]) -> float:
    """Return BitBully's time with the better of its two drivers.

    Its table is emptied before each pass, untimed.
    """
    from bitbully.bitbully_core import BitBullyCore, BoardCore

    peer, boards = BitBullyCore(), [BoardCore() for _ in lines]
    for board, line in zip(boards, lines, strict=True):
        board.setBoard([int(move) - 1 for move in line])
    times = []
    for driver in (partial(peer.mtdf, first_guess=0), peer.nullWindow) * REPEATS:
        peer.resetTranspositionTable()
        times.append(seconds(lambda driver=driver: list(map(driver, boards))))
    return min(times) * 1000 / len(lines)


def main(folder: Path) -> None:
    oracle, has_peer = load_oracle(GAME), find_spec("bitbully") is not None
    for name, lines in position_sets(folder).items():
        ours = ms_each(ConnectFourOracle(sys.maxsize, use_book=False).verdict, list(map(GAME.parse, lines)))
        figure(f"Connect Four, {name}, a position", ours, "ms")
        if has_peer:
            theirs = bitbully_ms(lines)
            figure(f"Connect Four, {name}, a position by BitBully", theirs, "ms")
            figure(f"Connect Four, {name}, our time over BitBully's", ours / theirs, "x", at_most=2)
    if not has_peer:
        print("To compare with BitBully: pip install bitbully")
    for stage in GAME.stages if find_spec("bitbully_databases") else GAME.stages[1:]:
        positions = list(map(GAME.parse, suite_positions(stage)[::3]))
        figure(f"Connect Four, every move of a position, {stage}", ms_each(oracle.solve, positions), "ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else BESIDE_THE_CHECKOUT)
