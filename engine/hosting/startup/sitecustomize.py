"""Starts the recorder in every Python that a bot runs. `DependencyFile` puts this folder on PYTHONPATH."""

import contextlib
import importlib.util
import os
import sys
from pathlib import Path

_FOLDER = Path(__file__).parent
sys.path[:] = [entry for entry in sys.path if Path(entry) != _FOLDER]

# Under its usual name, so that a process that goes on to import Plymark wraps each function once.
_spec = importlib.util.spec_from_file_location(
    "plymark.engine.hosting.recorder", _FOLDER.with_name("recorder.py")
)
if _spec and _spec.loader and sys.version_info >= (3, 9):
    _recorder = sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(_recorder)
    _recorder.count_as_own(os.environ.get("PLYMARK_OWN_PACKAGE", ""))
    _recorder.write_uses_to(os.environ.get("PLYMARK_DEPENDENCY_FILE", os.devnull))

# Run the file of this name that this one hides, if there is one.
_this = sys.modules.pop("sitecustomize")
with contextlib.suppress(ImportError):
    importlib.import_module("sitecustomize")
sys.modules.setdefault("sitecustomize", _this)
