"""Numba kernels whose disk cache is never stale, shared half-written, or loaded damaged.

Each kernel gets a folder named for a digest of all the code and constants that it reaches, since Numba
itself watches only the kernel's own file. A lock covers loading and compiling. A checksum of the folder
is verified first, since damaged machine code can crash the process and not just raise.
"""

import functools
import hashlib
import inspect
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime.nrt import rtsys
from numba.extending import register_jitable

from ..cache import cache_folder
from ..errors import PlymarkError
from ..feedback import log

inlined: Callable[[Callable[..., Any]], Callable[..., Any]] = register_jitable(forceinline=True)
"""`register_jitable` for the small steps of a search, where passing arrays costs more than the step."""


class Kernel:
    """A function that is compiled, or loaded from the cache, at its first call."""

    def __init__(self, function: Callable[..., Any], name: str, options: dict[str, Any]) -> None:
        self._function = function
        self._name = name
        self._options = options
        self._compiled: Any = None

    def __call__(self, *args: Any) -> Any:
        if self._compiled is not None:
            try:
                return self._compiled(*args)
            except TypeError as error:
                if "No matching definition" not in str(error):
                    raise
        return self._load(tuple(numba.typeof(arg) for arg in args))(*args)

    def _load(self, signature: tuple[Any, ...]) -> Any:
        if vars(config)["DISABLE_JIT"]:
            raise PlymarkError(
                "NUMBA_DISABLE_JIT is set, and Plymark's searches run only compiled. Unset it."
            )
        folder = cache_folder("kernels") / f"{self._name}-{_source_digest(self._function, self._options)}"
        seal = folder / "checksum"
        with FileLock(f"{folder}.lock"):
            if folder.exists() and not (seal.exists() and seal.read_bytes() == _checksum(folder)):
                shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            compiled = self._compiled or self._dispatcher(folder)
            if not _load_cached(compiled, signature):
                _say_compiling()
                compiled._can_compile = True
                compiled.compile(signature)
                seal.write_bytes(_checksum(folder))
            # Other argument types must come back here, under the lock.
            compiled.disable_compile()
            self._compiled = compiled
        return compiled

    def _dispatcher(self, folder: Path) -> Any:
        # Numba reads the setting once, here; a user's own kernels keep theirs.
        settings: Any = vars(config)
        previous, settings["CACHE_DIR"] = settings["CACHE_DIR"], str(folder)
        try:
            return numba.njit(cache=True, nogil=True, error_model="numpy", **self._options)(self._function)
        finally:
            settings["CACHE_DIR"] = previous


def kernel(function: Callable[..., Any], *, variant: str = "", allocates: bool = True) -> Kernel:
    """Compile an entry point that Python calls. What it calls in turn is `register_jitable`.

    `variant` tells apart the kernels that one factory makes. `allocates=False`, for a kernel that makes
    no array, drops Numba's reference counting, which can cost more than the work in a search.
    """
    if variant:
        function.__qualname__ = f"{function.__name__}_{variant}"
    name = f"{function.__module__.removeprefix('plymark.')}.{function.__qualname__}"
    return Kernel(function, name, {} if allocates else {"_nrt": False})


@global_compiler_lock
def _load_cached(compiled: Any, signature: tuple[Any, ...]) -> bool:
    """Load a kernel from the cache, and return whether it was there.

    Numba's own loader first readies its whole compiler and imports SciPy, which is most of a short run's
    time.
    """
    rtsys.initialize(compiled.targetctx)
    if signature in compiled.overloads:  # Another thread was quicker.
        return True
    if code := compiled._cache._load_overload(signature, compiled.targetctx):
        compiled.add_overload(code)
    return code is not None


@functools.cache
def _say_compiling() -> None:
    log.info("Compiling for this machine. Later runs skip this.")


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.nb?")):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest().encode()


def _source_digest(function: Callable[..., Any], options: dict[str, Any]) -> str:
    digest = hashlib.sha256(repr((sys.version, numba.__version__, np.__version__, options)).encode())
    for part in _reached(function, set()):
        digest.update(part)
    return digest.hexdigest()[:16]


def _reached(value: Any, seen: set[int]) -> Iterator[bytes]:
    """Yield the code and constants that compiling `value` would build in."""
    value = getattr(value, "py_func", None) or getattr(value, "_defn", None) or value
    if isinstance(value, np.ndarray | np.generic):
        yield repr((value.dtype, value.shape)).encode() + value.tobytes()
    elif isinstance(value, int | float | str | np.dtype):
        yield repr(value).encode()
    elif isinstance(value, tuple):
        for item in value:
            yield from _reached(item, seen)
    elif isinstance(value, type):
        yield repr(getattr(value, "_fields", value.__name__)).encode()
    elif isinstance(value, FunctionType) and id(value) not in seen and _is_ours(value.__module__):
        seen.add(id(value))
        yield inspect.getsource(value).encode()
        names = sorted(set(_names(value.__code__)))
        used = [value.__globals__.get(name) for name in names]
        modules = [item for item in used if isinstance(item, ModuleType) and _is_ours(item.__name__)]
        used += [vars(module).get(name) for module in modules for name in names]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        yield from _reached((*used, value.__defaults__), seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] not in {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}
