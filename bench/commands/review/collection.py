"""The games to review, checked, over one list of their distinct positions."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ....engine.errors import PlymarkError
from ....engine.feedback import progress
from ....engine.game import Game
from ....engine.notation import split_line
from ....engine.position import Position
from ...inputs.records.files import read_records
from ...inputs.records.record import Outcome, Record, by_points
from ...inputs.records.replay import last_column, replayed
from ...inputs.records.seats import seated, with_first_colour
from ...measure.matches.folder import read_match
from ...storage.manifest import MATCH
from .results import Skipped

MAX_GAMES = 200_000
MAX_MOVES = 5_000_000
_FAULTS_SHOWN = 5
_FORMS = (
    "Plymark reads a game a line, a table or JSON with a column or key named moves, PGN, SGF, GGF and "
    "Kaggle episodes."
)
_MATCH_ENDINGS = {
    "cut_off": "the limit on plies",
    "illegal": "forfeit for an illegal move",
    "timeout": "time forfeit",
    "crash": "forfeit for a crash",
}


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
    """The result by the rules, or None if the record stops before the end."""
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
        """Return a digest of everything that the results depend on."""
        told = [
            (*each.players, each.record.opening, each.record.moves, each.record.result) for each in self.games
        ]
        return hashlib.sha256(ascii(told).encode()).hexdigest()[:16]

    def _played(self, record: Record) -> Played:
        game, start = self.game, self.game.start()
        steps = (end := replayed(game, record)).steps()
        opening, record = steps[0].position, with_first_colour(game, record, steps)
        seats = [int(step.player != start.player) for step in steps]
        outcome = end.outcome()
        if len(steps) == 1 and record.result is None and not (record.colours and record.colours.winner):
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


def collect(game: Game, paths: Sequence[Path], first: str | None = None) -> Collection:
    """Read and check the games of some files. A bad game is skipped; a file with no good one is an error."""
    collection, room, moves = Collection(game), MAX_GAMES, 0
    files = []
    for path in paths:
        files.append(list(itertools.islice(_records(game, path), room + 1)))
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
            games = collection.games[good:]
            by_seat = seated(game, path, [(each.record, each.ending) for each in games], first)
            collection.games[good:] = [
                replace(each, record=record) for each, record in zip(games, by_seat, strict=True)
            ]
    return collection


def _records(game: Game, path: Path) -> Iterator[Record]:
    """Yield the games of a user's file, or of a match's folder."""
    table = MATCH.tables[0]
    if not path.is_dir() and not (path.name == table and path.with_name(MATCH.manifest).is_file()):
        yield from read_records(path, game)
        return
    folder = path if path.is_dir() else path.parent
    match, rows = read_match(folder)
    # A user's own solver adds to the title.
    if match.title.partition(" (")[0] != game.title.partition(" (")[0]:
        raise PlymarkError(f"The match in {folder} is one of {match.game}, not of {game.name}.")
    if match.exact:
        raise PlymarkError(f"The match in {folder} is exact, so it played no games to review.")
    # Rows are numbered as in a spreadsheet, where the header is row 1.
    for number, row in enumerate(rows, 2):
        source, ending = f"{folder / table}, row {number}", _MATCH_ENDINGS.get(row.ending, "")
        yield Record(source, split_line(row.moves), row.first, row.second, row.opening, row.result, ending)


def _check_file(game: Game, path: Path, good: Sequence[Played], bad: Sequence[Skipped]) -> None:
    # In a file that counts from 0, the games with no 0 would be legal, with every move one column off.
    if (
        (last := last_column(game))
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
