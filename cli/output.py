"""Results go to standard output; notices and progress go to standard error."""

from __future__ import annotations

import contextlib
import functools
import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TextIO

from ..engine.feedback import Advance, log, showing_progress
from ..engine.printable import printable
from ..engine.redaction import hide_settings
from ..engine.streams import for_output
from .options import Format

if TYPE_CHECKING:
    from rich.progress import Progress

    from ..bench.storage.manifest import Result
    from ..reports.tables import Block


_results: ContextVar[TextIO] = ContextVar("standard output")


def emit(
    format: Format,
    *,
    data: Callable[[], Any],
    rows: Callable[[], Iterable[Sequence[Any]]],
    blocks: Callable[[], Iterable[Block]],
) -> None:
    """Print a result: `data` as JSON, `rows` (the header first) as CSV, or else `blocks`."""
    from rich.console import Console

    from ..reports.tables import print_blocks, to_csv, to_markdown

    if format == Format.JSON:
        write(json.dumps(data(), indent=2, allow_nan=False) + "\n")
    elif format == Format.CSV:
        write(to_csv(rows()))
    elif format == Format.MARKDOWN:
        write(to_markdown(blocks()))
    else:
        print_blocks(blocks(), Console(file=_results.get(sys.stdout), highlight=False))


def emit_stored(format: Format, result: Result[Any], blocks: Callable[[], Iterable[Block]]) -> None:
    """Print a job's result, and say where it is stored."""
    from ..reports.tables import frame_rows

    emit(format, data=result.to_dict, rows=lambda: frame_rows(result.summary), blocks=blocks)
    if result.folder:
        say(f"Stored in {result.folder}")


def write(text: str) -> None:
    """Write to the real standard output, which `print` does not reach while a command runs."""
    print(text, end="", file=_results.get(sys.stdout), flush=True)


def say(message: str) -> None:
    print(hide_settings(printable(message)), file=sys.stderr)


def results_only(command: Callable[..., None]) -> Callable[..., None]:
    """Send what a user's rules print to standard error, where it cannot spoil the results."""

    @functools.wraps(command)
    def guarded(**options: Any) -> None:
        _results.set(sys.stdout)
        try:
            with contextlib.redirect_stdout(sys.stderr):
                command(**options)
        except (BrokenPipeError, EOFError, SystemExit) as error:
            # Typer would exit with a status that reads as a verdict.
            raise RuntimeError(f"The command was cut short by {error!r}.") from error

    return guarded


class _Notices(logging.Handler):
    """Prints each notice once, however many pools start the bot that it is about."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            say(("Warning: " if record.levelno >= logging.WARNING else "") + message)


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    sys.stdout, sys.stderr = for_output(sys.stdout), for_output(sys.stderr)
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(_Notices())
    with showing_progress(_progress_bar) if sys.stderr.isatty() else contextlib.nullcontext():
        yield


@functools.cache
def _bars() -> Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        # At one job the drawing thread shares the agents' process, and so their time.
        auto_refresh=False,
    )


@contextlib.contextmanager
def _progress_bar(title: str, total: int | None) -> Iterator[Advance]:
    bars = _bars()
    task = bars.add_task(printable(title), total=total)
    bars.start()
    drawn = bars.get_time()

    def advance(steps: int) -> None:
        nonlocal drawn
        bars.advance(task, steps)
        if bars.get_time() - drawn > 0.1:
            bars.refresh()
            drawn = bars.get_time()

    try:
        yield advance
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()
