"""Users' files of positions: plain text, or a table or JSON Lines with a `position`, `board` or `moves`."""

import contextlib
import functools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...engine.errors import PlymarkError
from ...engine.game import Game
from ...engine.notation import write_line
from ...engine.position import Position
from .tables import Table, content_lines, first_lines, from_cell, possible_tables
from .text import SEPARATORS, check_line_lengths, line_error, read_lines

MAX_MEGABYTES = 500
MAX_LINES = 5_000_000

_RUN_COLUMNS = ["agent", "position", "move", "optimal", "status"]
_COLUMN_NAMES = ("position", "board", "moves")
"""The first of these that a table or an object has is the one that is read."""
_FAULTS_SHOWN = 5


def read_positions(path: Path, game: Game) -> list[Position]:
    """Return every position in a file, in order. One error names the first few bad lines."""
    lines = read_lines(path, MAX_MEGABYTES, MAX_LINES)
    check_line_lengths(path, lines)
    entries = list(_entries(path, lines))
    try:
        listed = game.listed(entries, lines)
    except PlymarkError as error:
        raise PlymarkError(f"{path}, {error}") from None
    parse = functools.cache(functools.partial(_parse, game))
    positions, faults = [], []
    for number, text in listed:
        try:
            positions.append(parse(text))
        except PlymarkError as error:
            faults.append(f"{path}, line {number}: {error}")
            if len(faults) == _FAULTS_SHOWN:
                break
    is_plain_text = entries[:1] == [(1, lines[0])]
    if faults and not positions and is_plain_text and any(separator in lines[0] for separator in SEPARATORS):
        faults[1:] = ["If this is a table, it needs a header with a column named position, board or moves."]
    if faults:
        raise PlymarkError("\n".join(faults))
    if not positions:
        raise PlymarkError(f"{path} holds no positions.")
    return positions


def listed_positions(source: Path | Sequence[Any], game: Game) -> list[Position]:
    """Return the positions in a file, in a list of texts or boards, or in one board."""
    if isinstance(source, Path):
        return read_positions(source, game)
    if not any(isinstance(each, str) for each in source):
        with contextlib.suppress(PlymarkError):
            return [game.parse(source)]
    return [game.parse(each) for each in source]


def distinct_live(positions: Sequence[Position]) -> tuple[list[Position], dict[str, int]]:
    """Return the distinct unfinished positions, and how many others were `finished` or `repeated`."""
    live = [position for position in positions if position.outcome() is None]
    distinct = list(dict.fromkeys(live))
    return distinct, {"finished": len(positions) - len(live), "repeated": len(live) - len(distinct)}


def in_words(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in left_out.items() if count)


def _parse(game: Game, text: str) -> Position:
    try:
        return game.parse(text)
    except PlymarkError:
        # Tidy only after a failure: a user's notation may hold quotes, `#` or outer spaces.
        tidied = from_cell(re.split(r"\s#", text)[0].strip().strip('"'))
        if game.board_text and re.fullmatch(r"\[[\[\]\s,.012-]+\]", tidied):
            with contextlib.suppress(json.JSONDecodeError, RecursionError):
                return game.parse(json.loads(tidied))
        if tidied == text:
            raise
        return game.parse(tidied)


def _entries(path: Path, lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield the text of each position, with the number of its line."""
    head = first_lines(lines)[:3]
    start = "".join(line for _, line in head)
    if re.match(r'\s*\{\s*"', start):
        return ((number, _json_position(path, number, line)) for number, line in content_lines(lines))
    if re.match(r'\s*\[\s*\{\s*"', start):
        raise line_error(path, head[0][0], "a JSON array. Write JSON Lines: one object a line, no brackets.")
    tables = possible_tables(path, lines)
    for name in _COLUMN_NAMES:
        for table in tables:
            if name == _name_among(table.header):
                return _table_positions(table, name)
    return content_lines(lines)


def _name_among(keys: Sequence[str]) -> str | None:
    names = {key.lower() for key in keys}
    if "opening" in names:
        names.discard("moves")  # They do not begin at the start.
    return next((name for name in _COLUMN_NAMES if name in names), None)


def _json_position(path: Path, number: int, line: str) -> str:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        raise line_error(path, number, "not valid JSON. JSON Lines has one whole object a line.") from None
    keys = entry if isinstance(entry, dict) else {}
    name = _name_among(list(keys))
    found = [value for key, value in keys.items() if key.lower() == name]
    if len(found) != 1 or type(value := found[0]) not in (str, int, list):
        raise line_error(path, number, 'it needs one "position", "board" or "moves", with text or a list.')
    if not isinstance(value, list):
        return str(value)
    return (write_line([str(move) for move in value]) or "start") if name == "moves" else json.dumps(value)


def _table_positions(table: Table, name: str) -> Iterator[tuple[int, str]]:
    header = [cell.lower() for cell in table.header]
    if header.count(name) > 1:
        raise line_error(table.path, table.header_line, f"two columns are named {name}.")
    column = header.index(name)
    # In a run's own moves.csv every space counts, and an agent's label may begin like a comment.
    is_exact = header[: len(_RUN_COLUMNS)] == _RUN_COLUMNS
    for number, cells in table.rows(is_exact):
        if is_exact and not any(cells):
            continue
        if len(header) == 1:
            cells = [table.separator.join(cells)]  # A comma can only belong to a list of moves.
        if len(cells) > len(header):
            raise line_error(table.path, number, f"it has {len(cells)} cells, and the header {len(header)}.")
        text = cells[column] if column < len(cells) else ""
        if not (text if is_exact else text.strip()):
            raise line_error(table.path, number, f"its {name} cell is empty.")
        yield number, from_cell(text) if is_exact else text
