"""Seeds the global random generators of Python, NumPy, Numba and PyTorch."""

import contextlib
import pickle
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ....engine.hosting.recorder import after_import


class HostSeeds:
    """Seeds the generators of a process that runs only the bot.

    PyTorch is also seeded as soon as it is imported, so that a new network's weights repeat.
    """

    def __init__(self) -> None:
        self._seed = 0
        after_import("torch", lambda torch: getattr(torch, "manual_seed", int)(self._seed % 2**64))

    def seed(self, seed: int) -> None:
        self._seed = seed
        _seed_all_but_torch(seed)
        if manual_seed := getattr(sys.modules.get("torch"), "manual_seed", None):
            manual_seed(seed % 2**64)


def seed_borrowed(seed: int) -> None:
    """Seed the generators of the caller's process. Use it only within `borrowed_generators`."""
    _seed_all_but_torch(seed)
    for generator in _torch_generators():
        generator.manual_seed(seed % 2**64)


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Restore the generators afterwards, so that a training loop does not repeat its random numbers."""
    python, numpy = random.getstate(), np.random.get_state()
    torch = [(generator, generator.get_state()) for generator in _torch_generators()]
    numba = [(helper, pointer, helper.rnd_get_state(pointer)) for helper, pointer in _numba_generators()]
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        for generator, state in torch:
            generator.set_state(state)
        for helper, pointer, state in numba:
            helper.rnd_set_state(pointer, state)


def global_states() -> list[Any]:
    """Return the state of each generator, in a form that can be compared."""
    torch = [bytes(generator.get_state().tolist()) for generator in _torch_generators()]
    numba = [helper.rnd_get_state(pointer) for helper, pointer in _numba_generators()]
    return [random.getstate(), pickle.dumps(np.random.get_state()), *torch, *numba]


def _seed_all_but_torch(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    for offset, (helper, pointer) in enumerate(_numba_generators()):
        helper.rnd_seed(pointer, (seed + offset) % 2**32)


def _numba_generators() -> list[tuple[Any, int]]:
    """Return the generators that compiled code uses for `numpy.random` and `random`, with their module."""
    if not (helper := sys.modules.get("numba._helperlib")):
        return []
    return [(helper, helper.rnd_get_np_state_ptr()), (helper, helper.rnd_get_py_state_ptr())]


def _torch_generators() -> list[Any]:
    """Return the generators in use. `torch.manual_seed` would also seed some that we cannot restore."""
    torch: Any = sys.modules.get("torch")
    return [torch.default_generator, *torch.cuda.default_generators] if hasattr(torch, "cuda") else []
