"""Grade agents on a suite: their moves, their policies and values, and their games from its positions."""
