"""A Kaggle ConnectX agent: it wins if it can, blocks if it must, and else plays at random.

plymark run connect-four -a kaggle:examples/bots/submission.py
"""

import random


def wins(board, column, mark, config):
    row = max(r for r in range(config.rows) if board[r * config.columns + column] == 0)

    def run(down, right):
        r, c, length = row + down, column + right, 0
        while 0 <= r < config.rows and 0 <= c < config.columns and board[r * config.columns + c] == mark:
            r, c, length = r + down, c + right, length + 1
        return length

    return any(run(d, r) + run(-d, -r) + 1 >= config.inarow for d, r in [(0, 1), (1, 0), (1, 1), (1, -1)])


def agent(observation, configuration):
    free = [column for column in range(configuration.columns) if observation.board[column] == 0]
    for mark in (observation.mark, 3 - observation.mark):
        for column in free:
            if wins(observation.board, column, mark, configuration):
                return column
    return random.choice(free)
