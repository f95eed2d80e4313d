"""Notices and progress. Any layer reports them; the command line decides how they look."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

log = logging.getLogger("plymark")

Advance = Callable[[int], None]
ProgressDisplay = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[ProgressDisplay | None] = ContextVar("progress display", default=None)


def progress(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Use as `with progress("Proving", n) as advance:`, and call `advance(k)` for each k steps done."""
    display = _display.get()
    return display(title, total) if display else nullcontext(lambda steps: None)


@contextmanager
def showing_progress(display: ProgressDisplay) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
