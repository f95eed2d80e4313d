"""Keeping test positions out of training data, in whatever form they come up again."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ....engine.errors import PlymarkError
from ....engine.position import Position
from ....oracle.registry import load_oracle
from ...config import Config
from ...inputs.positions import listed_positions, read_positions
from ...suites.request import SuiteRequest, suite_request
from ...suites.samples import build_suite
from ...suites.suite import Keeps

TESTS = "tests"


def keeping_clear_of(file: Config, leave_out: Any, jobs: int | None) -> Keeps:
    """Return a test that rejects the named positions, by any order of moves and under any symmetry."""
    game = file.game
    if isinstance(leave_out, bool):
        raise PlymarkError(f'Say what to leave out, as in leave_out="{TESTS}"; not {leave_out}.')
    if isinstance(leave_out, str) or not isinstance(leave_out, Iterable):
        leave_out = [leave_out]
    barred = {game.canonical(position) for position in _named(file, leave_out, jobs)}
    return lambda position: game.canonical(position) not in barred


def _named(file: Config, entries: Iterable[Any], jobs: int | None) -> Iterator[Position]:
    boards = []
    for entry in entries:
        if isinstance(entry, str) and entry.lower() == TESTS:
            yield from map(file.game.read, _test_positions(file, jobs))
        # `Path.is_file` fails on a position that is too long for a name.
        elif isinstance(entry, os.PathLike) or (isinstance(entry, str) and os.path.isfile(entry)):  # noqa: PTH113
            yield from read_positions(Path(entry), file.game)
        elif isinstance(entry, str):
            try:
                yield file.game.parse(entry)
            except PlymarkError as error:
                raise PlymarkError(
                    f"--leave-out takes {TESTS}, a file or a position, and there is no such file. {error}"
                ) from None
        elif hasattr(entry, "positions"):  # A data set.
            yield from map(file.game.read, entry.positions)
        else:
            boards.append(entry)
    if boards:
        yield from listed_positions(boards, file.game)


def _test_positions(file: Config, jobs: int | None) -> Iterator[str]:
    """Yield the shipped suites, and what `run` draws by default and with `--sample balanced`."""
    game, oracle = file.game, load_oracle(file.game)
    shipped = {sample: oracle.shipped_suite(sample) for sample in ("standard", "balanced")}
    for suite in filter(None, shipped.values()):
        yield from (solution.position for solution in suite.solutions)
    usual = suite_request(None, None, file.table, asdict(game.study))
    count = game.study.positions if usual.is_listed else usual.positions
    for request in (usual, SuiteRequest(count, "balanced")):
        if not shipped.get(request.sample or ""):
            yield from build_suite(game, file.settings(jobs=jobs), request).texts
