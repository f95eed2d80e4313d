"""A Python bot is a file, a module or an object. `host.py` runs it in a process of its own."""

import functools
import pickle
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import cloudpickle

from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.position import Position
from ....engine.rules import CLASS_PREFIX
from ...specs.spec import OBJECT, AgentSpec
from ..files import FUNCTION_SYNTAX, FileKind, path_syntax
from ..hosts import HostConnection
from .bot import PythonBot
from .modules import FILE_KIND, MODULE_KIND, module_file, pickled_spec, search_path

# Our imports make no garbage, and `main` turns the collector on again.
_PRELUDE = "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]"
_HOST = f"{_PRELUDE}; from {__package__}.host import main; main()"


def python_connection(
    spec: AgentSpec, timeout: float, setup: Mapping[str, Any], describe: Callable[[Position], Any]
) -> HostConnection:
    """Return a connection to a Python host, which calls `setup["load"]` with the spec to get the bot."""
    command = [sys.executable, "-c", _HOST, *search_path(spec)]
    # The spec is pickled separately, so that it is loaded after the game's classes.
    setup = {**setup, "spec": pickled_spec(spec), "ms": timeout * 1000}
    return HostConnection(command, spec.folder, setup, pickle.dumps, describe)


def _connect(spec: AgentSpec, game: Game, timeout: float) -> HostConnection:
    describe = functools.partial(_pickled_or_text, game) if _host_finds_class(game, spec) else str
    return python_connection(spec, timeout, {"load": PythonBot, "game": cloudpickle.dumps(game)}, describe)


def _host_finds_class(game: Game, spec: AgentSpec) -> bool:
    """Return whether the host can import the module that a pickled position names."""
    if not (game.rules and game.rules.address.startswith(CLASS_PREFIX)):
        return True
    home = type(game.own(game.start())).__module__
    return home == "__main__" or module_file(home, search_path(spec)) is not None


def _pickled_or_text(game: Game, position: Position) -> bytes | str:
    own = game.own(position)
    try:
        # A class from a script or a notebook has no module to be imported from.
        return (cloudpickle if type(own).__module__ == "__main__" else pickle).dumps(own)
    except (pickle.PicklingError, AttributeError, TypeError):
        return str(position)


class _ModuleKind:
    """The target is the name of a module. An entry point has this kind too."""

    name = MODULE_KIND
    syntax = rf"py:(?P<target>[^:]*){FUNCTION_SYNTAX}"
    is_file = False
    is_portable = True
    is_selective = False
    lists_options = False

    def read_target(self, text: str, folder: Path) -> str:
        return text

    def table(self, spec: AgentSpec, write_path: Callable[[Path], str]) -> dict[str, Any]:
        return {"use": spec.source}

    def named_files(self, spec: AgentSpec) -> list[Path]:
        file = module_file(spec.target, search_path(spec))
        return [file] if file else []

    def check(self, spec: AgentSpec) -> None:
        if not self.named_files(spec):
            raise PlymarkError(f"There is no module {spec.target}. Install its package for {sys.executable}.")

    def connect(self, spec: AgentSpec, game: Game, timeout: float) -> HostConnection:
        return _connect(spec, game, timeout)


class _ObjectKind:
    """The target is the function, class or instance itself, given through the Python API."""

    name = OBJECT
    syntax = "(?!)"  # No text names an object.
    is_file = False
    is_portable = True
    is_selective = False
    lists_options = False

    def read_target(self, text: str, folder: Path) -> Any:
        raise NotImplementedError

    def table(self, spec: AgentSpec, write_path: Callable[[Path], str]) -> dict[str, Any]:
        raise PlymarkError(f"A file cannot name the bot {spec.source}. Give it as FILE.py:NAME to save it.")

    def named_files(self, spec: AgentSpec) -> list[Path]:
        file = module_file(getattr(spec.target, "__module__", None) or "__main__", search_path(spec))
        return [file] if file else []

    def check(self, spec: AgentSpec) -> None:
        pass

    def connect(self, spec: AgentSpec, game: Game, timeout: float) -> HostConnection:
        return _connect(spec, game, timeout)


PYTHON_FILE = FileKind(FILE_KIND, rf"(?P<target>{path_syntax(['.py'])}){FUNCTION_SYNTAX}", _connect)
PYTHON_MODULE = _ModuleKind()
PYTHON_OBJECT = _ObjectKind()
