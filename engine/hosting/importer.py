"""Imports users' Python files into this process, and keeps the list of what each one has read."""

import contextlib
import functools
import importlib
import importlib.util
import io
import os
import sys
import threading
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from . import recorder
from .dependencies import Dependencies, Digests, changed, digest_files, entry_for, source_paths

_lock = threading.RLock()
_reads: dict[str, Digests] = {}
"""For each watched file, what its own code has read. That includes itself and the files that it imports."""
_read_while_loading: dict[str, Digests] = {}
_loading: list[str] = []
"""What is being loaded, innermost last. A file that Plymark runs for it counts as its import."""
_imported: set[str] = set()
"""The files that were given to `import_file`."""
_appended: set[str] = set()
"""The folders that are on `sys.path` only for users' files."""


def import_file(path: Path) -> ModuleType:
    """Import a user's Python file, which may import its siblings. Raises whatever the file raises.

    It is imported once, and again after a change to anything that it has read. It keeps its own name where
    that is free, so that another file which imports it gets the very same classes.
    """
    path = path.resolve()
    roots = _roots(path)
    # Other machines' pickles, and those of a process where the plain name was taken, may use this name.
    alias = f"{path.stem.replace('.', '_')}_{digest_files([path])}"
    with _lock:
        _forget_outdated()
        name = _module_name(path, roots[0])
        if name is None or not _is_free(name, roots[0]):
            name = alias
        module = sys.modules.get(name)
        with watching(str(path), recorder.installed_package(path)):
            _imported.add(str(path))
            if module is None or file_of(module) != path:
                with _searching_first(roots):
                    _forget_namesake(name)
                    module = _execute(alias, path) if name == alias else importlib.import_module(name)
        # Bots' processes inherit the path, and must find by each name the file that it means here.
        names = {file.name for file in source_paths(_read_through(str(path)))}
        namesakes = {file.parent for file in _users_files() if file.name in names}
        rivals = _appended & {str(folder) for folder in namesakes.difference(roots)}
        sys.path.sort(key=lambda folder: folder in rivals)
        sys.modules[alias] = module
        return module


@contextlib.contextmanager
def watching(main: str, module: str = "") -> Iterator[None]:
    """Record what is loaded within this, and all that it reads later, as dependencies of `main`.

    `main` is a file's path, or any other name. The package of `module` counts even if it is installed.
    """
    recorder.count_as_own(module.partition(".")[0])
    recorder.listen(_note_use)
    with _lock, recorder.watching_imports(_forget_namesake):
        _reads.setdefault(main, entry_for(recorder.SOURCE, main) if Path(main).is_absolute() else {})
        _loading.append(main)
        try:
            yield
        finally:
            _loading.pop()
        _read_while_loading.setdefault(main, _read_through(main))


def add_main_file(main: str, file: Path | None) -> None:
    """Put the file of a class first among the dependencies of `main`. It may have been imported unseen."""
    if file and (entry := entry_for(recorder.SOURCE, str(file))):
        _reads[main].update(entry | _reads[main])
        _read_while_loading[main] = entry | _read_while_loading[main]
        _reads.setdefault(str(file), entry)


def read_while_loading(main: str) -> Digests:
    return _read_while_loading[main]


def dependencies_of(main: str) -> Dependencies:
    """Return the list for something that was loaded under `watching`. It grows as the code reads more."""
    dependencies = Dependencies()
    first_reads = _reads[main]

    def feed() -> None:
        # Once the file has been loaded again, its reads are those of other rules.
        if _reads.get(main) is first_reads:
            dependencies.add(_read_through(main))

    dependencies.feeds.append(feed)
    return dependencies


def file_of(module: object) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")
    return Path(_real_path(file)) if isinstance(file, str) else None


_real_path = functools.cache(os.path.realpath)


def _note_use(kind: str, name: str, callers: list[str], is_called_by_us: bool) -> None:
    # The user's own program may open files for its own purposes, outside any call from Plymark.
    watched = [file for file in map(_real_path, callers) if file in _reads] if is_called_by_us else []
    readers = watched or (_loading[::-1] if is_called_by_us and (callers or kind == recorder.SOURCE) else [])
    if (
        not readers
        or f"{kind}:{name}" in (reads := _reads[readers[0]])
        or not (entry := entry_for(kind, name))
    ):
        return
    if kind == recorder.SOURCE:
        _reads.setdefault(name, dict(entry))
    # The code may go on to set the variable, so its digest is taken later.
    reads.update(dict.fromkeys(entry, "") if kind == recorder.VARIABLE else entry)


def _read_through(main: str) -> Digests:
    """Return what `main` has read, itself and through its imports."""
    found, files = Dependencies(), [main]
    for file in files:
        reads = _reads.get(file, {})
        for name in [name for name, digest in reads.copy().items() if not digest]:
            reads.update(entry_for(*name.split(":", 1)))
        found.add(reads := reads.copy())
        files += [path for path in map(str, source_paths(reads)) if path not in files]
    return found.digests()


def _users_files() -> set[Path]:
    """Return the files that `import_file` has loaded, with their imports."""
    return {file for main in _imported for file in source_paths(_read_through(main))}


def _forget_outdated() -> None:
    """Drop each loaded file that has changed, or has read something that has."""
    outdated = {file for file in _users_files() if changed(_read_through(str(file)))}
    for name, module in sys.modules.copy().items() if outdated else ():
        if file_of(module) in outdated and name != "__main__":
            _drop_module(name)
    for file in map(str, outdated):
        _reads.pop(file, None)
        _read_while_loading.pop(file, None)
        _imported.discard(file)


def _forget_namesake(name: str) -> None:
    """Drop a user's module whose name now means the file in another folder."""
    top = name.partition(".")[0]
    if str(held := file_of(sys.modules.get(top))) not in _reads or held not in _users_files():
        return
    found = PathFinder.find_spec(top)
    if found and found.origin and Path(found.origin).resolve() != held:
        for each in [each for each in sys.modules if each.partition(".")[0] == top]:
            _drop_module(each)


def _drop_module(name: str) -> None:
    del sys.modules[name]
    package, _, child = name.rpartition(".")
    if package in sys.modules:
        vars(sys.modules[package]).pop(child, None)


def _roots(path: Path) -> list[Path]:
    """Return the folders to search for a file's imports: above its outermost package, then beside it."""
    root = path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    return list(dict.fromkeys([root, path.parent]))


def _module_name(path: Path, root: Path) -> str | None:
    if path.suffix != ".py" or not path.is_relative_to(root):
        return None
    parts = path.relative_to(root).with_suffix("").parts
    parts = parts[:-1] if parts[-1] == "__init__" else parts
    return ".".join(parts) if parts and not any("." in part for part in parts) else None


def _is_free(name: str, root: Path) -> bool:
    """Return whether importing `name` from `root` would hide no library, as a user's `random.py` would."""
    top = name.partition(".")[0]
    if top in sys.modules:
        file = file_of(sys.modules[top])
    else:
        spec = importlib.util.find_spec(top)
        file = Path(spec.origin).resolve() if spec and spec.origin else None
        if file is None:
            return True
    return file in (root / f"{top}.py", root / top / "__init__.py") or file in _users_files()


@contextlib.contextmanager
def _searching_first(roots: list[Path]) -> Iterator[None]:
    """Put `roots` first on the path, as for a script; afterwards last, where they hide no library."""
    folders = [str(root) for root in roots]
    sys.path[:0] = folders
    importlib.invalidate_caches()
    # Bytecode is keyed by size and whole seconds, and so can miss a quick edit.
    writing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = writing
        for folder in folders:
            with contextlib.suppress(ValueError):
                sys.path.remove(folder)
            if folder not in sys.path:
                sys.path.append(folder)
                _appended.add(folder)


def _execute(name: str, path: Path) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        with io.open_code(str(path)) as file:
            source = file.read()
        exec(compile(source, path, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module
