"""The list of the files that a report wrote, so that the next report in that folder can delete them."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ..bench.storage.manifest import KINDS
from ..bench.storage.text_files import write_whole
from ..engine.hosting.dependencies import file_digest
from .charts.chart import IMAGE_FORMATS

_LIST = ".report-files.json"
_SUFFIXES = {f".{name}" for name in (*IMAGE_FORMATS, "csv")}
_STORED = {name for kind in KINDS for name in kind.tables}


class _Written(msgspec.Struct):
    subject: str = ""
    """A digest of what the report showed."""
    files: dict[str, str] = {}
    """The digest of each file, by its path in the folder."""


def clear_earlier_files(out: Path, subject: str, written: Iterable[Path]) -> None:
    """Delete what a report on other results left in `out`, unless it has changed, and list `written`."""
    files = {path.relative_to(out).as_posix(): file_digest(path) for path in written}
    earlier = _Written()
    with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
        earlier = msgspec.json.decode((out / _LIST).read_bytes(), type=_Written)
    if earlier.subject == subject:
        files = earlier.files | files
    for name in earlier.files.keys() - files.keys():
        with contextlib.suppress(OSError, ValueError):
            _delete(out.resolve(), name, earlier.files[name])
    write_whole(out / _LIST, msgspec.json.encode(_Written(subject, files)).decode())


def _delete(out: Path, name: str, digest: str) -> None:
    """Delete a listed file only if a report could have written it: the list may be somebody else's."""
    path = out / name
    is_inside = path == path.resolve() and out in path.parents[:2]
    is_like_ours = path.suffix in _SUFFIXES and path.name not in _STORED and path.is_file()
    if is_inside and is_like_ours and file_digest(path) == digest:
        path.unlink()
        if path.parent != out and not any(path.parent.iterdir()):
            path.parent.rmdir()
