"""Users' files of positions: plain text, or a table or JSON Lines with a `position`, `board` or `moves`."""

import contextlib
import csv
import functools
import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...engine.errors import PlymarkError
from ...engine.game import Game
from ...engine.notation import write_line
from ...engine.position import Position
from ..storage.text_files import from_cell, read_text

MAX_MEGABYTES = 500
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 100_000

SEPARATORS = ",\t;|"
_RUN_COLUMNS = ["agent", "position", "move", "optimal", "status"]
_NAMES = ("position", "board", "moves")
"""Of the column or the key that is read: the first of these that there is."""
# A spreadsheet's error, such as `#N/A`, is a position that was lost, and no comment.
_COMMENT = re.compile(r"\s*(#(?!N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!)|// |```)")
HEADER_SEARCH = 30
_FAULTS_SHOWN = 5

Numbered = Iterator[tuple[int, str]]


class _LineError(Exception):
    """Its arguments are a line's number and the cause."""


def read_positions(path: Path, game: Game) -> list[Position]:
    """Every position in a file, in order. One message names the first bad lines."""
    lines = _lines(path)
    parse = functools.cache(functools.partial(_parse, game))
    entries, positions, faults = [], [], []
    try:
        entries = list(_entries(lines))
        for number, text in game.listed(entries, lines):
            try:
                positions.append(parse(text))
            except PlymarkError as error:
                faults.append(f"{path}, line {number}: {error}")
                if len(faults) == _FAULTS_SHOWN:
                    break
    except _LineError as error:
        faults.append(f"{path}, line {error.args[0]}: {error.args[1]}")
    except PlymarkError as error:
        raise PlymarkError(f"{path}, {error}") from None
    is_plain_text = entries[:1] == [(1, lines[0])]
    if faults and not positions and is_plain_text and any(separator in lines[0] for separator in SEPARATORS):
        faults[1:] = ["If this is a table, it needs a header with a column named position, board or moves."]
    if faults:
        raise PlymarkError("\n".join(faults))
    if not positions:
        raise PlymarkError(f"{path} holds no positions.")
    return positions


def listed_positions(source: Path | Sequence[Any], game: Game) -> list[Position]:
    if isinstance(source, Path):
        return read_positions(source, game)
    if not any(isinstance(each, str) for each in source):
        with contextlib.suppress(PlymarkError):
            return [game.parse(source)]  # One board, and not a list of them.
    return [game.parse(each) for each in source]


def distinct_live(positions: Sequence[Position]) -> tuple[list[Position], dict[str, int]]:
    """The positions that are worth a move, and counts of the `finished` and `repeated` ones."""
    live = [position for position in positions if position.outcome() is None]
    distinct = list(dict.fromkeys(live))
    return distinct, {"finished": len(positions) - len(live), "repeated": len(live) - len(distinct)}


def in_words(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in left_out.items() if count)


def _lines(path: Path) -> list[str]:
    text = read_text(path, MAX_MEGABYTES).removesuffix("\n")
    if text.count("\n") >= MAX_LINES:
        raise PlymarkError(f"{path} has more than the limit of {MAX_LINES:,} lines.")
    lines = text.split("\n")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        number = next(number for number, line in enumerate(lines, 1) if len(line) > MAX_LINE_LENGTH)
        raise PlymarkError(f"{path}, line {number}: longer than the limit of {MAX_LINE_LENGTH:,} characters.")
    return lines


def _parse(game: Game, text: str) -> Position:
    try:
        return game.parse(text)
    except PlymarkError:
        # Tidied only on failure: a user's notation may hold quotes, `#` or outer spaces.
        tidied = from_cell(re.split(r"\s#", text)[0].strip().strip('"'))
        if game.board_text and re.fullmatch(r"\[[\[\]\s,.012-]+\]", tidied):
            with contextlib.suppress(json.JSONDecodeError):
                return game.parse(json.loads(tidied))
        if tidied == text:
            raise
        return game.parse(tidied)


def is_content(line: str) -> bool:
    return bool(line.strip(SEPARATORS + ' "\xa0\x1a')) and not _COMMENT.match(line)


def _entries(lines: list[str]) -> Numbered:
    content = [number for number, line in enumerate(lines[:10_000]) if is_content(line)][:HEADER_SEARCH]
    every = ((number, line) for number, line in enumerate(lines, 1) if is_content(line))
    if content and re.match(r'\s*\{\s*"', lines[content[0]]):
        return ((number, _json_position(number, line)) for number, line in every)
    if content and re.match(r'\s*\[\s*\{\s*"', "".join(lines[at] for at in content[:3])):
        raise _LineError(
            content[0] + 1, "a JSON array. Write JSON Lines: one object a line, with no brackets."
        )
    # The separator is the one that gives a position column. `csv.Sniffer` is misled by titles and by moves.
    for name, at, separator in itertools.product(_NAMES, content, SEPARATORS):
        cells = next(csv.reader([lines[at]], delimiter=separator, skipinitialspace=True))
        if name == _name_among(header := [cell.strip().lower() for cell in cells]):
            return _table_positions(lines, at, separator, header, name)
    return every


def _name_among(names: Sequence[str]) -> str | None:
    # Moves after an opening are no line from the start.
    return next(
        (name for name in _NAMES if name in names and (name != "moves" or "opening" not in names)), None
    )


def _json_position(number: int, line: str) -> str:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        raise _LineError(number, "not valid JSON. JSON Lines has one whole object on each line.") from None
    keys = entry if isinstance(entry, dict) else {}
    name = _name_among([key.lower() for key in keys])
    found = [value for key, value in keys.items() if key.lower() == name]
    if len(found) != 1 or type(value := found[0]) not in (str, int, list):
        raise _LineError(
            number, 'it needs one "position", "board" or "moves" key, with text or a list in it.'
        )
    if not isinstance(value, list):
        return str(value)
    return write_line([str(move) for move in value]) or "start" if name == "moves" else json.dumps(value)


def _table_positions(lines: list[str], at: int, separator: str, header: list[str], name: str) -> Numbered:
    if header.count(name) > 1:
        raise _LineError(at + 1, f"two columns are named {name}.")
    column = header.index(name)
    # In a run's own moves.csv every space counts, and an agent's label may begin like a comment.
    is_exact = header[: len(_RUN_COLUMNS)] == _RUN_COLUMNS
    rest = (line + "\n" for line in lines[at + 1 :])
    rows = csv.reader(rest, delimiter=separator, skipinitialspace=not is_exact)
    number = at + 2
    try:
        for row in rows:
            if is_exact and len(row) == len(header) and row[column]:
                yield number, from_cell(row[column])
            elif is_content(separator.join(row)):
                # With one column, a comma can only belong to a list of moves.
                row = [separator.join(row)] if len(header) == 1 else row
                if any(cell.strip() for cell in row[len(header) :]):
                    raise _LineError(number, f"it has {len(row)} cells, and the header {len(header)}.")
                if column >= len(row) or not row[column].strip():
                    raise _LineError(number, f"its {name} cell is empty.")
                yield number, row[column]
            number = at + 2 + rows.line_num
    except csv.Error as error:
        raise _LineError(number, f"{error}. Is a quote left open?") from None
