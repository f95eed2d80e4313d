"""How a command does its work: one value, made once, that everything below a public function takes whole."""

import dataclasses
import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import joblib
import psutil

from ..agents.protocol import DEFAULT_TIMEOUT
from ..agents.start import check_timeout
from ..engine.errors import PlymarkError
from ..oracle.registry import check_budget

StrPath = str | os.PathLike[str]
Options = TypeVar("Options")

MAX_JOBS = 512
MAX_BATCH = 100_000
# A worker is slow to start and may hold a prover's tables, so a large machine is not filled unasked.
_MOST_DEFAULT_JOBS = 8


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    jobs: int | None = None
    """As `--jobs` gives it: -1 is one for each core."""
    timeout: float = DEFAULT_TIMEOUT
    budget: int | None = None
    """None leaves it to the oracle."""
    cluster: str | None = None
    batch: int = 1
    """The most positions in a call of `choose_batch`. Where a move's own time matters, it stays 1."""

    def __post_init__(self) -> None:
        check_timeout(self.timeout)
        check_budget(self.budget)
        if not isinstance(self.batch, numbers.Integral) or not 1 <= self.batch <= MAX_BATCH:
            raise PlymarkError(f"--batch must be from 1 to {MAX_BATCH:,}, not {self.batch!r}.")
        if self.jobs not in (None, -1) and not 1 <= self.jobs <= MAX_JOBS:
            raise PlymarkError(f"--jobs must be from 1 to {MAX_JOBS}, or -1 for one a core, not {self.jobs}.")

    @property
    def workers(self) -> int:
        if self.jobs is None:
            return min(cores(), _MOST_DEFAULT_JOBS)
        return cores() if self.jobs == -1 else self.jobs


def cores() -> int:
    return min(joblib.cpu_count(), psutil.cpu_count(logical=False) or MAX_JOBS)


def resolved(kind: type[Options], *sources: Mapping[str, Any]) -> Options:
    """Make a dataclass with each field from the first source that gives it."""
    names = {field.name for field in dataclasses.fields(kind)}  # pyright: ignore[reportArgumentType]
    given = (item for source in reversed(sources) for item in source.items())
    return kind(**{name: value for name, value in given if name in names and value is not None})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
