"""From a record's text to its moves as the rules spell them, and the positions that they pass through."""

import ast
import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.notation import play_line, read_line, split_line
from ....engine.position import Position
from ...storage.text_files import from_cell
from .pgn import bare_moves
from .record import move_list

_LONGEST_FORCED_RUN = 20


@dataclass(frozen=True, slots=True, eq=False)
class Trail:
    """A position that remembers the way to it. Where its one move is forced, that move may be left out."""

    position: Position
    move: str = ""
    before: "Trail | None" = None
    filled: int = 0
    """How many moves so far were left out."""

    @property
    def player(self) -> int:
        return self.position.player

    def outcome(self) -> int | None:
        return self.position.outcome()

    def moves(self) -> Sequence[str]:
        position = self.position
        offered = moves = position.moves()
        for _ in range(_LONGEST_FORCED_RUN):
            if len(moves) != 1:
                break
            moves = (position := position.play(moves[0])).moves()
            offered = list(dict.fromkeys([*offered, *moves]))
        return offered

    def play(self, move: str) -> "Trail":
        trail = self
        while move not in (legal := trail.position.moves()):
            trail = Trail(trail.position.play(legal[0]), legal[0], trail, trail.filled + 1)
        return Trail(trail.position.play(move), move, trail, trail.filled)

    def steps(self) -> list["Trail"]:
        """From the opening to here."""
        steps: list[Trail] = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        return steps[::-1]

    def __str__(self) -> str:
        return str(self.position)


def replayed(game: Game, opening: Position, moves: str | Sequence[str]) -> Trail:
    """PlymarkError names the first move that cannot be played."""
    start = Trail(opening)
    if not isinstance(moves, str):
        return cast(Trail, play_line(start, moves))
    try:
        return _read(game, start, moves)
    except PlymarkError:
        # Tidied only on failure: a user's moves may hold quotes, brackets or full stops.
        if (tidied := _tidied(moves)) == moves:
            raise
    return _read(game, start, tidied) if isinstance(tidied, str) else replayed(game, opening, tidied)


def _read(game: Game, start: Trail, text: str) -> Trail:
    if not (text := text.strip()):
        return start
    try:
        if end := read_line(start, text):
            return cast(Trail, end)
        if re.search(r'[\s,"]', text):
            return cast(Trail, play_line(start, split_line(text.replace(",", " "))))
        return _run_together(start, text)
    except PlymarkError:
        # The game may read other notations, and print a position as the moves that led to it.
        with contextlib.suppress(PlymarkError):
            if start.position == game.start() and _respells(text, spelt := str(game.read(text))):
                return _read(game, start, spelt)
        raise


def _respells(text: str, spelt: str) -> bool:
    """Letter for letter. A board may print as moves too, but they are not those that were played."""
    typed, ours = (re.findall(r"\w", each.lower()) for each in (text, spelt))
    pairs = set(zip(typed, ours, strict=False))
    return typed != ours and len(typed) == len(ours) and len(pairs) == len(set(typed)) == len(set(ours))


def _run_together(trail: Trail, text: str) -> Trail:
    """Such as `f5d6c3`."""
    at = number = 0
    while at < len(text):
        number += 1
        legal = trail.moves()
        fitting = [move for move in legal if move and text[at : at + len(move)].lower() == move.lower()]
        if len({len(move) for move in fitting}) > 1:
            raise PlymarkError(f"Move {number} may be {' or '.join(fitting)}. Put spaces between the moves.")
        width = len(fitting[0]) if fitting else min(map(len, legal), default=len(text))
        trail = cast(Trail, play_line(trail, [text[at : at + width]], number))
        at += width
    return trail


def _tidied(text: str) -> str | list[str]:
    text = from_cell(re.split(r"\s#", text)[0].strip().rstrip(",;\t"))
    if re.fullmatch(r"[0-9]+\.\S+", text):
        return text  # What a spreadsheet made of a run of digits has no move number.
    if re.fullmatch(r"\[.*\]", text):
        # A list, as pandas writes one into a cell.
        with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            listed: Any = ast.literal_eval(text)
            return move_list(listed)
    # A semicolon opens a comment only among tags.
    return bare_moves(text.strip('"').replace(";", " "))[0]
