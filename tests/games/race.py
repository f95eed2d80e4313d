"""Each move scores its own number, less a toll that depends on all the moves so far."""

from typing import NamedTuple

PLIES = 12


class Race(NamedTuple):
    lead: int = 0
    line: str = ""

    @property
    def ply(self):
        return len(self.line)

    @property
    def player(self):
        return self.ply % 2

    def moves(self):
        return list("0123") if self.ply < PLIES else []

    def play(self, move):
        return Race(-self.lead - int(move) + int(self.line + move) % 7 % 3, self.line + move)

    def outcome(self):
        return None if self.ply < PLIES else (self.lead > 0) - (self.lead < 0)

    def evaluate(self):
        return self.lead

    def __str__(self):
        return f"{self.lead}/{self.line}"

    @classmethod
    def parse(cls, text):
        lead, line = text.split("/")
        return cls(int(lead), line)


def greedy(position, rng, lazy_plies=0, depth=1):
    """It plays its first move for `lazy_plies`, and then at random the more often the greater its `depth`."""
    moves = position.moves()
    if position.ply < lazy_plies or rng.random() > 0.8 / depth:
        return moves[0] if position.ply < lazy_plies else rng.choice(moves)
    return min(moves, key=lambda move: position.play(move).lead)
