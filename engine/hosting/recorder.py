"""Reports the files and environment variables that users' Python code reads.

It wraps the functions that open files. An audit hook would be simpler, but Python calls one for every `id()`,
which doubles the time of `copy.deepcopy`, and so the measured latency of many bots.

An engine's own Python runs this file too, so it uses only what the standard library had in Python 3.9.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import gc
import io
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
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
# These give a path to compiled code, which opens the file without Python.
_COMPILED_READERS = {
    "h5py": "File.__init__",
    "onnxruntime": "InferenceSession.__init__",
    "safetensors.numpy": "load_file",
    "safetensors.torch": "load_file",
    "torch.jit": "load",
}
_H5PY_WRITE_MODES = {"w", "w-", "x", "a", "r+"}

Listener = Callable[[str, str, list[str], bool], None]
"""Takes the kind of use, the path or the variable's name, and the two results of `_callers`."""

_listeners: list[Listener] = []
_own_packages: set[str] = set()
_listed_folders: set[str] = set()
_reporting = threading.local()


def listen(listener: Listener) -> None:
    """Call `listener` for each use from now on."""
    if not _listeners:
        _wrap_file_functions()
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


def sibling_pattern(file: str) -> str:
    """Return `FOLDER/*.SUFFIX`, which stands for the names of the files of this type in this folder."""
    return str(Path(file).parent / f"*{Path(file).suffix}")


@functools.lru_cache(maxsize=4096)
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
    """Report imports of modules that are loaded already, whose files Python does not open again.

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


def after_import(name: str, act: Callable[[Any], object]) -> None:
    """Call `act` with a module as soon as it has been imported, which may be now."""

    class Finder:
        def find_spec(self, wanted: str, path: Any, target: object = None, /) -> ModuleSpec | None:
            found = PathFinder.find_spec(name, path) if wanted == name else None
            if found and (loader := found.loader):
                execute = loader.exec_module

                def execute_and_act(module: Any) -> None:
                    execute(module)
                    act(module)

                loader.exec_module = execute_and_act
            return found

    if module := sys.modules.get(name):
        act(module)
    else:
        sys.meta_path.insert(0, Finder())


def _wrap_file_functions() -> None:
    def opened(file: Any, mode: str = "r", *_: Any, **__: Any) -> None:
        _report(WRITTEN if set(mode) & set("wax+") else DATA, file)

    plain, wrapped = io.open, _wrap(io, "open", opened)
    # `builtins` holds it too, and so do libraries that were imported earlier, as for `numpy.loadtxt`.
    for holder in (vars(builtins), *gc.get_referrers(plain)):
        if (
            type(holder) is dict
            and holder.get("__name__") not in ("io", "_io")
            and "__wrapped__" not in holder
        ):
            holder.update({name: wrapped for name, value in holder.items() if value is plain})
    _wrap(io, "open_code", lambda path: _report(SOURCE, path))
    _wrap(os, "open", lambda path, flags, *_, **__: _report(WRITTEN if flags & _WRITE_FLAGS else DATA, path))
    for name in ("rename", "replace"):
        _wrap(os, name, lambda src, dst, **_: _report(WRITTEN, dst))
    for name in ("listdir", "scandir"):
        _wrap(os, name, _note_listing)
    _wrap(Path, "glob", lambda folder, *_, **__: _note_listing(folder))  # Python 3.13 binds `scandir` early.
    for module, function in _COMPILED_READERS.items():
        after_import(module, functools.partial(_wrap_compiled_reader, function))
    after_import("sqlite3", _wrap_sqlite)
    _wrap(SourceFileLoader, "get_code", lambda loader, *_: _report(SOURCE, loader.path))
    _wrap(ExtensionFileLoader, "exec_module", lambda loader, *_: _report(DATA, loader.path))
    with contextlib.suppress(ImportError):
        import ctypes

        _wrap(ctypes.CDLL, "__init__", lambda _, name, *__, **___: _report(DATA, name))


def _note_listing(path: Any = ".") -> None:
    if _callers(sys._getframe())[0]:
        _listed_folders.add(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100


def _wrap_compiled_reader(function: str, module: Any) -> None:
    def opened(*arguments: Any, **keywords: Any) -> None:
        path, *rest = (
            each for each in (*arguments, *keywords.values()) if isinstance(each, (str, os.PathLike))
        )
        _report(WRITTEN if _H5PY_WRITE_MODES.intersection(rest) else DATA, path)

    *holders, name = function.split(".")
    with contextlib.suppress(AttributeError):  # Another version of the library may lack it.
        _wrap(functools.reduce(getattr, holders, module), name, opened)


def _wrap_sqlite(sqlite3: Any) -> None:
    """A database is opened in the same way to read and to write, so its statements tell which it is."""
    plain, changes = sqlite3.connect, (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)

    @functools.wraps(plain)
    def connect(*arguments: Any, **keywords: Any) -> Any:
        connection = plain(*arguments, **keywords)
        name = os.fsdecode(arguments[0] if arguments else keywords["database"])
        file = Path(name[5:].partition("?")[0] if name.startswith("file:") else name).absolute()
        if _callers(sys._getframe())[0] and file.is_file():
            _report(DATA, file)

            def authorise(action: int, table: Any, column: Any, database: Any, trigger: Any) -> int:
                if action in changes and database == "main":
                    _report(WRITTEN, file)
                return sqlite3.SQLITE_OK

            connection.set_authorizer(authorise)
        return connection

    sqlite3.connect = connect


def _wrap(owner: Any, name: str, before: Callable[..., None]) -> Any:
    """Replace a function by one that first calls `before` with the same arguments, and return that."""
    plain = getattr(owner, name)

    @functools.wraps(plain)
    def wrapped(*arguments: Any, **keywords: Any) -> Any:
        # Wrong arguments get their usual error from the function itself.
        with contextlib.suppress(OSError, ValueError, TypeError):
            before(*arguments, **keywords)
        return plain(*arguments, **keywords)

    wrapped.__module__ = getattr(owner, "__module__", owner.__name__)  # Where pickle looks for it.
    for functions in (os.supports_dir_fd, os.supports_fd):
        if plain in functions:
            functions.add(wrapped)
    setattr(owner, name, wrapped)
    return wrapped


def _report(kind: str, path: Any) -> None:
    if not isinstance(path, (str, bytes, os.PathLike)) or getattr(_reporting, "is_busy", False):
        return
    name = os.path.abspath(os.fsdecode(path))  # noqa: PTH100
    if "__pycache__" in name or is_library(name):
        return
    files, is_called_by_us = _callers(sys._getframe())
    if kind == DATA and name.endswith(".py") and files:
        kind = SOURCE  # It is read for `exec`.
    # A link to data is not followed, because it may lead to another file later.
    name = os.path.realpath(name) if kind == SOURCE else name
    _reporting.is_busy = True  # A listener opens files too.
    try:
        for listener in _listeners:
            listener(kind, name, files, is_called_by_us)
            # Code that picks a file from a list, such as the newest checkpoint, depends on that list.
            if kind == DATA and str(Path(name).parent) in _listed_folders:
                listener(kind, sibling_pattern(name), files, is_called_by_us)
    finally:
        _reporting.is_busy = False


def _callers(frame: FrameType | None) -> tuple[list[str], bool]:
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
        elif not files and frame.f_code.co_name == "<module>":
            break
        frame = frame.f_back
    return files, False


class _WatchedEnvironment(os._Environ):  # pyright: ignore[reportMissingTypeArgument]
    """Reports the variables that users' code reads by name."""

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
                listener(VARIABLE, key, *_callers(caller))
        return super().__getitem__(key)


def _caller() -> FrameType:
    """Return the frame that uses `os.environ`, past `os.getenv` and the methods of a mapping."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "os", "collections.abc"):
        frame = frame.f_back
    return frame
