"""Stores what is known about one game's rules in the cache folder.

    games/ADDRESS/KEY.npz       the graph
    games/ADDRESS/KEY.checked   the brief checks passed
    games/ADDRESS/KEY.over      a limit that the game is known to pass, in positions or in moves
    games/ADDRESS/KEY.json      all that the rules read on the way to those

A new KEY, or a change to anything in the last file, clears the folder. A damaged file counts as absent.
"""

import contextlib
import dataclasses
import functools
import json
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ..cache import cache_folder, source_digest
from ..feedback import log
from ..rules import Rules, text_digest
from .graph import Graph

_ENGINE = Path(__file__).parents[1]
"""Its code is part of each key, so that no release opens what another one wrote."""


class TableCache:
    def __init__(self, rules: Rules, place: str, behaviour: Callable[[], str]) -> None:
        """`behaviour` describes how the live rules play, and is called at most once."""
        self._rules, self._behaviour = rules, behaviour
        self._place = text_digest(place).hex()[:16]

    @functools.cached_property
    def _key(self) -> str:
        return text_digest(f"{source_digest(_ENGINE)} {self._rules.content} {self._behaviour()}").hex()

    def _is_current(self) -> bool:
        try:
            return self._rules.adopt_dependencies(json.loads(self._path(".json").read_bytes()))
        except (OSError, ValueError):
            return False

    def _path(self, suffix: str) -> Path:
        return cache_folder("games", self._place) / f"{self._key}{suffix}"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the game's lock, so that one process explores and the others load its result."""
        lock = FileLock(cache_folder("games") / f"{self._place}.lock")
        try:
            lock.acquire(timeout=5)
        except Timeout:
            log.info("Waiting for another process that is exploring this game.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def is_checked(self) -> bool:
        return self._path(".checked").exists() and self._is_current()

    def note_checked(self) -> None:
        with self._writing(".checked") as path:
            path.touch()

    def excess(self, limit: int) -> str:
        """Return "positions" or "moves" if the game is known to have too many for this limit, or else ""."""
        try:
            passed, what = self._path(".over").read_text().split()
            is_over = int(passed) >= limit and what in ("positions", "moves")
            return what if is_over and self._is_current() else ""
        except (OSError, ValueError):
            return ""

    def note_excess(self, limit: int, what: str) -> None:
        with self._writing(".over") as path:
            path.write_text(f"{limit} {what}")

    def load(self) -> Graph | None:
        if not self._is_current():
            return None
        try:
            with self._path(".npz").open("rb") as file, np.load(file) as arrays:
                fields = {name: arrays[name] for name in arrays.files}
            return Graph(**{name: value if value.ndim else value.item() for name, value in fields.items()})
        except (OSError, ValueError, TypeError, EOFError, NotImplementedError, zipfile.BadZipFile):
            return None

    def save(self, graph: Graph) -> None:
        with self._writing(".npz") as path, path.open("wb") as file:
            np.savez(file, **{field.name: getattr(graph, field.name) for field in dataclasses.fields(graph)})

    @contextlib.contextmanager
    def _writing(self, suffix: str) -> Iterator[Path]:
        draft = self._path(f"{suffix}.part")
        try:
            is_current = self._is_current()
            for old in draft.parent.iterdir():
                if not (is_current and old.name.startswith(self._key)):
                    old.unlink(missing_ok=True)
            draft.write_text(json.dumps(self._rules.dependencies.digests()))
            draft.replace(self._path(".json"))
            yield draft
            draft.replace(self._path(suffix))
        except OSError as error:
            log.warning(f"Cannot write to {draft.parent} ({error.strerror}), so the next run explores again.")
        finally:
            with contextlib.suppress(OSError):
                draft.unlink(missing_ok=True)
