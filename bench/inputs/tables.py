"""Tables in text, with any usual separator and perhaps a title above the header."""

import csv
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .text import SEPARATORS, is_content, line_error

HEADER_SEARCH_LINES = 30


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[str]
    header_line: int
    """The number of the header's line, from 1."""
    separator: str
    header: list[str]

    def rows(self, exact: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Yield each row with the number of its line. Without `exact`, skip comments and empty rows."""
        below = (line + "\n" for line in itertools.islice(self.lines, self.header_line, None))
        reader = csv.reader(below, delimiter=self.separator, skipinitialspace=not exact)
        start = self.header_line
        try:
            for cells in reader:
                end = self.header_line + reader.line_num
                if end > start + 1:
                    # A cell may hold a line break. Only the strict reader tells that from an open quote.
                    lines = self.lines[start:end]
                    next(csv.reader(lines, reader.dialect, strict=True))
                if exact or is_content(self.separator.join(cells)):
                    yield start + 1, _trimmed(cells, len(self.header))
                start = end
        except csv.Error:
            raise line_error(self.path, start + 1, "a quote is opened and not closed.") from None


def possible_tables(path: Path, lines: list[str]) -> list[Table]:
    """Return the file read with each separator, and with each of its first lines as the header.

    The caller picks the table whose header it knows. `csv.Sniffer` is misled by titles and by lists of moves.
    """
    tables = []
    for (number, line), separator in itertools.product(first_lines(lines), SEPARATORS):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        tables.append(Table(path, lines, number, separator, [cell.strip() for cell in _trimmed(cells, 1)]))
    return tables


def content_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank or a comment, with its number."""
    return ((number, line) for number, line in enumerate(lines, 1) if is_content(line))


def first_lines(lines: list[str]) -> list[tuple[int, str]]:
    return list(itertools.islice(content_lines(lines), HEADER_SEARCH_LINES))


def from_cell(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return cell.removeprefix("'")


def _trimmed(cells: list[str], width: int) -> list[str]:
    """Drop the empty cells after the last column."""
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    return cells
