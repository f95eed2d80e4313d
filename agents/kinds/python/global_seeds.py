"""Seeds the global random generators of Python, NumPy and PyTorch."""

import contextlib
import pickle
import random
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import numpy as np


class HostSeeds:
    """Seeds the generators of a process that runs only the bot.

    PyTorch is also seeded as soon as it is imported, so that a new network's weights repeat.
    """

    def __init__(self) -> None:
        self._seed = 0
        sys.meta_path.insert(0, self)

    def seed(self, seed: int) -> None:
        self._seed = seed
        _seed_python_and_numpy(seed)
        if manual_seed := getattr(sys.modules.get("torch"), "manual_seed", None):
            manual_seed(seed % 2**64)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None, /) -> ModuleSpec | None:
        found = PathFinder.find_spec(name, path) if name == "torch" else None
        if found and (loader := found.loader):
            execute = loader.exec_module

            def execute_and_seed(module: Any) -> None:
                execute(module)
                getattr(module, "manual_seed", int)(self._seed % 2**64)

            loader.exec_module = execute_and_seed
        return found


def seed_borrowed(seed: int) -> None:
    """Seed the generators of the caller's process. Use it only within `borrowed_generators`."""
    _seed_python_and_numpy(seed)
    for generator in _torch_generators():
        generator.manual_seed(seed % 2**64)


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Restore the generators afterwards, so that a training loop does not repeat its random numbers."""
    python, numpy = random.getstate(), np.random.get_state()
    torch = [(generator, generator.get_state()) for generator in _torch_generators()]
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        for generator, state in torch:
            generator.set_state(state)


def global_states() -> list[Any]:
    """Return the state of each generator, in a form that can be compared."""
    torch = [bytes(generator.get_state().tolist()) for generator in _torch_generators()]
    return [random.getstate(), pickle.dumps(np.random.get_state()), *torch]


def _seed_python_and_numpy(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _torch_generators() -> list[Any]:
    """Return the generators in use. `torch.manual_seed` would also seed some that we cannot restore."""
    torch: Any = sys.modules.get("torch")
    return [torch.default_generator, *torch.cuda.default_generators] if hasattr(torch, "cuda") else []
