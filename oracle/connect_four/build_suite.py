"""Builds the standard suite, with no book."""

import random
import sys
from functools import partial

from ...engine.games.connect_four.bitboard import mirror, safe_moves, threats
from ...engine.games.connect_four.position import MOVES, ConnectFour
from ..suite_file import SuitePart, build_command
from .oracle import ConnectFourOracle
from .scores import SUITE, sign

DISCS_BY_STAGE = range(8, 15), range(15, 29), range(29, 39)
EACH_STAGE = 1000
_GREEDY_CHANCE = 0.5
_CAREFUL_CHANCE = 0.95


def _casual_move(position: ConnectFour, rng: random.Random) -> str:
    """Win if possible. Else nearly always avoid a loss in two, and half the time play for open lines."""
    moves = position.moves()
    if wins := [move for move in moves if position.play(move).outcome() == -1]:
        return wins[0]
    draw = rng.random()
    if draw < _CAREFUL_CHANCE:
        safe = safe_moves(position.filled, threats(position.theirs, position.filled))
        moves = [move for move in moves if MOVES[move] & safe] or moves
    if draw < _GREEDY_CHANCE:
        return min(moves, key=lambda move: (position.play(move).evaluate(), rng.random()))
    return moves[int(rng.random() * len(moves))]


def live_position(discs: int, rng: random.Random) -> ConnectFour:
    position = ConnectFour()
    while len(position.played) < discs:
        position = position.play(_casual_move(position, rng))
        if not position.moves():
            position = ConnectFour()
    return position


def find_positions(stage: int, each: int, budget: int) -> SuitePart:
    """Find decisive positions evenly over the stage, each from its own game.

    No two are equal or mirror images.
    """
    rng, lengths, seen, found = random.Random(stage), DISCS_BY_STAGE[stage], set(), SuitePart()
    while len(found.rows) < each and found.unproved < each:
        position = live_position(lengths[len(found.rows) % len(lengths)], rng)
        if (name := position.mine + position.filled) in seen:
            continue
        seen |= {name, mirror(name)}
        _, after = ConnectFourOracle(budget, use_book=False).bound_moves(position)
        if not all(child.exact for child in after.values()):
            found.unproved += 1
        elif len({sign(child.low) for child in after.values()}) > 1:
            found.rows.append(
                {"position": str(position)} | {move: -child.low for move, child in after.items()}
            )
    return found


if __name__ == "__main__":
    tasks = {
        f"{discs[0]}-{discs[-1]} discs": partial(find_positions, stage)
        for stage, discs in enumerate(DISCS_BY_STAGE)
    }
    build_command(SUITE, tasks, EACH_STAGE, sys.maxsize)
