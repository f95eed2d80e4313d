"""The kinds of bot whose spec names one file."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...engine.errors import PlymarkError
from ...engine.game import Game
from ..specs.spec import AgentSpec
from .protocol import Connection

FUNCTION_SYNTAX = r"(?::(?P<name>[^:=]+))?"
"""A function's name has no `=`, which tells it from the options."""


def path_syntax(suffixes: Iterable[str]) -> str:
    """Return a regular expression for a path with one of these suffixes."""
    # In `negamax:file=a.py` the path is the value of an option.
    return rf"(?:(?!:\s*[\w.-]+\s*=).)*?(?i:{'|'.join(map(re.escape, suffixes))})"


@dataclass
class FileKind:
    name: str
    syntax: str
    connection: Callable[[AgentSpec, Game, float], Connection]
    prefix: str = ""
    """What a spec has before the path."""
    find_runtime: Callable[[], object] | None = None
    """Raises PlymarkError if the program that runs such files is not installed."""
    lists_options: bool = False
    is_selective: bool = False
    is_file: bool = True
    is_portable: bool = True

    def read_target(self, text: str, folder: Path) -> str:
        return _existing((folder / Path(text).expanduser()).resolve())

    def table(self, spec: AgentSpec, write_path: Callable[[Path], str]) -> dict[str, Any]:
        source = self.prefix + write_path(Path(spec.target))
        return {"use": f"{source}:{spec.name}" if spec.name else source}

    def named_files(self, spec: AgentSpec) -> list[Path]:
        return [Path(spec.target)]

    def check(self, spec: AgentSpec) -> None:
        _existing(Path(spec.target))
        if self.find_runtime:
            self.find_runtime()

    def connect(self, spec: AgentSpec, game: Game, timeout: float) -> Connection:
        return self.connection(spec, game, timeout)


def _existing(file: Path) -> str:
    if not file.is_file():
        raise PlymarkError(f"There is no file {file}.")
    return str(file)
