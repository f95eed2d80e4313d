"""What Plymark needs from any source of rules."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .bare_rules import BareRules
from .hosting.dependencies import Dependencies, Digests, changed, source_paths
from .move_order import MoveOrder
from .position import Position

CLASS_PREFIX = "class:"
"""The start of the address of a class that was given through the API."""
MAX_POSITIONS = 5_000_000
"""The default number of positions at which exploring stops."""


def text_digest(value: object) -> bytes:
    return hashlib.blake2b(str(value).encode("utf-8", "surrogatepass"), digest_size=16).digest()


def move_sum(moves: Sequence[str]) -> int:
    return zlib.crc32("\n".join(moves).encode("utf-8", "surrogatepass"))


def itself(position: Any) -> Any:
    return position


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules:
    name: str
    """The spec as typed."""
    address: str
    """The spec that loads these rules again from any folder."""
    title: str
    start: Callable[[], Position]
    parse: Callable[[str], Position] | None
    identity: Callable[[Any], Hashable] = itself
    """Returns a key that is equal for positions that differ only in their clock."""
    fingerprint: Callable[[Any], bytes] = text_digest
    """Returns a 16-byte hash of a position's identity, which is the same in every process."""
    digest: Callable[[str], bytes] = text_digest
    """Returns a 16-byte hash of a text. With no cap and no `parse`, it gives the fingerprints too."""
    move_sum: Callable[[Any], int] = lambda position: move_sum(position.moves())
    """Returns a 32-bit checksum of a position's moves, in order."""
    full_state: Callable[[Any], object] = lambda position: position.__reduce_ex__(2)[1:3]
    """Returns all the data of a position, whether or not `==` looks at it."""
    dependencies: Dependencies = field(default_factory=Dependencies)
    """All that the rules have read so far, in this process or in others."""
    read_on_load: Digests = field(default_factory=dict)
    """What they read while they were loaded, the main file first."""
    content: str = ""
    """What else a cached result depends on, such as the class's name or a library's version."""
    code: str = ""
    """What else the rules version depends on, for rules that have no file."""
    explore: Callable[[Rules, int], Any] | None = None
    """Returns the `Graph` within a limit, for rules that are explored outside Python."""
    bare: BareRules | None = None
    """The rules as plain functions, for a search in this process."""
    search_in_node: (
        Callable[[Path, Any, Any, Callable[[], None]], AbstractContextManager[Callable[..., Any]]] | None
    ) = None
    """Starts a search in Node, for rules that run there: see `javascript._search_in_node`."""
    same_as: str = ""
    """The built-in game that has the same rules under other names. Its solver is used."""
    hashed: bool = False
    """Whether Python's string hashes, which differ between processes, could affect these rules."""
    fields: Callable[[Any], Mapping[str, Any]] = lambda position: {}
    arrays: Callable[[Any], Mapping[str, Any]] | None = None
    canonical: Callable[[Any], Hashable] | None = None
    move_order: MoveOrder | None = None
    side_names: object = None
    """The game's names for players 0 and 1, unchecked."""
    diagram: Callable[[Any], str] = str
    draw: Callable[[Any], Any] | None = None
    """The user's own `draw`, unchecked."""

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(source_paths(self.read_on_load))

    def adopt_dependencies(self, stored: Digests) -> bool:
        """Return whether a cached result with these dependencies is of these rules. If so, keep the list."""
        known = self.dependencies.digests()
        if not isinstance(stored, dict) or any(
            name in known and name not in stored for name in self.read_on_load
        ):
            return False
        if any(known.get(name, digest) != digest for name, digest in stored.items()):
            return False
        if changed({name: digest for name, digest in stored.items() if name not in known}):
            return False
        self.dependencies.add(stored)
        return True
