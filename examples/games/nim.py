"""Nim: take any number of stones from one pile. Whoever takes the last stone wins.

plymark solve examples/games/nim.py:Nim
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Nim:
    piles: tuple[int, ...] = (3, 5, 7, 9)
    player: int = 0

    def moves(self):
        """`b3` takes three stones from the second pile."""
        return [
            f"{name}{take + 1}" for name, size in zip("abcd", self.piles, strict=True) for take in range(size)
        ]

    def play(self, move):
        piles = list(self.piles)
        piles["abcd".index(move[0])] -= int(move[1:])
        return Nim(tuple(piles), 1 - self.player)

    def outcome(self):
        return None if any(self.piles) else -1

    def __str__(self):
        return f"{'-'.join(map(str, self.piles))}/{self.player}"
