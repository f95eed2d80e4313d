"""The opening book of the `bitbully-databases` package: positions of 12 discs, with their distances.

A record is five bytes: a code, as a big-endian int32 by which the records are sorted, and a result as an
int8. The code spells each column from the bottom, `10` for `x`, `11` for `o` and `0` to end it, and closes
with one more `0`. Only one of two mirror images is listed, and no position with a win in one. The result
is 0 for a draw, else 100 less the plies to the end, negative if `x`, who is to move, loses.
"""

import functools
import zlib
from importlib import resources

import numpy as np
from numba.extending import register_jitable

from ...engine.feedback import log
from ...engine.games.connect_four.bitboard import COLUMNS, STRIDE, mirror
from .scores import UNBOUNDED, win_with

BOOK_DISCS = 12
NO_BOOK = np.frombuffer(b"", np.uint8)
INSTALL = 'pip install ".[connect-four]"'

_RECORD_BYTES = 5
_CHECKSUM = 0xC477AA77
"""The CRC-32 of the file that the solver was checked against."""


@functools.cache
def load_book() -> np.ndarray:
    """Return the book's bytes, or NO_BOOK if the extra is not installed."""
    try:
        records = (resources.files("bitbully_databases") / "assets/book_12ply_distances.dat").read_bytes()
    except ImportError:
        return NO_BOOK
    except OSError:
        records = b""
    if zlib.crc32(records) != _CHECKSUM:
        log.warning(
            "Connect Four's opening book is damaged or has the wrong version, so it is not used. "
            "Fix it with: pip install --force-reinstall bitbully-databases==0.0.2"
        )
        return NO_BOOK
    return np.frombuffer(records, np.uint8)


@register_jitable
def _code(mine: int, filled: int) -> int:
    code = 0
    for column in range(COLUMNS):
        cell = 1 << STRIDE * column
        while filled & cell:
            code = code << 2 | (0b10 if mine & cell else 0b11)
            cell <<= 1
        code <<= 1
    return code << 1


@register_jitable
def _find(book: np.ndarray, code: int) -> int:
    """Return where the record of `code` begins, or -1."""
    sign_bit = 1 << 31
    low, high = 0, len(book) // _RECORD_BYTES
    while low < high:
        middle = (low + high) >> 1
        found = 0
        for at in range(middle * _RECORD_BYTES, middle * _RECORD_BYTES + 4):
            found = found << 8 | int(book[at])
        if found == code:
            return middle * _RECORD_BYTES
        if found ^ sign_bit < code ^ sign_bit:
            low = middle + 1
        else:
            high = middle
    return -1


@register_jitable
def book_bounds(book: np.ndarray, mine: int, filled: int) -> tuple[int, int]:
    """Return the score of a position of BOOK_DISCS discs twice, or the widest bounds if unlisted."""
    at = _find(book, _code(mine, filled))
    if at < 0:
        at = _find(book, _code(mirror(mine), mirror(filled)))
    if at < 0:
        return -UNBOUNDED, UNBOUNDED
    result = int(np.int8(book[at + 4]))
    score = win_with(BOOK_DISCS + 100 - abs(result)) * ((result > 0) - (result < 0))
    return score, score
