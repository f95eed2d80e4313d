"""This module reads what only a whole file shows: grids, scores, and whether columns count from 0."""

import re
from collections.abc import Sequence

from ...errors import PlymarkError
from ...game import Entries
from ...notation import COUNTS_FROM_ZERO
from .bitboard import ROWS
from .boards import cells_of, is_board, is_row

# A solver prints the columns played, then a score, and perhaps its nodes and time.
_SCORED = re.compile(r"(?P<moves>[0-7]+) (?P<score>-?(?:1?[0-9]|2[01]|1000))(?P<counts>(?: -?[0-9.]+)*)")
# `4 4 5` and `4 4 -2` begin with two moves, and `4 4` may.
_SPACED_MOVES = re.compile(r"[0-7] [0-7](?: -?[0-9]{1,2}\b.*)?")
_MOVES = re.compile(r"[\s,\[\]\"']*[0-7][\s,\[\]\"'0-7]*(?:\s#.*)?")
_RULERS = "1234567", "0123456", "abcdefg"


def positions_in(entries: Entries, lines: Sequence[str]) -> Entries:
    if grids := _grids(entries):
        return grids
    entries = _without_scores(entries)
    moves = {number: text for number, text in entries if _MOVES.fullmatch(text) and not is_board(text)}
    if any(map(COUNTS_FROM_ZERO.match, lines)):
        if seventh := [number for number, text in moves.items() if "7" in text.partition("#")[0]]:
            raise PlymarkError(
                f"line {seventh[0]}: it has a column 7, and the file says that columns count from 0."
            )
        from_one = str.maketrans("0123456", "1234567")
        return [(number, text.translate(from_one) if number in moves else text) for number, text in entries]
    if zeros := [number for number, text in moves.items() if "0" in text.partition("#")[0]]:
        raise PlymarkError(
            f"line {zeros[0]}: it has a column 0, so the whole file seems to count from 0, and Plymark "
            "counts from 1. If it does, add the line `# columns count from 0` at its top."
        )
    return entries


def _grids(entries: Entries) -> Entries:
    """Join each six rows into a board, if the file is made of rows.

    Seven digits with no 0 are read as moves.
    """
    rows = [(number, text) for number, text in entries if is_row(text)]
    if any(set(cells_of(text)) & set(".0_·") for _, text in rows):
        # Empty cells have another mark, so seven dashes are a border.
        rows = [(number, text) for number, text in rows if set(cells_of(text)) != {"-"}]
    if 2 * len(rows) < max(len(entries), ROWS) or all(set(cells_of(text)) <= set("12") for _, text in rows):
        return []
    for number, text in entries:
        if not (is_row(text) or "".join(cells_of(text)) in _RULERS or re.fullmatch(r"[-+=\s]+", text)):
            raise PlymarkError(f"line {number}: the file holds grids, and this is not a row of seven cells.")
    if extra := len(rows) % ROWS:
        raise PlymarkError(f"line {rows[-extra][0]}: a grid has six rows, and the last has {extra}.")
    boards = (rows[at : at + ROWS] for at in range(0, len(rows), ROWS))
    return [
        (board[0][0], "/".join("".join(f"{cell} " for cell in cells_of(row)) for _, row in board))
        for board in boards
    ]


def _without_scores(entries: Entries) -> Entries:
    """Remove a solver's scores.

    `7 2` is a move and a score only in a file where some line clearly has one.
    """
    words = {number: " ".join(re.findall(r"[^\s,;\"']+", text.partition("#")[0])) for number, text in entries}
    scored = {
        number: found
        for number, text in words.items()
        if (found := _SCORED.fullmatch(text)) and not is_board(text)
    }
    unspaced = {number for number in scored if not _SPACED_MOVES.fullmatch(words[number])}
    if not any(_has_plain_score(scored[number]) for number in unspaced):
        return entries
    moves = {
        number: found["moves"]
        for number, found in scored.items()
        if number in unspaced or not found["counts"]
    }
    return [(number, moves.get(number, text)) for number, text in entries]


def _has_plain_score(line: re.Match[str]) -> bool:
    """Return whether the line must hold a score. `44 15 32` need not, since it may be moves in pairs."""
    return not line["counts"] or bool(re.search("[-089.]", line["score"] + line["counts"]))
