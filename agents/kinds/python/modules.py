"""Finds a Python bot's module, and pickles a bot for another process. Nothing here runs the bot."""

import importlib.machinery
import sys
from collections.abc import Collection
from pathlib import Path

import cloudpickle

from ....engine.errors import PlymarkError
from ...specs.spec import AgentSpec

FILE_KIND = "python"
MODULE_KIND = "py"


def search_path(spec: AgentSpec) -> list[str]:
    """Return the `sys.path` for a bot: ours, and for a module also the folder where it was named."""
    folders = [*sys.path, spec.folder] if spec.kind == MODULE_KIND else sys.path
    # An editable install puts an entry there that is not a folder.
    return [str(Path(entry).absolute() if Path(entry).exists() else entry) for entry in folders]


def pickled_spec(spec: AgentSpec, files: Collection[Path] = ()) -> bytes:
    """Pickle a spec with the code of `files`, and with an object's module if no import could find it."""
    paths = {str(path) for path in files}
    namespaces = {
        name: getattr(module, "__dict__", {}) for name, module in sys.modules.copy().items() if paths
    }
    names = {
        name
        for name, each in namespaces.items()
        if each.get("__file__") in paths and each["__name__"] == name
    }
    home = getattr(spec.target, "__module__", "") if spec.is_object else ""
    if home in sys.modules and module_file(home, search_path(spec)) is None:
        names.add(home)
    modules = [sys.modules[name] for name in names - cloudpickle.list_registry_pickle_by_value()]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(spec)
    except Exception as error:
        raise PlymarkError(
            f"{spec.label} runs in a process of its own, and cannot be pickled to go there: {error}. "
            "Make it a class that opens such things in __init__, and pass the class."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def module_file(name: str, path: list[str]) -> Path | None:
    """Return the file that a new process would import as `name`, without importing its packages."""
    if name == "__main__":
        return None
    first, *rest = name.split(".")
    found = importlib.machinery.PathFinder.find_spec(first, path)
    for finder in sys.meta_path:  # Editable installs have finders of their own.
        found = found or finder.find_spec(first, None)
    for part in rest:
        if found is None or found.submodule_search_locations is None:
            return None
        found = importlib.machinery.PathFinder.find_spec(part, list(found.submodule_search_locations))
    return Path(found.origin) if found and found.origin else None
