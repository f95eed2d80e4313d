"""The one definition of a blunder: a missed win in one, or else an avoidable loss within two plies."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..engine.position import Position, node_runner

_IN_NODE = Path(__file__).with_name("tactics.cjs")
_WIN_PLIES = 1
_LOSS_PLIES = 2


def wins_at_once(position: Position, move: str) -> bool:
    return _wins_by_force(position.player, position.play(move), _WIN_PLIES - 1)


def loses_at_once(position: Position, move: str) -> bool:
    """Return whether the move loses at once, or by force on the next ply, as a missed block does."""
    return _wins_by_force(1 - position.player, position.play(move), _LOSS_PLIES - 1)


def _wins_by_force(player: int, position: Position, plies: int) -> bool:
    if (outcome := position.outcome()) is not None or not plies:
        return outcome == (1 if position.player == player else -1)
    wins = (_wins_by_force(player, position.play(move), plies - 1) for move in position.moves())
    return any(wins) if position.player == player else all(wins)


def sound_moves(position: Position) -> list[str]:
    """Return the moves that are no blunder: wins in one, or else those not losing at once, or else all."""
    return list(each_sound_move(position, iter))


def each_sound_move(position: Position, order: Callable[[Sequence[str]], Iterable[str]]) -> Iterator[str]:
    """Yield the moves that are no blunder in the caller's order, looking for losses only when needed."""
    legal = position.moves()
    if in_node := node_runner(position):
        wins, losses = (list(itertools.compress(legal, each)) for each in in_node(_IN_NODE, math.inf))
        loses = losses.__contains__
    else:
        wins = [move for move in legal if wins_at_once(position, move)]
        loses = functools.partial(loses_at_once, position)
    sound = (move for move in order(wins or legal) if wins or not loses(move))
    first = next(sound, None)
    yield from order(legal) if first is None else itertools.chain([first], sound)


def merit(result: Any, plies: Any) -> Any:
    """Rate a move, or an array of moves, by its forced result and distance. The best rated are sound."""
    return 1 * ((result > 0) & (plies <= _WIN_PLIES)) - ((result < 0) & (plies <= _LOSS_PLIES))
