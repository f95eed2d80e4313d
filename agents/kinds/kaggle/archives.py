"""Finds the file that a Kaggle submission starts from, which may be in an archive."""

import contextlib
import itertools
import os
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from ....engine.cache import cache_folder
from ....engine.errors import PlymarkError, quoted
from ....engine.hosting.dependencies import digest_files

ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar")
_MOST_BYTES = 2 << 30
_MOST_FILES = 50_000


def unpack(submission: Path) -> Path:
    """Return the Python file to run. An archive is unpacked once, into the cache."""
    if not submission.name.lower().endswith(ARCHIVE_SUFFIXES):
        return submission
    folder = cache_folder("submissions") / digest_files([submission])
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            try:
                _extract(submission, whole := Path(scratch, "files").resolve())
            except (tarfile.TarError, zlib.error, EOFError, OSError, ValueError) as error:
                cause = str(error).partition(":\n")[0]
                raise PlymarkError(f"Cannot unpack {submission.name} as a tar archive: {cause}.") from None
            with contextlib.suppress(OSError):  # Another worker was quicker.
                whole.rename(folder)
    if (main := folder / "main.py").is_file():
        return main
    message = f"{submission.name} has no main.py at its top, which is what Kaggle runs."
    if nested := next(folder.glob("*/main.py"), None):
        message += f" Make the archive from inside the folder {quoted(nested.parent.name)}."
    raise PlymarkError(message)


def _extract(submission: Path, folder: Path) -> None:
    """Write plain files only, with a copy for each link, so that nothing can lead out of `folder`.

    `extractall` is safe only with `filter`, which Python has from 3.11.4.
    """
    with tarfile.open(submission) as archive:
        _check_size(member.size for member in archive)
        files = [member for member in archive if not member.isdir()]
        _check_size(_content(archive, member).seek(0, os.SEEK_END) for member in files)
        for member in files:
            if not (path := (folder / member.name.lstrip("/")).resolve()).is_relative_to(folder):
                raise tarfile.TarError(f"{quoted(member.name)} would be outside the destination")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as copy:
                shutil.copyfileobj(_content(archive, member), copy)
            path.chmod(member.mode & 0o755 | 0o600)


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    with contextlib.suppress(KeyError, RecursionError):  # A link to nothing, or to itself.
        if content := archive.extractfile(member):
            return content
    raise tarfile.TarError(f"{quoted(member.name)} is neither a file nor a link to a file in the archive")


def _check_size(sizes: Iterable[int]) -> None:
    for count, total in enumerate(itertools.accumulate(sizes), 1):
        if total > _MOST_BYTES or count > _MOST_FILES:
            raise tarfile.TarError(
                f"it holds over {_MOST_BYTES >> 30} GB or {_MOST_FILES:,} files. "
                "Unpack it yourself, and give its main.py"
            )
