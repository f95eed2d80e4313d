"""Users' files of games: a game a line, tables, JSON, records with tags, and a match's folder."""

import csv
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.notation import COUNTS_FROM_ZERO
from ...commands.match.results import load_match
from ...measure.matches.folder import GAMES
from ...storage.manifest import MATCH
from ...storage.text_files import from_cell, read_text
from ..positions import HEADER_SEARCH, SEPARATORS, is_content
from .episodes import episode_record
from .pgn import TAG, pgn_records
from .record import MOVES, Record, field_name, from_fields, move_list

MAX_MEGABYTES = 200
MAX_LINE_LENGTH = 100_000

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"|\s*\[\s*\[')


def read_records(path: Path, game: Game) -> Iterator[Record]:
    """The form is told from the text, never from the file's name."""
    if path.is_dir() or (path.name == GAMES and path.with_name(MATCH.manifest).is_file()):
        return _match_records(game, path if path.is_dir() else path.parent)
    lines = read_text(path, MAX_MEGABYTES).split("\n")
    records = _text_records(game, str(path), lines)
    is_declared = any(map(COUNTS_FROM_ZERO.match, lines))
    return (replace(record, zero_based=True) for record in records) if is_declared else records


def _text_records(game: Game, name: str, lines: Sequence[str]) -> Iterator[Record]:
    content = (at for at, line in enumerate(lines) if is_content(line))
    head = list(itertools.islice(content, HEADER_SEARCH))
    if any(_JSON_START.match("".join(lines[at : at + 3])) for at in head[:3]):
        return _json_records(game, name, lines)
    if any(TAG.match(lines[at]) for at in head):
        return pgn_records(game, name, lines)
    if long := next((at for at, line in enumerate(lines, 1) if len(line) > MAX_LINE_LENGTH), None):
        raise PlymarkError(f"{name}, line {long}: longer than the limit of {MAX_LINE_LENGTH:,} characters.")
    for at, separator in itertools.product(head, SEPARATORS):
        header = next(csv.reader([lines[at]], delimiter=separator, skipinitialspace=True))
        if MOVES in map(field_name, header):
            return _table_records(game, name, lines, at, separator)
    return (Record(f"{name}, line {at}", line) for at, line in enumerate(lines, 1) if is_content(line))


def _match_records(game: Game, folder: Path) -> Iterator[Record]:
    match = load_match(folder)
    # A user's own solver adds to the title.
    if match.manifest.title.partition(" (")[0] != game.title.partition(" (")[0]:
        raise PlymarkError(f"The match in {folder} is one of {match.manifest.game}, not of {game.name}.")
    for number, row in enumerate(match.rows, 1):
        source = f"{folder / GAMES}, game {number}"
        yield Record(source, row.moves, row.first, row.second, row.opening, row.result)


def _json_records(game: Game, name: str, lines: Sequence[str]) -> Iterator[Record]:
    content = [(at, line) for at, line in enumerate(lines, 1) if is_content(line)]
    # One document may take many lines. Where each line has its own, this fails at the second.
    whole = _decoded("\n".join(line for line in lines if not line.startswith(("#", "```"))))
    if isinstance(whole, list):
        for number, entry in enumerate(whole, 1):
            yield _json_record(game, f"{name}, game {number}", entry)
    elif whole is not None:
        yield _json_record(game, f"{name}, line {content[0][0]}", whole)
    else:
        for at, line in content:
            yield _json_record(game, f"{name}, line {at}", _decoded(line.rstrip().removesuffix(",")))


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


def _table_records(game: Game, name: str, lines: Sequence[str], at: int, separator: str) -> Iterator[Record]:
    """`at` is where the header is. After a quote that is never closed, it goes on from the next line."""
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": True}
    header = next(csv.reader([lines[at]], **dialect))
    while not header[-1].strip():
        header.pop()
    at += 1
    while at < len(lines):
        source, text = f"{name}, line {at + 1}", lines[at]
        rows = csv.reader((lines[each] + "\n" for each in range(at, len(lines))), strict=True, **dialect)
        try:
            row, taken = (next(rows), rows.line_num) if is_content(text) else ([], 1)
        except csv.Error:
            # Only spaces after a closing quote are harmless.
            row, taken = next(csv.reader([text], **dialect)), 1
            if text.count('"') % 2:
                row = []
                yield Record(source, fault="A quote is left open.")
        at += taken
        if row and row != header:
            yield _row_record(game, source, header, row, separator)


def _row_record(game: Game, source: str, header: Sequence[str], row: list[str], separator: str) -> Record:
    while len(row) > len(header) and not row[-1].strip():
        row.pop()
    if len(row) > len(header):
        if field_name(header[-1]) != MOVES or separator != ",":
            return Record(source, fault=f"It has {len(row)} cells, and the header {len(header)}.")
        # In the last column, a comma can only belong to the moves.
        row[len(header) - 1 :] = [separator.join(row[len(header) - 1 :])]
    return from_fields(game, source, zip(header, map(from_cell, row), strict=False))
