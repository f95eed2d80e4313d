"""This module tells quickly whether a game is too large to explore."""

import dataclasses
import itertools
import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import psutil

from ..bare_rules import BareRules, bare_positions
from ..errors import TooLargeError
from ..position import Position
from ..validation.faults import RULES_ERRORS, is_timeout

_GAMES = 3200
_FIRST_GAME_COUNT = 25
_MAX_GAMES = 25_600
_GAME_PLIES = 60
_SAFETY_FACTOR = 1.2
_QUICKLY_EXPLORED_POSITIONS = 50_000

Games = Sequence[Sequence[int]]
"""For each game, a hash of each position after the start."""


def check_size(more_games: Callable[[int, int], Games], limit: int) -> None:
    """Raise ExcessError if random games, asked for by count and length, show well over `limit` positions.

    The estimate grows fourfold with twice the games until they begin to meet, so a small game costs few.
    """
    games, estimate = [], 0.0
    while limit > _QUICKLY_EXPLORED_POSITIONS and len(games) < _MAX_GAMES:
        games += more_games(len(games) or _FIRST_GAME_COUNT, _GAME_PLIES)
        before, estimate = estimate, _estimate_positions(games)
        if estimate > _SAFETY_FACTOR * limit:
            raise ExcessError("positions")
        if estimate <= 1.5 * before:
            break


def fewest_positions(start: Position, identity: Callable[[Any], Hashable]) -> float:
    """Return a low estimate of the number of positions."""
    rules = dataclasses.replace(bare_positions(start), identity=identity)
    return _estimate_positions(random_games(rules, start, random.Random(0), _GAMES, _GAME_PLIES))


def random_games(rules: BareRules, start: Position, rng: random.Random, count: int, plies: int) -> Games:
    games: list[list[int]] = []
    for _ in range(count):
        state = rules.state(start)
        games.append(met := [])
        try:
            while len(met) < plies and (moves := rules.moves(state)):
                state = rules.play(state, rng.choice(moves))
                met.append(hash(rules.identity(state)))
        except RULES_ERRORS as error:  # A fault in the rules is for the checks to report.
            if is_timeout(error):
                break
    return games


def _estimate_positions(games: Games) -> float:
    """Return a low estimate of the number of positions, from how seldom the games meet in one.

    Among n draws from L positions, about n(n - 1) / 2L pairs match. Uneven odds only make more match, and so
    lower the estimate. To allow for chance, each ply uses an upper bound on its number of matches.
    """
    everywhere, estimate = Counter(itertools.chain.from_iterable(games)), 0.0
    for ply in range(_GAME_PLIES):
        met = Counter(game[ply] for game in games if ply < len(game))
        matches = sum(n * (everywhere[key] - 1) for key, n in met.items()) / 2
        estimate += math.comb(met.total(), 2) / (matches + 2 * math.sqrt(matches) + 3)
    return estimate


def memory_watch(megabytes: int) -> Callable[[], bool]:
    """Return a function that tells whether this process has grown by that much since now."""
    process = psutil.Process()
    most = process.memory_info().rss + megabytes * 2**20
    return lambda: process.memory_info().rss > most


def most_moves(limit: int) -> int:
    """Return how many moves a table of at most `limit` positions may hold: each takes four bytes."""
    return min(max(150_000_000, 30 * limit), 2**31 - 2**24)


class ExcessError(Exception):
    """Exploring met too many `positions`, or too many `moves`."""


def too_large(game: str, limit: int, what: str) -> TooLargeError:
    most = most_moves(limit) if what == "moves" else limit
    return TooLargeError(
        f"{game} has more than {most:,} {what}, so it has no move table, and this command needs one. "
        "Raise --max-positions, or try a smaller board."
    )
