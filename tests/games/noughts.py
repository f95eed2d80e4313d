"""Tic-tac-toe, and bots for it with each kind of randomness and flaw."""

import functools
import os
from dataclasses import dataclass, field

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@dataclass(frozen=True)
class Noughts:
    """It prints as its moves, so equal positions print differently."""

    board: str = "." * 9
    played: str = field(default="", compare=False)

    @property
    def player(self):
        return len(self.played) % 2

    def moves(self):
        return [] if self.outcome() is not None else [str(at) for at in range(9) if self.board[at] == "."]

    def play(self, move):
        at = int(move)
        return Noughts(self.board[:at] + "xo"[self.player] + self.board[at + 1 :], self.played + move)

    def outcome(self):
        return _outcome(self.board)

    def __str__(self):
        return self.played or "start"

    @classmethod
    def parse(cls, text):
        return functools.reduce(cls.play, text.removeprefix("start"), cls())


@dataclass(frozen=True)
class Passing(Noughts):
    """Whoever takes the centre makes the other side pass."""

    must_pass: bool = False

    def moves(self):
        return ["pass"] if self.must_pass and self.outcome() is None else super().moves()

    def play(self, move):
        if move == "pass":
            return Passing(self.board, self.played + "p")
        after = super().play(move)
        return Passing(after.board, after.played, move == "4")

    @classmethod
    def parse(cls, text):
        moves = ["pass" if letter == "p" else letter for letter in text.removeprefix("start")]
        return functools.reduce(cls.play, moves, cls())


@dataclass(frozen=True)
class Board:
    """The same game with no history, so a bot cannot tell one order of moves from another."""

    board: str = "." * 9
    moves, outcome = Noughts.moves, Noughts.outcome

    @property
    def player(self):
        return 1 - self.board.count(".") % 2

    def play(self, move):
        at = int(move)
        return Board(self.board[:at] + "xo"[self.player] + self.board[at + 1 :])

    def __str__(self):
        return self.board

    @classmethod
    def parse(cls, text):
        return cls(text)


@functools.cache
def _outcome(board):
    if any(board[a] == board[b] == board[c] != "." for a, b, c in LINES):
        return -1
    return None if "." in board else 0


@functools.cache
def _value(position, depth):
    if position.outcome() is not None or depth == 0:
        return position.outcome() or 0
    return max(scores(position, depth).values())


def scores(position, depth=9):
    return {move: -_value(position.play(move), depth - 1) for move in position.moves()}


def best(position, depth=9):
    found = scores(position, depth)
    return [move for move in found if found[move] == max(found.values())]


def steady(position, depth=9, log=""):
    if log:
        with open(log, "a") as file:  # noqa: PTH123
            file.write(position.board + "\n")
    return best(position, depth)[0]


def scored(position, depth=9):
    return {"move": steady(position, depth), "scores": scores(position, depth)}


def untold_ties(position, rng, depth=9):
    return str(rng.choice(best(position, depth)))


def told_ties(position, rng, depth=9):
    return {"move": untold_ties(position, rng, depth), "scores": scores(position, depth)}


def with_policy(position, rng):
    moves = best(position)
    return {"move": untold_ties(position, rng), "policy": dict.fromkeys(moves, 1 / len(moves))}


def slips(position, rng):
    """Its scores hide that it sometimes plays anything."""
    move = str(rng.choice(position.moves())) if rng.random() < 0.05 else steady(position)
    return {"move": move, "scores": scores(position)}


def one_tie(position, rng):
    """Its scores tie in one position alone, where one of the two moves loses."""
    moves = ["1", "2"] if position.board == "x...o...x" else [steady(position)]
    return {"move": str(rng.choice(moves)), "scores": {move: move in moves for move in position.moves()}}


def two_openings(position, rng):
    """Shallow, random in its first move alone, and no scores."""
    return str(rng.choice(["0", "4"])) if not position.played else steady(position, 1)


def by_order(position):
    """Never a mistake, but which good move depends on how the position came about."""
    moves = best(position)
    return moves[int(position.played[:2] or 0) % len(moves)]


def unseeded(position):
    return position.moves()[os.urandom(1)[0] % len(position.moves())]


class Tires:
    """Sound after a reset, and careless from its third move of a game."""

    def reset(self):
        self.moves = 0

    def choose(self, position):
        self.moves += 1
        return steady(position) if self.moves < 3 else position.moves()[-1]


class Frail(Tires):
    """It fails in every game, and before that it minds what it has played."""

    def choose(self, position):
        self.moves += 1
        if len(position.played) >= 4:
            return None
        return position.moves()[-(self.moves == 2 and position.played[0] in "45")]


def crashes_late(position):
    if position.board.count(".") <= 2:
        raise IndexError("too few cells")
    return steady(position)
