"""Plain minimax over the Position protocol: no pruning, no ordering, no tables but a memo."""

WIN = 10**9


def move_scores(position, depth, memo):
    """Each move's score with `depth` plies to go. A win in n plies scores WIN - n."""
    scores = {}
    for move in position.moves():
        after = position.play(move)
        score = value(after, depth - 1, memo)
        score = score if after.player == position.player else -score
        scores[move] = score - 1 if score > WIN / 2 else score + 1 if score < -WIN / 2 else score
    return scores


def value(position, depth, memo):
    if position.outcome() is not None:
        return position.outcome() * WIN
    if depth == 0:
        return position.evaluate() if hasattr(position, "evaluate") else 0
    if (position, depth) not in memo:
        memo[position, depth] = max(move_scores(position, depth, memo).values())
    return memo[position, depth]


def best_moves(position, depth, memo):
    scores = move_scores(position, depth, memo)
    return {move for move, score in scores.items() if score == max(scores.values())}
