"""Proofs kept in the cache folder, in SQLite files that any number of processes may share.

Each row carries a checksum. An error here costs only time, because what cannot be read is proved again.
"""

import hashlib
import json
import sqlite3
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .. import engine
from ..engine.cache import cache_folder, source_digest

SOURCES = Path(__file__).parent, Path(engine.__file__).parent
"""The folders that hold all the code and books that an oracle may use."""

_SCHEMA = "CREATE TABLE IF NOT EXISTS proofs (position BLOB PRIMARY KEY, nodes INT, facts BLOB, checksum INT)"
_KEEP_LARGER_PROOF = """
    INSERT INTO proofs VALUES (?, ?, ?, ?) ON CONFLICT (position) DO UPDATE
    SET nodes = excluded.nodes, facts = excluded.facts, checksum = excluded.checksum
    WHERE excluded.nodes >= nodes
"""


class CachedProof(NamedTuple):
    nodes: int
    facts: Any
    """JSON data, so a tuple comes back as a list."""


@dataclass(frozen=True)
class ProofCache:
    """Keeps the proof with the most nodes for each position's text. A change to SOURCES empties it."""

    name: str
    """The search that fills it. It begins the file's name."""
    version: str = ""
    """Any text that holds what else the proofs depend on, such as a user's rules."""

    def recall(self, position: str) -> CachedProof | None:
        key = position.encode(errors="surrogatepass")
        row = self._execute("SELECT nodes, facts, checksum FROM proofs WHERE position = ?", key)
        if row is None:
            return None
        nodes, facts, checksum = row
        if checksum != _checksum(key, nodes, facts):
            self.forget(position)
            return None
        return CachedProof(nodes, json.loads(facts))

    def remember(self, position: str, proof: CachedProof) -> None:
        key = position.encode(errors="surrogatepass")
        row = key, int(proof.nodes), json.dumps(proof.facts, separators=(",", ":")).encode()
        self._execute(_KEEP_LARGER_PROOF, *row, _checksum(*row))

    def forget(self, position: str) -> None:
        self._execute("DELETE FROM proofs WHERE position = ?", position.encode(errors="surrogatepass"))

    def _execute(self, statement: str, *values: object) -> Any:
        digest = hashlib.sha256(repr((source_digest(*SOURCES), self.version)).encode()).hexdigest()[:16]
        try:
            path = cache_folder("proofs") / f"{self.name}-{digest}.sqlite"
        except OSError:
            return None
        try:
            with closing(sqlite3.connect(path, timeout=2, isolation_level=None)) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                connection.execute(_SCHEMA)
                return connection.execute(statement, values).fetchone()
        except sqlite3.OperationalError:
            # Busy, read-only or out of space.
            return None
        except sqlite3.DatabaseError:
            with suppress(OSError):
                path.unlink()
            return None


def _checksum(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())
