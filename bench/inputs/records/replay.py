"""Plays a record's text by the rules, to get its moves and the positions that they pass through."""

import ast
import contextlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.notation import play_line, read_line, split_line
from ....engine.position import Position
from ..tables import from_cell
from .pgn import bare_moves
from .record import Record, move_list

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
        """Return every step from the opening to this one."""
        steps: list[Trail] = [self]
        while steps[-1].before:
            steps.append(steps[-1].before)
        return steps[::-1]

    def __str__(self) -> str:
        return str(self.position)


def replayed(game: Game, record: Record) -> Trail:
    """Play a record's moves, and return where they end. The error names the first move that is illegal."""
    if record.fault:
        raise PlymarkError(record.fault)
    moves = _counted_from_one(game, record) if record.zero_based else record.moves
    start = Trail(game.start_clock(game.parse(record.opening)) if record.opening.strip() else game.start())
    if isinstance(moves, str):
        try:
            return _read(game, start, moves)
        except PlymarkError:
            # Tidy only after a failure: a user's moves may hold quotes, brackets or full stops.
            if (tidied := _tidied(game, moves)) == moves:
                raise
            moves = tidied
    return _read(game, start, moves) if isinstance(moves, str) else cast(Trail, play_line(start, moves))


def last_column(game: Game) -> int | None:
    """Return N if the first moves are the numbers 1 to N, which other programs may count from 0."""
    moves = set(game.start().moves())
    return len(moves) if moves == {str(number + 1) for number in range(len(moves))} else None


def _counted_from_one(game: Game, record: Record) -> list[str]:
    if (last := last_column(game)) is None:
        raise PlymarkError(f"Its file counts from 0, and the moves of {game.title} are not numbers from 1.")
    if record.opening.strip():
        raise PlymarkError("In a file that counts from 0, write the opening as the game's first moves.")
    moves = record.moves
    if isinstance(moves, str):
        word = r"[^\s,\[\]\"'+#]+"
        text = bare_moves(re.split(r"\s#", moves)[0].replace(";", " "))
        moves = re.findall(f"[0-9]|{word}" if last < 10 else word, text)
    if str(last) in moves:
        raise PlymarkError(f"Move {moves.index(str(last)) + 1} is {last}, and its file counts from 0.")
    return [str(int(move) + 1) if re.fullmatch("[0-9]{1,9}", move) else move for move in moves]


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
    """Return whether `spelt` is `text` in other letters. A board may print as unrelated moves."""
    typed, ours = (re.findall(r"\w", each.lower()) for each in (text, spelt))
    pairs = set(zip(typed, ours, strict=False))
    return typed != ours and len(typed) == len(ours) and len(pairs) == len(set(typed)) == len(set(ours))


def _run_together(trail: Trail, text: str) -> Trail:
    """Play moves that have no spaces between them, such as `f5d6c3`."""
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


def _tidied(game: Game, text: str) -> str | list[str]:
    text = from_cell(re.split(r"\s#", text)[0].strip().rstrip(",;\t"))
    if re.fullmatch(r"[0-9]+\.\S+", text):
        return text  # What a spreadsheet made of a run of digits has no move number.
    if re.fullmatch(r"\[.*\]", text):
        # A list, as pandas writes one into a cell.
        with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            listed: Any = ast.literal_eval(text)
            return move_list(listed)
    # A semicolon opens a comment only among tags.
    words = [word.rstrip("+#") for word in bare_moves(text.strip('"').replace(";", " ")).split()]
    if words[:1] == ["1"] and not any(move.isdigit() for move in game.start().moves()):
        words = list(itertools.filterfalse(str.isdigit, words))  # PGN lets a move number go without its dot.
    return " ".join(words)
