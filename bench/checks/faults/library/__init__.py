"""The faults that a diagnosis can name. Each file here defines one, and needs no other change."""

import functools
import importlib
import pkgutil

from ..search import Search


@functools.cache
def all_faults() -> list[type[Search]]:
    """Return each file's FAULT."""
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return [importlib.import_module(f"{__name__}.{name}").FAULT for name in names]
