"""From graded moves to each player's rates, and the positions where players most often go wrong."""

import collections
from collections.abc import Callable, Sequence
from typing import Any

from ...statistics.rates import Rate, rate_over_games
from .grades import DISTANCES, Graded, distance
from .results import PlayerReview, Trap
from .truth import Truth

_TRAPS = 20
_PLIES_A_STAGE = 10


def player_reviews(truth: Truth, moves: Sequence[Graded]) -> list[PlayerReview]:
    """Return each player's rates, starting with the player who has most games."""
    games = collections.Counter(
        name for each in truth.collection.games for name in dict.fromkeys(each.players)
    )
    own = _grouped(moves, lambda move: move.player)
    return [player_review(truth, name, count, own.get(name, [])) for name, count in games.most_common()]


def player_review(truth: Truth, name: str, games: int, moves: Sequence[Graded]) -> PlayerReview:
    known = [move for move in moves if move.optimal is not None]
    decisive = [move for move in known if move.decisive]
    chances = [move for move in moves if move.blunder is not None]
    distances = _grouped(decisive, lambda move: distance(truth.proofs[move.position]))
    stages = _grouped(decisive, lambda move: _stage(truth, move))
    return PlayerReview(
        player=name,
        games=games,
        moves=len(moves),
        unknown=len(moves) - len(known),
        optimal=_optimal(known),
        decisive=_optimal(decisive),
        blunders=rate_over_games([move.blunder for move in chances], [move.game for move in chances]),
        by_distance={group: _optimal(distances[group]) for group in DISTANCES if group in distances},
        by_stage={stage: _optimal(group) for (_, stage), group in sorted(stages.items())},
    )


def traps(truth: Truth, moves: Sequence[Graded]) -> list[Trap]:
    visits = collections.Counter(move.position for move in moves if move.optimal is not None)
    wrong = _grouped([move for move in moves if move.optimal is False], lambda move: move.position)
    again = [position for position, group in wrong.items() if len(group) > 1]
    worst = sorted(again, key=lambda position: (-len(wrong[position]), visits[position]))[:_TRAPS]
    found = []
    for position, optimal in zip(worst, truth.optimal_moves(worst), strict=True):
        [(move, _)] = collections.Counter(move.move for move in wrong[position]).most_common(1)
        proof: Any = truth.proofs[position]
        count = len(wrong[position])
        found.append(Trap(proof.position, proof.value.value, count, visits[position], move, optimal))
    return found


def _optimal(moves: Sequence[Graded]) -> Rate:
    return rate_over_games([move.optimal for move in moves], [move.game for move in moves])


def _stage(truth: Truth, move: Graded) -> tuple[int, str]:
    """Return the order and name of a move's stage. A game with no stages goes by tens of plies."""
    game = truth.collection.game
    if game.stages:
        stage = game.stage(truth.collection.positions[move.position])
        return game.stages.index(stage), stage
    before = (move.ply - 1) // _PLIES_A_STAGE * _PLIES_A_STAGE
    return before, f"plies {before + 1}-{before + _PLIES_A_STAGE}"


def _grouped(moves: Sequence[Graded], key: Callable[[Graded], Any]) -> dict[Any, list[Graded]]:
    groups = collections.defaultdict(list)
    for move in moves:
        groups[key(move)].append(move)
    return groups
