"""Observe whether a Python bot draws random numbers, and whether it keeps state between calls."""

import contextlib
import functools
import gc
import itertools
import os
import pickle
import random
import sys
import types
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ....engine.hosting.recorder import is_library
from .global_seeds import global_states

_LARGEST_STATE_BYTES = 500_000
"""A larger state would be too slow to compare after every call, so it is taken to change."""
_GENERATOR_TYPES = (random.Random, np.random.RandomState, np.random.Generator, np.random.BitGenerator)
_FUNCTION_CACHE = type(functools.cache(len))


class Watch:
    """Compares a bot's generators and data before and after each of its calls."""

    def __init__(self, functions: Sequence[Any], rngs: Sequence[Any], *, may_keep_state: bool) -> None:
        """`functions` are what we call, with their options, and `rngs` are the generators that we pass."""
        self._functions = functions
        self._harmless_caches: dict[Any, int] = {}
        self._generators = list({*(rng.bit_generator for rng in rngs), *_all_generators()})
        self._state = None if may_keep_state else self._checksum()
        self._modules = set(sys.modules)
        self._drew = False

    @contextlib.contextmanager
    def call(self) -> Iterator[None]:
        """Watch one call or reset. The generators must be seeded already."""
        before = self._generator_states()
        with _entropy_requests() as requests:
            try:
                yield
            finally:
                self._drew = self._drew or bool(requests) or self._generator_states() != before

    def take_facts(self) -> dict[str, Any]:
        """Return the fields for the reply to the latest move. A draw in the reset before it counts."""
        if self._state is not None and (self._imported_own_code() or self._checksum() != self._state):
            self._state = None
        drew, self._drew = self._drew, False
        return {"drew_random": drew, "stateless": self._state is not None}

    def _generator_states(self) -> list[Any]:
        return [*global_states(), *map(_state_of, self._generators)]

    def _imported_own_code(self) -> bool:
        """Return whether it imported a file of its own during a call. No snapshot reaches that file."""
        if len(sys.modules) == len(self._modules):
            return False
        before, self._modules = self._modules, set(sys.modules)
        return not all(_is_library(name, ()) for name in self._modules - before)

    def _checksum(self) -> int | None:
        snapshot = _Snapshot({_package(function) for function in self._functions}, self._harmless_caches)
        try:
            snapshot.dump(self._functions)
        except Exception:  # Its data is too large, or holds something that hides its state, such as a file.
            return None
        return snapshot.checksum


def _all_generators() -> list[Any]:
    """Return every generator in this process, wherever the bot keeps it. NumPy's hold a `BitGenerator`."""
    objects = gc.get_objects()
    classes = {
        cls
        for cls in set(map(type, objects))
        if issubclass(cls, random.Random | np.random.BitGenerator)
        and not issubclass(cls, random.SystemRandom)
    }
    # `global_states` has these two.
    known = id(vars(random)["_inst"]), id(vars(np.random)["get_bit_generator"]())
    return [each for each in objects if type(each) in classes and id(each) not in known]


def _state_of(generator: Any) -> Any:
    return (
        random.Random.getstate(generator)
        if isinstance(generator, random.Random)
        else pickle.dumps(generator.state)
    )


class _Snapshot(pickle.Pickler):
    """A checksum of all the data that some functions can reach, outside of installed libraries."""

    def __init__(self, own_packages: set[str], harmless_caches: dict[Any, int]) -> None:
        super().__init__(self, pickle.HIGHEST_PROTOCOL)
        self._own_packages, self._harmless_caches = own_packages, harmless_caches
        self._size = 0
        self._module_data: dict[int, dict[str, Any]] = {}
        self.checksum = 0

    def write(self, data: Any) -> None:
        self._size += memoryview(data).nbytes
        if self._size > _LARGEST_STATE_BYTES:
            raise OverflowError
        self.checksum = zlib.crc32(bytes(data), self.checksum)

    def reducer_override(self, obj: Any) -> Any:
        """Pickle would save code by its name. This saves the data that the code can reach."""
        if obj is object or (held := self._data_of(obj)) is None:
            return NotImplemented
        return object, (), held

    def _data_of(self, obj: Any) -> list[Any] | None:
        if isinstance(obj, _GENERATOR_TYPES):
            return []
        if isinstance(obj, types.ModuleType):
            return [] if self._is_library(obj.__name__) else self._globals(vars(obj))
        if isinstance(obj, types.FunctionType):
            cells = [gc.get_referents(cell) for cell in obj.__closure__ or ()]
            own = None if self._is_library(obj.__globals__.get("__name__", "")) else obj.__globals__
            return [cells, obj.__defaults__, obj.__kwdefaults__, vars(obj), own and self._globals(own)]
        if isinstance(obj, type):
            return (
                [] if self._is_library(obj.__module__) else [obj.__bases__, _without_dunder_data(vars(obj))]
            )
        if isinstance(obj, _FUNCTION_CACHE):
            return [obj.__wrapped__, _mutable_results(obj, self._harmless_caches)]
        if isinstance(obj, types.BuiltinFunctionType):
            return [obj.__self__]
        if isinstance(obj, types.MethodType | property | classmethod | staticmethod | types.MappingProxyType):
            return gc.get_referents(obj)
        if isinstance(obj, functools.cached_property):
            return [obj.func]
        if isinstance(obj, types.MemberDescriptorType) or type(obj).__module__ == "typing":
            return []
        return None

    def _globals(self, names: Mapping[str, Any]) -> list[Any]:
        if not str(names.get("__file__") or ".py").endswith(".py"):
            raise TypeError("Compiled code hides its state.")
        if id(names) not in self._module_data:
            self._module_data[id(names)] = _without_dunder_data(names)
        return [self._module_data[id(names)]]

    def _is_library(self, module: str) -> bool:
        return _is_library(module, tuple(self._own_packages))


@functools.cache
def _is_library(module: str, own_packages: tuple[str, ...]) -> bool:
    """Return whether a module is Python's, Plymark's or installed. A bot's own package never is."""
    package = module.partition(".")[0]
    if package in own_packages or package not in sys.modules or package == "__main__":
        return False
    file = vars(sys.modules[package]).get("__file__")
    return package == "plymark" or (is_library(str(file)) if file else package in sys.stdlib_module_names)


def _package(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _without_dunder_data(names: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out Python's own bookkeeping, such as `__builtins__` and `_abc_impl`, but not special methods."""
    return {
        name: value
        for name, value in names.items()
        if name != "_abc_impl" and (not name.endswith("__") or isinstance(value, types.FunctionType))
    }


def _mutable_results(cached_function: Any, harmless: dict[Any, int]) -> list[Any]:
    """A `functools.cache` of numbers changes no answer. One that holds an object, such as an engine, may.

    `harmless` has each cache's count of misses when it last held nothing mutable, to save looking again.
    """
    info = cached_function.cache_info()
    new = info.misses - harmless.get(cached_function, 0)
    if new == 0:
        return []
    held = gc.get_referents(cached_function)
    cache = next(each for each in held if type(each) is dict and each is not vars(cached_function))
    if info.maxsize is None:
        results = itertools.islice(reversed(cache.values()), new if new > 0 else None)
    else:  # A bounded cache refers to its keys and results directly.
        own = set(map(id, (cache, vars(cached_function), cached_function.__wrapped__)))
        results = (each for each in held if id(each) not in own and type(each) is not object)
    if not (mutable := [each for each in results if not _is_immutable(each)]):
        harmless[cached_function] = info.misses
    return mutable


def _is_immutable(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_immutable, value))
    return isinstance(value, type) or _is_hashed_by_value(type(value))


def _is_hashed_by_value(cls: type) -> bool:
    return cls is type(None) or cls.__hash__ not in (None, object.__hash__)


@contextlib.contextmanager
def _entropy_requests() -> Iterator[list[object]]:
    """Record each request for the system's randomness, which is how an unseeded generator starts."""
    requests: list[object] = []
    urandom, seed = os.urandom, random.Random.seed

    def recorded_urandom(size: int) -> bytes:
        requests.append(size)
        return urandom(size)

    def recorded_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        if a is None:
            requests.append(self)
        seed(self, a, version)

    def install(new_urandom: Any, new_seed: Any) -> None:
        # `secrets` and NumPy's `default_rng()` go through the name in `random`.
        os.urandom = random._urandom = new_urandom  # pyright: ignore[reportAttributeAccessIssue]
        random.Random.seed = new_seed

    install(recorded_urandom, recorded_seed)
    try:
        yield requests
    finally:
        install(urandom, seed)
