"""The search behind lookahead.py: a bot may import the files beside it."""


def score_moves(position, depth):
    """Each move's score for the mover, and the number of positions visited."""
    scores, nodes = {}, 0
    for move in position.moves():
        after = position.play(move)
        nodes += 1
        if after.outcome() is not None:
            score = after.outcome() * depth  # Sooner is worth more.
        elif depth > 1:
            replies, visited = score_moves(after, depth - 1)
            score = max(replies.values())
            nodes += visited
        else:
            score = 0
        scores[move] = score if after.player == position.player else -score
    return scores, nodes
