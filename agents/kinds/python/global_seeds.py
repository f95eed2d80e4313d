"""The generators that a Python bot draws from without being handed one: Python's, NumPy's and PyTorch's."""

import contextlib
import pickle
import random
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

import numpy as np


class HostSeeds:
    """For a process that is the bot's alone. PyTorch is seeded as soon as it is imported, for the weights of
    a network that is made right after."""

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
    """In the caller's process, within `borrowed_generators`."""
    _seed_python_and_numpy(seed)
    for generator in _torch_generators():
        generator.manual_seed(seed % 2**64)


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Puts them back as they were, or else a training loop would draw the same numbers after each grading."""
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
    """Those in use. `torch.manual_seed` would also reach devices whose state we cannot put back."""
    torch: Any = sys.modules.get("torch")
    return [torch.default_generator, *torch.cuda.default_generators] if hasattr(torch, "cuda") else []
