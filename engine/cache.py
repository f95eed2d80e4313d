"""Finds the cache folder. Everything in it can be made again."""

import atexit
import functools
import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

from .feedback import log


def cache_folder(*parts: str) -> Path:
    """Return a writable folder under `PLYMARK_CACHE_DIR`, or else under the user's cache."""
    root = os.environ.get("PLYMARK_CACHE_DIR") or platformdirs.user_cache_dir("plymark", appauthor=False)
    folder = _writable_root(root).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@functools.cache
def _writable_root(root: str) -> Path:
    try:
        Path(root).mkdir(parents=True, exist_ok=True)
        # Not `tempfile`, which on Windows may try names for hours (python/cpython#66305).
        (probe := Path(root, f"probe-{os.urandom(8).hex()}")).touch()
        probe.unlink()
        return Path(root).resolve()
    except OSError as error:
        log.warning(
            f"Cannot write to the cache folder {root} ({error.strerror}), so every run compiles again. "
            "Set PLYMARK_CACHE_DIR to a folder that you can write to."
        )
    temporary = tempfile.mkdtemp(prefix="plymark-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    # Workers inherit it, and so compile nothing a second time.
    os.environ["PLYMARK_CACHE_DIR"] = temporary
    return Path(temporary)


@functools.cache
def source_digest(*folders: Path) -> str:
    """Return a digest of the name and content of every file under the folders, for a cache's key."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            if path.parent.name != "__pycache__" and path.is_file():
                digest.update(path.relative_to(folder).as_posix().encode())
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
