"""Lambdas and closures are bots too, with any number of workers.

python examples/bots/from_python.py
"""

from plymark.bench import run


def prefers(favourite):
    def choose(position, rng):
        moves = position.moves()
        return favourite if favourite in moves else moves[rng.integers(len(moves))]

    return choose


bots = {"first": lambda position: position.moves()[0], "middle": prefers("d2")}
print(run("shift-three", bots, positions=100, jobs=2).summary[["optimal", "failures"]])
