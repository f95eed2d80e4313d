"""Reports the files and environment variables that users' Python code reads, through an audit hook.

An engine's own Python runs this file too, so it imports only the standard library, and no new part of that.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib.machinery
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

SOURCE = "source"
DATA = "data"
VARIABLE = "variable"
WRITTEN = "written"
INSTALL_FOLDERS = ("site-packages", "dist-packages")

_PYTHON_FOLDERS = (Path(os.__file__).resolve().parent, Path(sys.base_prefix, "DLLs").resolve())
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR
_EVENTS = frozenset({"open", "exec", "import", "os.rename", "os.remove", "ctypes.dlopen"})

Listener = Callable[[str, str, "list[str]", bool], None]
"""Takes the kind of use, the path or the variable's name, and the two results of `_callers`."""

_listeners: list[Listener] = []
_own_packages: set[str] = set()


def listen(listener: Listener) -> None:
    """Call `listener` for each use from now on. Python cannot remove an audit hook."""
    if not _listeners:
        sys.addaudithook(_audit)
        os.environ.__class__ = _WatchedEnvironment
    if listener not in _listeners:
        _listeners.append(listener)


def count_as_own(package: str) -> None:
    """Treat an installed package as the user's own code, because it holds their game or bot."""
    _own_packages.add(package)
    is_library.cache_clear()


def installed_package(file: Path) -> str:
    """Return the name of the installed package that holds a file, or "" if none does."""
    return next((path.stem for path in (file, *file.parents) if path.parent.name in INSTALL_FOLDERS), "")


@functools.lru_cache(maxsize=None)  # noqa: UP033
def is_library(file: str) -> bool:
    """Return whether a file belongs to Python itself, or to an installed package."""
    if file.startswith("<"):
        return file.startswith(("<frozen", "<string"))
    path = Path(file).resolve()
    if package := installed_package(path):
        return package not in _own_packages
    return any(folder in path.parents for folder in _PYTHON_FOLDERS)


@contextlib.contextmanager
def watching_imports(before: Callable[[str], None]) -> Iterator[None]:
    """Report imports of modules that are loaded already, for which Python raises no audit event.

    `before` is called with the name in each absolute import.
    """
    plain = builtins.__import__

    def watched(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if is_library(sys._getframe(1).f_code.co_filename):
            return plain(name, globals, locals, fromlist, level)
        if not level:
            before(name)
        module = plain(name, globals, locals, fromlist, level)
        parts = (module.__name__ if level else name).split(".")
        packages = [".".join(parts[: at + 1]) for at in range(len(parts))]
        for each in (*packages, *(f"{packages[-1]}.{child}" for child in fromlist or ())):
            _report(SOURCE, getattr(sys.modules.get(each), "__dict__", {}).get("__file__"))
        return module

    builtins.__import__ = watched
    try:
        yield
    finally:
        if builtins.__import__ is watched:
            builtins.__import__ = plain


def write_uses_to(dependency_file: str) -> None:
    """Append each use by this process to a file, once, as a line of JSON."""
    seen: set[tuple[str, str]] = set()

    def append(kind: str, name: str, callers: list[str], is_called_by_us: bool) -> None:
        if (callers or kind == SOURCE) and (kind, name) not in seen:
            seen.add((kind, name))
            with contextlib.suppress(OSError), Path(dependency_file).open("ab") as file:
                file.write(json.dumps([kind, name]).encode() + b"\n")

    listen(append)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS:
        # An error here would become the error of the user's own call.
        with contextlib.suppress(OSError, ValueError):
            _report_event(event, arguments)


def _report_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        _report(WRITTEN if arguments[2] & _WRITE_FLAGS else DATA, arguments[0])
    elif event == "exec":
        _report(SOURCE, getattr(arguments[0], "co_filename", None))
    elif event == "import":
        _report(DATA, arguments[1])  # Only a compiled extension has a path here.
    elif event == "ctypes.dlopen":
        _report(DATA, arguments[0])
    else:
        _report(WRITTEN, arguments[1 if event == "os.rename" else 0])


def _report(kind: str, path: Any) -> None:
    if not isinstance(path, (str, bytes, os.PathLike)):
        return
    name = os.fsdecode(path)
    if name.startswith("<") or "__pycache__" in name or is_library(name):
        return
    # A link to data is not followed, because it may lead to another file later.
    name = os.path.realpath(name) if kind == SOURCE else os.path.abspath(name)  # noqa: PTH100
    callers = _callers(sys._getframe(), kind)
    for listener in _listeners:
        listener(kind, name, *callers)


def _callers(frame: FrameType | None, kind: str) -> tuple[list[str], bool]:
    """Return the users' files on the stack, innermost first, and whether Plymark called them.

    What Plymark reads has no such callers. Neither has what a library reads while it is being imported.
    """
    files: list[str] = []
    while frame:
        file, module = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
        if module.startswith("plymark."):
            if module != __name__:
                return files, True
        elif not is_library(file):
            files.append(file)
        elif not files and (frame.f_code.co_name == "<module>" or (kind == DATA and _is_import(frame))):
            break
        frame = frame.f_back
    return files, False


def _is_import(frame: FrameType) -> bool:
    """Return whether Python is reading a module's source here, which it reports again when it runs it."""
    return frame.f_code is importlib.machinery.SourceFileLoader.get_data.__code__


class _WatchedEnvironment(os._Environ):  # pyright: ignore[reportMissingTypeArgument]
    """Reports the variables that users' code reads by name. Python raises no audit event for that."""

    _copied_at: object = None

    def __iter__(self) -> Iterator[str]:
        caller = _caller()
        self._copied_at = caller.f_code, caller.f_lasti
        return super().__iter__()

    def __getitem__(self, key: str) -> str:
        caller = _caller()
        # A copy reads every variable, and depends on none.
        if not is_library(caller.f_code.co_filename) and (caller.f_code, caller.f_lasti) != self._copied_at:
            for listener in _listeners:
                listener(VARIABLE, key, *_callers(caller, VARIABLE))
        return super().__getitem__(key)


def _caller() -> FrameType:
    """Return the frame that uses `os.environ`, past `os.getenv` and the methods of a mapping."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "os", "collections.abc"):
        frame = frame.f_back
    return frame
