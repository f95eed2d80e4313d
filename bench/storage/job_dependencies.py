"""Keeps what a job's rules, oracle and bots have read in its manifest, so that --resume can check it."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ...agents import bots
from ...agents.specs.spec import AgentSpec
from ...engine.errors import PlymarkError
from ...engine.game import Game
from ...engine.hosting.dependencies import Dependencies, Digests, absolute_from, entry_for, relative_to
from ...engine.hosting.importer import file_of
from ...engine.hosting.recorder import SOURCE, is_library
from .manifest import Header, Manifest, SourceFile


class JobDependencies:
    def __init__(self, read: Dependencies, game: Game, specs: Sequence[AgentSpec]) -> None:
        self.read, self._game, self._specs = read, game, specs
        named = [*game.files, *(file for spec in specs if spec.is_bot for file in bots.source_files(spec))]
        named += game.user_oracle.files if game.user_oracle else ()
        # Stored paths start from the user's first file, so the project and the results can each move.
        self._folder = named[0].resolve().parent if named else Path.cwd()
        if game.rules:
            read.follow(game.rules.dependencies)
        if any(spec.in_process for spec in specs):
            # Such a bot was loaded before the job began, and may use any module of the user's.
            for file in map(str, filter(None, map(file_of, sys.modules.copy().values()))):
                read.add({} if is_library(file) else entry_for(SOURCE, file))

    def stored_in(self, manifest: Header) -> Digests:
        return absolute_from(self._folder, manifest.dependencies or {})

    def added_to(self, manifest: Manifest) -> Manifest:
        """Return the manifest with all that has been read so far, and with each bot's source files."""
        digests, stored = self.read.digests(), list(manifest.specs)
        for at, spec in enumerate(self._specs):
            paths = [
                path
                for path in self.read.sources_by_owner.get(spec.source, ())
                if path not in self._game.files
            ]
            loaded = [
                SourceFile(path.name, digests[key])
                for path in paths
                if (key := f"{SOURCE}:{path}") in digests
            ]
            new = [file for file in loaded if file not in stored[at].files]
            # An older folder has only the names of a bot's files, so they are checked once they are loaded.
            listed = {file.name for file in stored[at].files} if manifest.dependencies is None else set()
            if edited := listed & {file.name for file in new}:
                raise PlymarkError(f"Cannot resume: the file {min(edited)} of {spec.label} has changed.")
            stored[at] = replace(stored[at], files=stored[at].files + new)
        return replace(manifest, specs=stored, dependencies=relative_to(self._folder, digests))

    @contextlib.contextmanager
    def calling(self, listener: Callable[[], None]) -> Iterator[None]:
        """Call `listener` whenever the list has grown."""
        self.read.listeners.append(listener)
        try:
            yield
        finally:
            try:
                self.read.update()  # A bot may write its own cache as it exits.
            finally:
                self.read.listeners.remove(listener)
