"""A UGI bot is a command that starts an engine."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....engine.hosting.node import WEB_SUFFIXES
from ...specs.spec import AgentSpec
from ...specs.syntax import split_command
from .connection import UgiConnection

_SCRIPT_SUFFIXES = {".py", ".pyz", ".jar", ".dll", ".sh", ".rb", ".pl", ".lua", ".jl", *WEB_SUFFIXES}
_LOG_SUFFIXES = (".log", ".out", ".txt")


class _UgiKind:
    """The target is the command, as a tuple of words. It runs in the spec's folder."""

    name = "ugi"
    syntax = "ugi:(?P<target>.*)"
    is_file = False
    is_portable = False
    is_selective = True
    lists_options = True

    def read_target(self, text: str, folder: Path) -> tuple[str, ...]:
        return split_command(text)

    def table(self, spec: AgentSpec, write_path: Callable[[Path], str]) -> dict[str, Any]:
        def moved(word: str) -> str:
            """Rewrite a word that names a file, because a command runs in the folder of its table."""
            if Path(word).is_absolute() or not _is_file(file := Path(spec.folder, word)):
                return word
            if Path(path := write_path(file)) == Path(word):
                return word
            return path if "/" in path else f"./{path}"

        return {"command": list(map(moved, spec.target))}

    def named_files(self, spec: AgentSpec) -> list[Path]:
        values = (word.partition("=")[2] if word[:1] == "-" else word for word in spec.target[1:])
        paths = (Path(spec.folder, value) for value in values)
        files = [path for path in paths if _is_file(path) and path.suffix not in _LOG_SUFFIXES]
        try:
            program = _find_program(spec).resolve()
        except PlymarkError:
            return files
        # An interpreter belongs to the machine, not to the bot.
        has_script = any(path.suffix in _SCRIPT_SUFFIXES for path in files)
        is_interpreter = has_script and not program.is_relative_to(Path(spec.folder).resolve())
        return files if is_interpreter else [program, *files]

    def check(self, spec: AgentSpec) -> None:
        _find_program(spec)

    def connect(self, spec: AgentSpec, game: Game, timeout: float) -> UgiConnection:
        return UgiConnection([str(_find_program(spec)), *spec.target[1:]], spec, game, timeout)


def _is_file(path: Path) -> bool:
    # Path.is_file raises an error for an argument that is too long to be a file's name.
    return os.path.isfile(path)  # noqa: PTH113


def _find_program(spec: AgentSpec) -> Path:
    """Return the program of a command: a path from the spec's folder, or a bare name on the PATH."""
    if not spec.target:
        raise PlymarkError("Its command is empty. Write it as ugi:./engine.")
    word = str(spec.target[0])
    local = Path(spec.folder, word).absolute()
    bare = Path(word).name == word
    candidates = [word] if bare else [str(local), f"{local}.exe"]
    if found := next(filter(None, map(shutil.which, candidates)), None):
        if sys.platform == "win32" and found.lower().endswith((".bat", ".cmd")):
            raise PlymarkError(f"Windows would run {word} through a shell. Name the program that it starts.")
        return Path(found).absolute()
    if not local.is_file():
        raise PlymarkError(
            f"There is no program {word} on the PATH." if bare else f"There is no program {local}."
        )
    if os.access(local, os.X_OK):
        raise PlymarkError(f"{word} is not on the PATH. For the file in this folder, write ./{word}.")
    raise PlymarkError(f"{local} is not executable. Run chmod +x on it, or put its interpreter before it.")


UGI = _UgiKind()
