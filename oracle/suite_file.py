"""A standard suite's CSV file, and the command that builds it again.

A row is a position and whatever its game needs to restore the solution. A last row with no position counts
the candidates that were left out, if any were.
"""

import argparse
import collections
import csv
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from .protocol import Solution, StandardSuite

Row = Mapping[str, Any]
Item = TypeVar("Item")


@dataclass
class SuitePart:
    """What one task of a build has found."""

    rows: list[Row] = field(default_factory=list)
    unproved: int = 0
    nodes: int = 0
    """The nodes spent in all, where the task counts them."""


@dataclass(frozen=True)
class SuiteFile:
    path: Path
    columns: tuple[str, ...]
    """The columns' names. The first is `position`, and there are at least three."""
    solution: Callable[[Row], Solution]
    kinds: tuple[str, ...] = ()

    @cached_property
    def rows(self) -> Mapping[str, Row]:
        """Return the file's rows, keyed by the position's text."""
        with self.path.open(newline="", encoding="utf-8") as file:
            return {row["position"]: row for row in csv.DictReader(file)}

    @cached_property
    def suite(self) -> StandardSuite:
        solutions = tuple(self.solution(row) for position, row in self.rows.items() if position)
        unproved = int(self.rows[""][self.columns[2]]) if "" in self.rows else 0
        return StandardSuite(solutions, self.kinds, unproved)

    def write(self, parts: Sequence[SuitePart]) -> None:
        with self.path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, self.columns, lineterminator="\n")
            writer.writeheader()
            writer.writerows(row for part in parts for row in part.rows)
            if unproved := sum(part.unproved for part in parts):
                writer.writerow({self.columns[1]: "left out", self.columns[2]: unproved})


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> Iterable[list[Item]]:
    groups = collections.defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups.values()


def in_turn(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    """Yield one item from each group in turn, until all the groups are empty."""
    return (each for turn in itertools.zip_longest(*groups) for each in turn if each is not None)


def build_command(
    shipped: SuiteFile, tasks: Mapping[str, Callable[[int, int], SuitePart]], each: int, budget: int
) -> None:
    """Run the named tasks, each given `--each` and `--budget`, and write what they find."""
    from joblib import Parallel, delayed

    parser = argparse.ArgumentParser(description="Builds the suite. The same options give the same file.")
    parser.add_argument("file", nargs="?", type=Path, default=shipped.path, help="default: the package's own")
    parser.add_argument("--each", type=int, default=each, help="positions of each kind in each stage")
    parser.add_argument("--budget", type=int, default=budget, help="nodes for each position")
    parser.add_argument("--jobs", type=int, default=-1, help="default: one for each core")
    options = parser.parse_args()
    if min(options.each, options.budget) < 1 or options.jobs == 0:
        parser.error("--each, --budget and --jobs must be 1 or more.")
    if options.file.is_dir() or not options.file.parent.is_dir():
        parser.error(f"Cannot write {options.file}: name a file in a folder that exists.")
    work, parts = (delayed(task)(options.each, options.budget) for task in tasks.values()), []
    try:
        for name, part in zip(tasks, Parallel(options.jobs, return_as="generator")(work), strict=True):
            assert isinstance(part, SuitePart)
            spent = f", {part.nodes:,} nodes" if part.nodes else ""
            print(f"{name}: {len(part.rows):,} positions, {part.unproved:,} left out{spent}", flush=True)
            parts.append(part)
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    replace(shipped, path=options.file).write(parts)
    print(f"Wrote {sum(len(part.rows) for part in parts):,} positions to {options.file}.")
