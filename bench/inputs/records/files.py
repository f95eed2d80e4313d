"""Users' files of games: tells the form from the text, and reads the plain ones."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....engine.errors import PlymarkError, quoted
from ....engine.game import Game
from ....engine.notation import COUNTS_FROM_ZERO
from ..tables import Table, content_lines, first_lines, from_cell, possible_tables
from ..text import check_line_lengths, read_lines
from . import sgf
from .episodes import episode_record
from .pgn import is_pgn, pgn_records
from .record import MOVES, Record, field_name, from_fields, move_list
from .replay import replayed

MAX_MEGABYTES = 200
MAX_LINES = 20_000_000

_JSON_START = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"|\s*+\[\s*+\[')
_SAMPLE_ROWS = 20


def read_records(path: Path, game: Game) -> Iterator[Record]:
    """Yield each game in a file. The form is told from the text, never from the file's name."""
    lines = read_lines(path, MAX_MEGABYTES, MAX_LINES)
    zero_based = any(map(COUNTS_FROM_ZERO.match, lines))
    records = _records(game, path, lines, zero_based)
    return (replace(record, zero_based=True) for record in records) if zero_based else records


def _records(game: Game, path: Path, lines: list[str], zero_based: bool) -> Iterator[Record]:
    head, text = [line for _, line in first_lines(lines)], "\n".join(lines)
    if any(_JSON_START.match("".join(head[at : at + 3])) for at in range(3)):
        return _json_records(game, path, lines)
    if any(map(sgf.START.match, head[:3])):
        return sgf.sgf_records(game, path, text)
    if is_pgn(head, text):
        return pgn_records(game, path, text)
    check_line_lengths(path, lines)
    tables = possible_tables(path, lines)
    for table in tables:
        if MOVES in (names := [*map(field_name, table.header)]):
            return _table_records(game, table, names.index(MOVES))
    for table in tables:
        if (column := _column_of_games(game, table, zero_based)) is not None:
            notice = f"The games in {path.name} were read from its column {quoted(table.header[column])}."
            return (replace(record, notice=notice) for record in _table_records(game, table, column))
    return (Record(f"{path}, line {number}", line) for number, line in content_lines(lines))


def _json_records(game: Game, path: Path, lines: list[str]) -> Iterator[Record]:
    # One document may take many lines. If each line has its own, this fails at the second.
    whole = _decoded("\n".join(line for line in lines if not line.startswith(("#", "```"))))
    if isinstance(whole, list):
        for number, entry in enumerate(whole, 1):
            yield _json_record(game, f"{path}, game {number}", entry)
    elif whole is not None:
        yield _json_record(game, f"{path}, line {next(content_lines(lines))[0]}", whole)
    else:
        for number, line in content_lines(lines):
            yield _json_record(game, f"{path}, line {number}", _decoded(line.rstrip().removesuffix(",")))


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _json_record(game: Game, source: str, entry: Any) -> Record:
    if isinstance(entry, dict):
        is_episode = "steps" in entry and MOVES not in map(field_name, entry)
        return episode_record(game, source, entry) if is_episode else from_fields(game, source, entry.items())
    if not isinstance(entry, list):
        return Record(source, fault="It is not a whole JSON object.")
    try:
        return Record(source, move_list(entry))
    except PlymarkError as error:
        return Record(source, fault=str(error))


def _table_records(game: Game, table: Table, column: int) -> Iterator[Record]:
    names = [MOVES if at == column else name for at, name in enumerate(table.header)]
    for number, cells in table.rows():
        source = f"{table.path}, line {number}"
        if column == len(names) - 1 and table.separator == "," and cells[column:]:
            cells[column:] = [",".join(cells[column:])]  # A comma there can only belong to the moves.
        if len(cells) > len(names):
            yield Record(source, fault=f"It has {len(cells)} cells, and the header {len(names)}.")
        elif cells != table.header:  # Files that were joined repeat their header.
            yield from_fields(game, source, zip(names, map(from_cell, cells), strict=False))


def _column_of_games(game: Game, table: Table, zero_based: bool) -> int | None:
    """Return the one column whose cells are games, or None if this is not a table with a header."""

    def played(cell: str) -> tuple[int, bool]:
        """Return how many moves a cell holds, and whether they finish a game."""
        with contextlib.suppress(PlymarkError):
            end = replayed(game, Record("", from_cell(cell), zero_based=zero_based))
            return len(end.steps()) - 1, end.outcome() is not None
        return 0, False

    header, rows = table.header, []
    if len(header) < 2 or not all(re.search(r"[^\W\d]|^$|#", name) for name in header):
        return None
    with contextlib.suppress(PlymarkError):
        rows = [cells for _, cells in itertools.islice(table.rows(), _SAMPLE_ROWS)]
    rows = [cells for cells in rows if len(cells) == len(header)]
    if not rows or all(played(name)[0] for name in header) or any(played(name)[0] > 1 for name in header):
        return None
    columns = [[played(cell) for cell in cells] for cells in zip(*rows, strict=True)]
    found = [at for at, games in enumerate(columns) if 2 * sum(plies > 1 for plies, _ in games) > len(games)]
    # In Connect Four a number such as 1523 is legal moves too, but seldom a whole game.
    found = [at for at in found if any(is_finished for _, is_finished in columns[at])] or found
    if len(found) > 1:
        names = " and ".join(quoted(header[at]) for at in found[:10])
        raise PlymarkError(f"{table.path}: the columns {names} may all hold games. Rename one to moves.")
    return found[0] if found else None
