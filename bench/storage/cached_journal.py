"""Journals in the cache folder, for games that built-in agents need to play only once."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from ...agents.seeding import digest
from ...engine.adapters.versions import whole_games_digest
from ...engine.cache import cache_folder, source_digest
from ...engine.game import Game
from ...oracle.proof_cache import SOURCES
from .journal import Journal, Row

_ROOT = Path(__file__).parents[2]
_CODE = (*SOURCES, *map(_ROOT.joinpath, ("agents", "bench/measure", "bench/statistics", "bench/suites")))


@contextlib.contextmanager
def cached_journal(game: Game, folder: str, row: type[Row], *key: object) -> Iterator[Journal[Row]]:
    """Lock and yield the journal for these rules, this `key` and this version of Plymark's code."""
    rules = game.rules and (game.rules.content, whole_games_digest(game.rules))
    name = digest(source_digest(*_CODE), game.title, game.rules_version, rules, *key)
    path = cache_folder(folder) / f"{name:032x}.csv"
    with FileLock(f"{path}.lock"):
        yield Journal(path, row)
