"""Naive answers for any small game, over whole positions with their clocks."""

NAMES = {1: "win", 0: "draw", -1: "loss"}


def reachable(start):
    found = {start: None}
    waiting = [start]
    while waiting:
        position = waiting.pop()
        found[position] = [position.play(move) for move in position.moves()]
        for child in found[position]:
            if child not in found:
                found[child] = None
                waiting.append(child)
    return found


def solve(start):
    """Each position's (value, plies), by settling in round n all that ends in n plies."""
    children = reachable(start)
    known = {position: (position.outcome(), 0) for position in children if position.outcome()}
    for plies in range(1, len(children)):
        settled = {}
        for position, after in children.items():
            if position in known or not after:
                continue
            values = [
                known[child][0] * (1 if child.player == position.player else -1) if child in known else 0
                for child in after
            ]
            if max(values):
                settled[position] = (max(values), plies)
        if not settled:
            break
        known |= settled
    return {p: (NAMES[known[p][0]], known[p][1]) if p in known else ("draw", None) for p in children}


def best_moves(position, depth):
    """The moves that minimax to exactly `depth` plies scores best."""
    scores = {move: _move_score(position, move, depth, 1) for move in position.moves()}
    return {move for move, score in scores.items() if score == max(scores.values())}


def _move_score(position, move, depth, ply):
    child = position.play(move)
    if child.outcome() is not None:
        tier, value = child.outcome(), -child.outcome() * ply
    elif ply == depth:
        tier, value = 0, child.evaluate() if hasattr(child, "evaluate") else 0
    else:
        tier, value = max(_move_score(child, reply, depth, ply + 1) for reply in child.moves())
    return (tier, value) if child.player == position.player else (-tier, -value)
