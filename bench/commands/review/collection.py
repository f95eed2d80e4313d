"""The games to review, checked, over one list of their distinct positions."""

import hashlib
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....engine.errors import PlymarkError
from ....engine.feedback import progress
from ....engine.game import Game
from ....engine.position import Position
from ...inputs.records.files import read_records
from ...inputs.records.pgn import bare_moves
from ...inputs.records.record import Outcome, Record, by_points
from ...inputs.records.replay import replayed
from .results import Skipped

MAX_GAMES, MAX_MOVES = 200_000, 5_000_000
_FAULTS_SHOWN = 5
_FORMS = "A file has a game a line, a column or key named moves, tags as in PGN, or a Kaggle episode."


@dataclass(frozen=True)
class Played:
    record: Record
    """Its `moves` are a list, as the rules spell them; its `opening` is empty for the start."""
    opening: Position
    line: Sequence[int]
    """Its positions, one more than its moves, by their numbers in the collection."""
    seats: Sequence[int]
    """Who is to move in each: 0 for the side that moves at the game's start."""
    ending: Outcome | None
    """By the rules; None where the record stops short."""
    filled: int

    @property
    def players(self) -> tuple[str, str]:
        return self.record.first, self.record.second


@dataclass
class Collection:
    game: Game
    games: list[Played] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    positions: list[Position] = field(default_factory=list)
    _numbers: dict[Position, int] = field(default_factory=dict)

    def number(self, position: Position) -> int:
        number = self._numbers.setdefault(position, len(self.positions))
        if number == len(self.positions):
            self.positions.append(position)
        return number

    def texts(self, numbers: Iterable[int]) -> list[str]:
        return [str(self.positions[number]) for number in numbers]

    def add(self, record: Record) -> None:
        try:
            self.games.append(self._played(record))
        except PlymarkError as error:
            self.skipped.append(Skipped(record.source, str(error)))

    def digest(self) -> str:
        """Of all that the results depend on."""
        told = [
            (*each.players, each.record.opening, each.record.moves, each.record.result) for each in self.games
        ]
        return hashlib.sha256(ascii(told).encode()).hexdigest()[:16]

    def _played(self, record: Record) -> Played:
        if record.fault:
            raise PlymarkError(record.fault)
        game, start = self.game, self.game.start()
        told = _from_one(game, record) if record.zero_based else record.moves
        opening = game.start_clock(game.parse(record.opening)) if record.opening.strip() else start
        steps = (end := replayed(game, opening, told)).steps()
        seats = [int(step.player != start.player) for step in steps]
        outcome = end.outcome()
        if len(steps) == 1 and record.result is None:
            raise PlymarkError("It has no moves.")
        moves = [step.move for step in steps[1:]]
        return Played(
            replace(record, moves=moves, opening="" if opening == start else str(opening)),
            opening,
            [self.number(step.position) for step in steps],
            seats,
            None if outcome is None else by_points(*((0, outcome) if seats[-1] else (outcome, 0))),
            end.filled,
        )


def collect(game: Game, paths: Sequence[Path]) -> Collection:
    """A bad game is set aside. A file with no good one is an error."""
    collection, room, moves = Collection(game), MAX_GAMES, 0
    files = []
    for path in paths:
        files.append(list(itertools.islice(read_records(path, game), room + 1)))
        if (room := room - len(files[-1])) < 0:
            raise PlymarkError(f"With {path} there are more than the limit of {MAX_GAMES:,} games.")
    with progress("Reading games", MAX_GAMES - room) as advance:
        for path, records in zip(paths, files, strict=True):
            good, bad = len(collection.games), len(collection.skipped)
            for record in records:
                before = len(collection.games)
                collection.add(record)
                if (moves := moves + sum(len(each.line) for each in collection.games[before:])) > MAX_MOVES:
                    raise PlymarkError(f"With {path} there are more than the limit of {MAX_MOVES:,} moves.")
                advance(1)
            _check_file(game, path, collection.games[good:], collection.skipped[bad:])
    return collection


def _last_number(game: Game) -> int | None:
    """Where the first moves are the numbers from 1, which other programs may count from 0."""
    moves = set(game.start().moves())
    return len(moves) if moves == {str(number + 1) for number in range(len(moves))} else None


def _from_one(game: Game, record: Record) -> list[str]:
    if (last := _last_number(game)) is None:
        raise PlymarkError(f"Its file counts from 0, and the moves of {game.title} are not numbers from 1.")
    if record.opening.strip().lower() not in ("", "start"):
        raise PlymarkError("In a file that counts from 0, write the opening as the game's first moves.")
    moves = record.moves
    if isinstance(moves, str):
        word = r"[0-9]|" * (last < 10) + r"[^\s,\[\]\"']+"
        moves = re.findall(word, bare_moves(moves.partition("#")[0].replace(";", " "))[0])
    if str(last) in moves:
        raise PlymarkError(f"Move {moves.index(str(last)) + 1} is {last}, and its file counts from 0.")
    return [str(int(move) + 1) if re.fullmatch("[0-9]{1,9}", move) else move for move in moves]


def _check_file(game: Game, path: Path, good: Sequence[Played], bad: Sequence[Skipped]) -> None:
    # Its games with no 0 would be legal, and each of their moves one place out.
    if (
        (last := _last_number(game))
        and (zero := next((each for each in bad if ", '0', cannot" in each.cause), None))
        and not any(str(last) in each.record.moves for each in good)
    ):
        raise PlymarkError(
            f"{zero.source}: {zero.cause} The whole file seems to count from 0. If it does, add the line "
            "`# columns count from 0` at its top."
        )
    if not good:
        faults = [f"{each.source}: {each.cause}" for each in bad[:_FAULTS_SHOWN]]
        raise PlymarkError("\n".join([*faults, f"{path} holds no game of {game.title}. {_FORMS}"]))
