"""The append-only store behind every long job: a CSV file with a typed row for each step, in a fixed order.

Whatever a crash or a full disk leaves is a prefix, so resuming is cutting off a torn row and going on.
Columns are found by name, and a file keeps those that it began with.
"""

import contextlib
import csv
import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, Generic, TypeVar, get_args, get_origin

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, fields

from ...engine.errors import PlymarkError
from ..inputs.tables import from_cell
from .manifest import KINDS, damaged
from .stored_secrets import StoredSecrets, secrets_of_manifest, with_short_error
from .text_files import to_cell

Row = TypeVar("Row", bound=Struct)

csv.field_size_limit(1 << 24)


class Journal(Generic[Row]):
    def __init__(self, path: Path, row: type[Row], columns: Sequence[str] = ()) -> None:
        """A new file stores the fields named in `columns`, or all. A dict is stored as JSON."""
        self.path, self._row = path, row
        self._columns = list(columns or row.__struct_fields__)
        self._dicts = {field.name for field in fields(row) if _is_dict(field.type)}
        self._texts = {field.name for field in fields(row) if field.type is str}
        self._kept = 0

    def read(self) -> Iterator[Row]:
        """Yield the rows of a finished job."""
        try:
            with self.path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                lines = csv.reader(file, strict=True)
                try:
                    header = next(lines, [])
                    yield from (self._parsed(header, cells) for cells in lines if any(cells))
                except (csv.Error, json.JSONDecodeError, msgspec.ValidationError) as error:
                    raise damaged(self.path, f"line {lines.line_num}: {error}") from None
        except OSError as error:
            raise damaged(self.path, error.strerror) from None

    def recover(self) -> Iterator[Row]:
        """Yield the whole rows of an earlier try. A row is kept once the next is asked for: see `cut`."""
        read = self._kept = 0

        def whole_lines(file: Iterable[bytes]) -> Iterator[str]:
            nonlocal read
            for line in file:
                if line.endswith(b"\n"):
                    read += len(line)
                    yield line.decode("utf-8-sig" if read == len(line) else "utf-8", "replace")

        torn = FileNotFoundError, csv.Error, json.JSONDecodeError, msgspec.ValidationError
        with contextlib.suppress(*torn), self.path.open("rb") as file:
            lines = csv.reader(whole_lines(file), strict=True)
            header = next(lines, [])
            for cells in lines:
                yield self._parsed(header, cells)
                self._columns, self._kept = header, read

    def has_column(self, name: str) -> bool:
        return name in self._columns

    def cut(self) -> None:
        """Drop all but the rows that were kept, ready to append."""
        with self._writing() as file:
            file.truncate(self._kept)
            if not self._kept:
                file.write(_csv([self._columns]))

    def append(self, rows: Sequence[Row]) -> None:
        columns = zip(*map(astuple, rows), strict=True)
        found: dict[str, Any] = dict(zip(self._row.__struct_fields__, columns, strict=False))
        found |= {name: map(to_cell, found[name]) for name in self._texts & found.keys()}
        for name in self._dicts:
            found[name] = [None if each is None else json.dumps(each) for each in found[name]]
        with self._writing() as file:
            file.write(
                _csv(zip(*(found.get(name, [None] * len(rows)) for name in self._columns), strict=True))
            )

    @contextlib.contextmanager
    def _writing(self) -> Iterator[BinaryIO]:
        try:
            self.path.parent.mkdir(exist_ok=True)
            with self.path.open("ab") as file:
                yield file
        except OSError as error:
            raise PlymarkError(
                f"Cannot write to {self.path}: {error.strerror}. Fix that, then go on with --resume."
            ) from None

    def _parsed(self, header: Sequence[str], cells: Sequence[str]) -> Row:
        if len(cells) != len(header):
            raise csv.Error(f"it has {len(cells)} cells, and the header {len(header)}")
        texts = self._texts
        pairs = zip(header, cells, strict=True)
        named = {name: from_cell(cell) if name in texts else cell or None for name, cell in pairs}
        for name in self._dicts & named.keys():
            named[name] = json.loads(named[name] or "null")
        if self._secrets.values:
            named = self._secrets.removed_from(named)
        return msgspec.convert(with_short_error(named), self._row, strict=False)

    @functools.cached_property
    def _secrets(self) -> StoredSecrets:
        # A journal lies beside its job's manifest, or one folder down.
        folders = self.path.parents[:2]
        return secrets_of_manifest(folder / kind.manifest for folder in folders for kind in KINDS)


class JournalOfRounds(Journal[Row]):
    """One file for a job of many rounds: each `recover` goes on from where the last one stopped."""

    def __init__(self, path: Path, row: type[Row], columns: Sequence[str] = ()) -> None:
        super().__init__(path, row, columns)
        self._stored = super().recover()
        self._next = next(self._stored, None)
        self._is_cut = False

    def recover(self) -> Iterator[Row]:
        while self._next is not None:
            yield self._next
            self._next = next(self._stored, None)

    def cut(self) -> None:
        """Do nothing until there is a row to append, since the rest may belong to a later round."""

    def append(self, rows: Sequence[Row]) -> None:
        if not self._is_cut:
            self._stored, self._next, self._is_cut = iter(()), None, True
            super().cut()
        super().append(rows)


def _is_dict(kind: object) -> bool:
    return any(get_origin(each) is dict for each in (kind, *get_args(kind)))


def _csv(rows: Iterable[Iterable[object]]) -> bytes:
    lines: list[str] = []
    # Only with its own line end does the writer quote a lone carriage return.
    file: Any = SimpleNamespace(write=lines.append)
    csv.writer(file).writerows(rows)
    return "".join([line[:-2] + "\n" for line in lines]).encode(errors="backslashreplace")
