"""Small games with the features that users' games have."""

import random
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Maze:
    """A seeded tangle of rooms, with cycles, extra turns, draws, float evaluations and awkward move names."""

    room: int = 0
    player: int = 0

    def _dice(self):
        return random.Random(self.room)

    def _doors(self):
        dice = self._dice()
        return {name: dice.randrange(60) for name in ["a, b", "a", 'say "b"', "b"][: dice.randint(2, 4)]}

    def moves(self):
        return [] if self.outcome() is not None else list(self._doors())

    def play(self, move):
        room = self._doors()[move]
        return replace(self, room=room, player=self.player if room % 5 == 0 else 1 - self.player)

    def outcome(self):
        return self.room % 3 - 1 if self.room >= 50 else None

    def evaluate(self):
        return [0, 1e-12, -1e-12, 0.1 + 0.2, -0.3, 0.3, 1e18, -(10**18) - 1, float("inf")][self.room % 9]

    def __str__(self):
        return f"room {self.room}, player {self.player}"


@dataclass(frozen=True)
class CappedMaze(Maze):
    """No `parse`, and a text that hides the clock."""

    plies_left: int = 7

    def key(self):
        return self.room, self.player

    def play(self, move):
        return replace(super().play(move), plies_left=self.plies_left - 1)

    def outcome(self):
        outcome = super().outcome()
        return 0 if outcome is None and self.plies_left == 0 else outcome


@dataclass(frozen=True)
class ParsedMaze(CappedMaze):
    plies_left: int = 3

    def __str__(self):
        return f"{self.room} {self.player} {self.plies_left}"

    @classmethod
    def parse(cls, text):
        return cls(*map(int, text.split(" ", 2)))


@dataclass(frozen=True)
class ChattyMaze(Maze):
    """Equal positions print differently."""

    last: str = field(default="", compare=False)

    def play(self, move):
        return replace(super().play(move), last=move)

    def __str__(self):
        return f"{super().__str__()} after {self.last}"


@dataclass(frozen=True)
class Wide:
    """Up to 300 moves a position, and no `evaluate`."""

    stones: int = 302
    player: int = 0

    def moves(self):
        return [str(take) for take in range(1, min(self.stones, 300) + 1)]

    def play(self, move):
        return Wide(self.stones - int(move), 1 - self.player)

    def outcome(self):
        return None if self.stones else -1


@dataclass(frozen=True)
class Endless:
    """No end of positions, and no `parse`. Whoever makes the total a multiple of 7 wins."""

    total: int = 1
    player: int = 0

    def moves(self):
        return [] if self.outcome() else ["add 1", "add 2"]

    def play(self, move):
        return Endless(self.total + int(move[-1]), 1 - self.player)

    def outcome(self):
        return None if self.total % 7 else -1
