"""A counting game, and a version of it for each fault. Most lie past where the brief checks go."""

import itertools
from dataclasses import dataclass, field, replace

FAR = 701
"""A total that takes 234 moves to reach."""
calls = itertools.count()


@dataclass(frozen=True)
class Count:
    total: int = 0
    player: int = 0

    def moves(self):
        return ["1", "2", "3"] if self.total < 720 else []

    def play(self, move):
        return replace(self, total=self.total + int(move), player=1 - self.player)

    def outcome(self):
        return None if self.total < 720 else -1

    def __str__(self):
        return f"{self.total} {self.player}"


class Raises(Count):
    def play(self, move):
        return super().play(move) if self.total + int(move) != FAR else 1 / 0


class Stuck(Count):
    def moves(self):
        return [] if self.total == FAR else super().moves()


class Undead(Count):
    def outcome(self):
        return 1 if self.total == FAR else super().outcome()


class Twice(Count):
    def moves(self):
        return ["1", "1"] if self.total == FAR else super().moves()


class NotANumber(Count):
    def evaluate(self):
        return float("nan") if self.total == FAR else 0.5


class Mutates(Count):
    def play(self, move):
        child = super().play(move)
        if self.total == FAR:
            object.__setattr__(self, "total", FAR + 1)
        return child


class PrintsAlike(Count):
    def __str__(self):
        return "the same" if self.total == FAR else super().__str__()


class Unsteady(Count):
    def play(self, move):
        return super().play(str(1 + next(calls) % 3))


class FromASet(Count):
    def moves(self):
        return list({f"{take:0{width}}" for take in super().moves() for width in (1, 2, 3, 4)})


@dataclass(frozen=True)
class Forgetful(Count):
    """Equality leaves out the last move, on which the next turn depends."""

    last: str = field(default="", compare=False)

    def play(self, move):
        child = replace(super().play(move), last=move)
        return replace(child, player=self.player) if self.last == move == "3" else child


@dataclass(frozen=True)
class HashesMore(Count):
    last: str = field(default="", compare=False, hash=True)

    def play(self, move):
        return replace(super().play(move), last=move)


@dataclass(frozen=True)
class Unhashable(Count):
    history: list = field(default_factory=list)


class Misparses(Count):
    @classmethod
    def parse(cls, text):
        return cls(int(text.split()[0]))


@dataclass(frozen=True)
class Capped(Count):
    plies_left: int = 9

    def key(self):
        return self.total, self.player

    def moves(self):
        return super().moves() if self.outcome() is None else []

    def play(self, move):
        child = super().play(move)
        return replace(child, total=child.total % 8, plies_left=self.plies_left - 1)

    def outcome(self):
        return -1 if self.total == 7 else None if self.plies_left else 0


class CapBeatsWin(Capped):
    def outcome(self):
        return super().outcome() if self.plies_left else 0


class CapOnPoints(Capped):
    def outcome(self):
        return super().outcome() if self.plies_left else -1


class ClockResets(Capped):
    def play(self, move):
        return replace(super().play(move), plies_left=9) if move == "3" else super().play(move)


@dataclass(frozen=True)
class LongerCap(Capped):
    plies_left: int = 10


class ExtraTurn(Count):
    def play(self, move):
        child = super().play(move)
        return replace(child, player=self.player) if child.total == 10 else child


class FewerMoves(Count):
    def moves(self):
        return ["1", "2"] if self.total == 10 else super().moves()


class Misere(Count):
    def outcome(self):
        return super().outcome() and 1


class Reversed(Count):
    """The same game: moves in another order, and the turn stays with the winner."""

    def moves(self):
        return super().moves()[::-1]

    def play(self, move):
        child = super().play(move)
        return child if child.moves() else replace(child, player=self.player)

    def outcome(self):
        return super().outcome() and 1
