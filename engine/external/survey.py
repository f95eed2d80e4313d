"""The work that is done once for a game: checking it, exploring it, and keeping the result."""

import contextlib
import dataclasses
import sys
import threading
from collections.abc import Iterator

from ..errors import TooLargeError
from .atlas import Atlas
from .exploring import explore
from .faults import FaultError
from .graph import Graph
from .rules import Rules
from .size import too_large
from .table_cache import TableCache
from .versions import check_in_another_process
from .walk import check_briefly


class Survey:
    """Does nothing until it is asked."""

    def __init__(self, rules: Rules, cache: TableCache, limit: int) -> None:
        self._rules, self._cache, self._limit = rules, cache, limit
        self._lock = threading.RLock()
        self._checked = False
        self._atlas: Atlas | None = None
        self._refusal = ""

    def check(self) -> None:
        """Run the brief checks, unless these very rules have passed them before."""
        if not self._checked and not self._cache.is_checked():
            with self._working():
                check_briefly(self._rules)
                check_in_another_process(self._rules)
                self._cache.note_checked()
        self._checked = True

    def atlas(self) -> Atlas:
        """Raises TooLargeError."""
        with self._lock:
            if self._atlas is None and not self._refusal:
                self.check()
                try:
                    self._atlas = self._load_or_explore()
                except TooLargeError as error:
                    # Only the message: the error's traceback holds all that was explored.
                    self._refusal = str(error)
        if self._atlas is None:
            raise TooLargeError(self._refusal)
        return self._atlas

    def fits(self) -> bool:
        try:
            self.atlas()
        except TooLargeError:
            return False
        return True

    def _load_or_explore(self) -> Atlas:
        if not (graph := self._stored()):
            with self._working():
                if not (graph := self._stored()):
                    return self._explore()
        return Atlas(self._rules, graph)

    def _stored(self) -> Graph | None:
        graph = self._cache.load()
        if len(graph.outcome) > self._limit if graph else self._cache.known_to_pass() >= self._limit:
            raise too_large(self._rules.name, self._limit)
        return graph

    def _explore(self) -> Atlas:
        rules = self._rules
        try:
            atlas = Atlas(rules, (rules.explore or explore)(rules, self._limit))
        except TooLargeError:
            self._cache.note_passed(self._limit)
            raise
        if atlas.audit():
            atlas = Atlas(rules, dataclasses.replace(atlas.graph, prints_vary=True))
        self._cache.save(atlas.graph)
        return atlas

    @contextlib.contextmanager
    def _working(self) -> Iterator[None]:
        # What the rules print must not mix with a command's results.
        with self._lock, self._cache.locked(), contextlib.redirect_stdout(sys.stderr):
            try:
                yield
            except FaultError as error:
                raise FaultError(error.fault, self._rules.name) from error.__cause__
