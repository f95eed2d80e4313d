"""The file that a Kaggle submission starts from, which may be in an archive."""

import contextlib
import tarfile
import tempfile
import zlib
from pathlib import Path

from ....engine.cache import cache_folder
from ....engine.errors import PlymarkError
from ....engine.hosting.sources import digest_files

_ARCHIVES = (".tar.gz", ".tgz", ".tar")
_MOST_BYTES = 2 << 30
_MOST_FILES = 50_000


def unpack(submission: Path) -> tuple[Path, list[str]]:
    """The Python file to run, and warnings. An archive is unpacked once, into the cache."""
    if not submission.name.lower().endswith(_ARCHIVES):
        return submission, []
    folder = cache_folder("submissions") / digest_files([submission])
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _extract(submission, whole := Path(scratch, "files"))
            with contextlib.suppress(OSError):  # Another worker was quicker.
                whole.rename(folder)
    if (main := folder / "main.py").is_file():
        return main, []
    if len(nested := list(folder.glob("*/main.py"))) == 1:
        inside = nested[0].parent.name
        return nested[0], [f"Its main.py is in the folder {inside}. Kaggle needs it at the archive's top."]
    raise PlymarkError(f"{submission.name} has no main.py at its top, which is what Kaggle runs.")


def _extract(submission: Path, folder: Path) -> None:
    try:
        with tarfile.open(submission) as archive:
            size = 0
            for count, member in enumerate(archive, 1):
                size += member.size
                if size > _MOST_BYTES or count > _MOST_FILES:
                    raise PlymarkError(
                        f"{submission.name} holds over {_MOST_BYTES >> 30} GB or {_MOST_FILES:,} files. "
                        "Unpack it, and name its main.py."
                    )
            archive.extractall(folder, filter="data")
    except (tarfile.TarError, zlib.error, EOFError, OSError) as error:
        cause = str(error).partition(":\n")[0]
        raise PlymarkError(f"Cannot unpack {submission.name} as a tar archive: {cause}.") from None
