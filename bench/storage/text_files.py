"""Reading text as people really save it, and writing it so that nothing is lost or misread."""

import math
import os
import re
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import from_bytes

from ...engine.errors import PlymarkError

_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]
# A byte-order mark that was read as Windows-1252 belongs to a damaged file.
_MISREAD_MARKS = ("ï»¿", "ÿþ", "þÿ")
_FORMULA_STARTS = frozenset("=+-@\t\r'")
_NUMBER = re.compile(r"[-+][0-9]+(\.[0-9]+)?")


def read_text(path: Path, max_megabytes: int) -> str:
    """A user's file with `\\n` line ends, from UTF-8, UTF-16 or the Windows code page."""
    limit = max_megabytes * 1_000_000
    try:
        with path.open("rb") as file:
            # A pipe has no size, so the read is bounded too.
            data = None if os.fstat(file.fileno()).st_size > limit else file.read(limit + 1)
    except OSError as error:
        raise PlymarkError(f"Cannot read {path}: {error.strerror}.") from None
    if data is None or len(data) > limit:
        raise PlymarkError(f"{path} is larger than the limit of {max_megabytes} MB.")
    # Boards look like no language, and `best()` misreads them: take the first encoding that fits at all.
    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    text = str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default="\0"))
    if "\0" in text or text.startswith(_MISREAD_MARKS):
        raise PlymarkError(f"{path} is not a text file. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: Path, text: str | Iterable[str]) -> None:
    """Replace a file in one step: a crash or a full disk leaves the old one."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise PlymarkError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def to_cell(text: str) -> str:
    """Text for a CSV cell: an apostrophe goes before whatever a spreadsheet would run as a formula."""
    return "'" + text if text[:1] in _FORMULA_STARTS and not _NUMBER.fullmatch(text) else text


def from_cell(cell: str) -> str:
    return cell.removeprefix("'")
