"""Rebuild the standard suite, with no book: `python -m plymark.oracle.connect_four.build_suite`."""

import random
import sys
from collections.abc import Iterator

from rich.progress import track

from ...engine.connect_four.bitboard import mirror, safe_moves, threats
from ...engine.connect_four.position import MOVES, ConnectFour
from .oracle import ConnectFourOracle
from .suite import SUITE_FILE, write_suite

DISCS_BY_STAGE = range(4, 15), range(15, 29), range(29, 39)
EACH_STAGE = 300
_GREEDY, _CAREFUL = 0.5, 0.95


def _casual_move(position: ConnectFour, rng: random.Random) -> str:
    """Win if possible. Else nearly always avoid a loss in two, and half the time play for open lines."""
    moves = position.moves()
    if wins := [move for move in moves if position.play(move).outcome() == -1]:
        return wins[0]
    mood = rng.random()
    if mood < _CAREFUL:
        safe = safe_moves(position.filled, threats(position.theirs, position.filled))
        moves = [move for move in moves if MOVES[move] & safe] or moves
    if mood < _GREEDY:
        return min(moves, key=lambda move: (position.play(move).evaluate(), rng.random()))
    return moves[int(rng.random() * len(moves))]


def _live_position(discs: int, rng: random.Random) -> ConnectFour:
    position = ConnectFour()
    while len(position.played) < discs:
        position = position.play(_casual_move(position, rng))
        if not position.moves():
            position = ConnectFour()
    return position


def suite_positions() -> Iterator[ConnectFour]:
    """Each from a game of its own, evenly over a stage's lengths, and no two alike even in a mirror."""
    rng, seen = random.Random(0), set()
    for lengths in DISCS_BY_STAGE:
        found = 0
        while found < EACH_STAGE:
            position = _live_position(lengths[found * len(lengths) // EACH_STAGE], rng)
            name = position.mine + position.filled
            if name not in seen and len(position.moves()) > 1:
                seen |= {name, mirror(name)}
                found += 1
                yield position


def move_scores(position: ConnectFour) -> dict[str, int]:
    _, after = ConnectFourOracle(budget=sys.maxsize, use_book=False).bound_moves(position)
    return {move: -child.low for move, child in after.items()}


if __name__ == "__main__":
    positions = track(list(suite_positions()), "Solving")
    write_suite([(str(position), move_scores(position)) for position in positions], SUITE_FILE)
