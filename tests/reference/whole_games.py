"""Naive chances of moves and of results, over whole positions. Nothing here is shared with Plymark."""

import collections
import functools


def sound_moves(position):
    """The wins in one; else the moves that do not lose within two plies; else all."""

    def end(position, mover, plies):
        if position.outcome() is not None:
            return position.outcome() if position.player == mover else -position.outcome()
        if plies == 0:
            return 0
        later = [end(position.play(move), mover, plies - 1) for move in position.moves()]
        return max(later) if position.player == mover else min(later)

    moves, mover = list(position.moves()), position.player
    wins = [move for move in moves if end(position.play(move), mover, 0) == 1]
    return wins or [move for move in moves if end(position.play(move), mover, 1) >= 0] or moves


def player(best_moves, noise=0.0):
    """Gives the chance of each move, for one who picks evenly among `best_moves(position)`."""

    @functools.cache
    def chances(position):
        best, legal = best_moves(position), position.moves()
        return {move: noise / len(legal) + (1 - noise) * (move in best) / len(best) for move in legal}

    return chances


def odds(start, opener, first, second, max_plies):
    """The chances that the side `opener` wins, draws and loses. `first` plays that side."""
    results, going = collections.Counter(), {start: 1.0}
    for _ in range(max_plies):
        after = collections.Counter()
        for position, chance in going.items():
            for move, share in (first if position.player == opener else second)(position).items():
                child = position.play(move)
                if child.outcome() is None:
                    after[child] += chance * share
                else:
                    results[child.outcome() * (1 if child.player == opener else -1)] += chance * share
        going = after
    return results[1], results[0] + sum(going.values()), results[-1]
