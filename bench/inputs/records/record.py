"""A game as a file tells it, before any move is checked."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ...measure.last_mistake import SEATS

Outcome = Literal["first", "second", "draw"]

MOVES = "moves"
_SEAT_NAMES = [SEATS, ("player1", "player2"), ("p1", "p2"), ("firstplayer", "secondplayer")]
_COLOURS = ("black", "white")
_SCORE = re.compile(r"([0-9]+(?:[.,][0-9]+)?)\s*[-–:]\s*([0-9]+(?:[.,][0-9]+)?)")
_DRAWS = ("draw", "1/2-1/2", "½-½")


@dataclass(frozen=True)
class Record:
    source: str
    """The file and line."""
    moves: str | Sequence[str] = ()
    first: str = SEATS[0]
    second: str = SEATS[1]
    opening: str = ""
    result: Outcome | None = None
    zero_based: bool = False
    """Whether its file says that it counts numbered moves from 0."""
    fault: str = ""
    """Why it could not be read."""
    assumed: str = ""
    """What the file left open, and was taken to be so."""


def field_name(text: str) -> str:
    return re.sub(r"[\s_-]+", "", text.lower())


def player_name(text: str) -> str:
    """One spelling for names that look the same."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def from_fields(game: Game, source: str, pairs: Iterable[tuple[str, Any]]) -> Record:
    """From a table's row, a JSON object or a record's tags."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if (name := field_name(key)) == MOVES and name in fields:
            return Record(source, fault="It gives its moves twice.")
        fields[name] = value
    if isinstance(pair := fields.get("players"), list) and len(pair) == len(SEATS):
        fields = dict(zip(SEATS, pair, strict=True)) | fields
    if MOVES not in fields:
        return Record(source, fault='It has no "moves".')
    try:
        moves = move_list(moves) if isinstance(moves := fields[MOVES], list) else _text(moves, MOVES)
        seats, assumed = _seat_keys(game, list(fields))
        first, second = (
            player_name(_text(fields.get(key), key)) or seat for key, seat in zip(seats, SEATS, strict=True)
        )
        opening = _text(fields.get("opening", fields.get("fen")), "opening")
        result = _result(_text(fields.get("result"), "result"))
    except PlymarkError as error:
        return Record(source, fault=str(error))
    return Record(source, moves, first, second, opening, result, assumed=assumed)


def move_list(moves: Sequence[Any]) -> list[str]:
    if odd := [(ply, move) for ply, move in enumerate(moves, 1) if type(move) not in (str, int)]:
        raise PlymarkError(f"Move {odd[0][0]}, {quoted(str(odd[0][1]))}, is not text or a whole number.")
    return [str(move) for move in moves]


def _text(value: Any, name: str) -> str:
    if isinstance(value, list | dict):
        raise PlymarkError(f'Its "{name}" must be text, not {quoted(str(value))}.')
    return "" if value is None else str(value)


def _seat_keys(game: Game, keys: Sequence[str]) -> tuple[Sequence[str], str]:
    """The keys that name the first and the second player, and what was assumed to find them."""
    opener = game.start().player
    sides = field_name(game.sides[opener]), field_name(game.sides[1 - opener])
    for pair in (SEATS, sides, *_SEAT_NAMES):
        if all(key in keys for key in pair):
            return pair, ""
    # Chess's records begin with White and Othello's with Black: each with the side that moves first.
    if len(colours := [key for key in keys if key in _COLOURS]) == len(_COLOURS):
        return colours, (
            f"{colours[0].title()} is taken to move first, since it is named first. "
            "If it does not, rename the two First and Second."
        )
    return SEATS, ""


def _result(text: str) -> Outcome | None:
    text = text.strip().lower()
    if text in _DRAWS:
        return "draw"
    if score := _SCORE.fullmatch(text):
        return by_points(*(float(points.replace(",", ".")) for points in score.groups()))
    return SEATS[SEATS.index(text)] if text in SEATS else None


def by_points(first: float, second: float) -> Outcome:
    return "draw" if first == second else SEATS[second > first]
