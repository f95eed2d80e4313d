"""The study: every agent's move in every position of a suite, graded."""
