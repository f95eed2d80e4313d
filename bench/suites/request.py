"""What `--positions` and `--sample` ask for."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...agents.seeding import digest
from ...engine.errors import PlymarkError
from ...engine.hosting.dependencies import file_digest
from ..inputs.positions import MAX_MEGABYTES
from ..settings import resolved

Positions = int | str | os.PathLike[str] | Sequence[Any]
"""A number, `all`, a file, or a list of positions."""

ALL = "all"
OWN = "own"
"""The sample that is each agent's own games."""
MAX_POSITIONS = 5_000_000


@dataclass(frozen=True)
class SuiteRequest:
    positions: int | str | Path | list[str] | None = None
    """A count, ALL, a file or a list."""
    sample: str | None = None

    @property
    def is_listed(self) -> bool:
        return isinstance(self.positions, Path | list)

    def stored(self) -> dict[str, Any]:
        """Return the request as a manifest stores it."""
        positions = self.positions
        if isinstance(positions, Path):
            # A pipe can be read only once, and a file that cannot be used is for its reader to refuse.
            is_usable = positions.is_file() and os.access(positions, os.R_OK)
            is_usable = is_usable and positions.stat().st_size <= MAX_MEGABYTES * 1_000_000
            positions = f"file {file_digest(positions)[:16]}" if is_usable else "pipe"
        elif isinstance(positions, list):
            positions = f"list {digest(*positions):032x}"
        return {"positions": positions, "sample": self.sample}


def suite_request(
    positions: Positions | None, sample: str | None, *defaults: Mapping[str, Any]
) -> SuiteRequest:
    """Return what was given, or else the first of `defaults`. Listed positions take no default sample."""
    request = resolved(SuiteRequest, {"positions": positions, "sample": sample}, *defaults)
    request = SuiteRequest(_read(request.positions), request.sample and request.sample.lower())
    if request.is_listed and sample is not None:
        raise PlymarkError("--sample draws positions, so it cannot go with listed ones. Leave it out.")
    return replace(request, sample=None) if request.is_listed else request


def _read(positions: Positions | None) -> int | str | Path | list[str] | None:
    if positions is None or (isinstance(positions, str) and positions.lower() == ALL):
        return positions and ALL
    return count_file_or_list(positions, "--positions", MAX_POSITIONS, "all, or a file")


def count_file_or_list(given: Positions, option: str, most: int, or_else: str) -> int | Path | list[str]:
    """Read an option such as `--positions`. `or_else` names what it takes besides a number."""
    if isinstance(given, str) and re.fullmatch(r"[-+]?[0-9][0-9_]{0,30}", given):
        given = int(given.replace("_", ""))
    if isinstance(given, int | np.integer):
        if not 1 <= given <= most:
            raise PlymarkError(f"{option} must be from 1 to {most:,}, {or_else}; not {given}.")
        return int(given)
    if not isinstance(given, str | os.PathLike):
        if not isinstance(given, Iterable):
            raise PlymarkError(f"{option} takes a number, {or_else}; not {given!r:.90}.")
        return list(given)
    if not Path(given).exists():
        raise PlymarkError(f"{option} takes a number, {or_else}, and there is no file {given}.")
    return Path(given)
