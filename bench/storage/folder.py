"""A job's folder: locked while the job runs, and taken up again only by the very same job."""

import contextlib
import functools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from filelock import FileLock, Timeout
from msgspec.structs import replace

from ...agents.bots.calls import Calls, StoppedError
from ...engine.errors import PlymarkError
from ...engine.hosting.dependencies import changed, describe
from ..settings import StrPath, flag
from .call_log import CALLS, CallRow, keep_replies, resume_count, usage_of
from .job_dependencies import JobDependencies
from .journal import Journal, Row
from .manifest import KINDS, Header, Manifest, Usage, read_stored, to_data
from .text_files import write_whole


@dataclass
class Folder(Generic[Manifest]):
    path: Path | None
    """The path is None if the job stores nothing."""
    manifest: Manifest
    dependencies: JobDependencies
    usage: Callable[[], dict[str, Usage]] = dict
    _is_saved: bool = False

    def save(self, **changes: Any) -> Manifest:
        """Write the manifest. That comes before any journal: from then on, what a crash leaves resumes."""
        self._is_saved = False  # Else reading the dependencies would save a second time.
        self.manifest = self.dependencies.added_to(replace(self.manifest, usage=self.usage(), **changes))
        self._is_saved = True
        if self.path:
            text = json.dumps(to_data(self.manifest), indent=2, allow_nan=False)
            write_whole(self.path / self.manifest.KIND.manifest, text + "\n")
        return self.manifest

    def save_new_dependencies(self) -> None:
        if self._is_saved:
            self.save()

    @contextlib.contextmanager
    def counting(self, calls: Calls) -> Iterator[None]:
        """Store the count of calls, even if the job stops. A resumed job keeps its `--concurrency`."""
        calls.restrict(self.manifest.concurrency)
        keep_replies(calls, self.journal(CALLS, CallRow))
        resume_count(calls, self.manifest.usage)
        self.usage = functools.partial(usage_of, calls)
        self.manifest = replace(self.manifest, concurrency=calls.concurrency)
        try:
            yield
        except BaseException as error:
            if self._is_saved:
                with contextlib.suppress(PlymarkError):
                    self.save()
            if isinstance(error, StoppedError) and self.path:
                advice = f"To ask the rest, repeat the command with --out {self.path} --resume"
                raise StoppedError(f"{error} {advice}") from None
            raise

    def journal(self, name: str, row: type[Row]) -> Journal[Row] | None:
        return self.path and Journal(self.path / name, row)


@contextlib.contextmanager
def open_folder(
    out: StrPath | None, asked: Manifest, resume: bool, dependencies: JobDependencies
) -> Iterator[Folder[Manifest]]:
    """Hold a folder for the job that `asked` describes. It may hold that job already only under `resume`."""
    kind = asked.KIND
    if out is None:
        if resume:
            raise PlymarkError(f"--resume needs the {kind.noun}'s folder: give it as --out.")
        yield Folder(None, asked, dependencies)
        return
    with locked(path := Path(out)):
        held = next((each for each in KINDS if (path / each.manifest).exists()), None)
        if held and not (resume and held == kind):
            finish = f", or finish that {kind.noun} with --resume" if held == kind else ""
            raise PlymarkError(
                f"{path} already holds a {held.noun} ({held.manifest}). Choose another --out{finish}."
            )
        if not held and (table := next(filter(Path.exists, map(path.joinpath, (*kind.tables, CALLS))), None)):
            raise PlymarkError(f"{path} already holds a {table.name}. Choose another --out.")
        folder = Folder(path, _resumed(path, asked, dependencies) if held else asked, dependencies)
        with dependencies.calling(folder.save_new_dependencies):
            yield folder


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    is_new = not folder.exists()
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise PlymarkError(
            f"Another run is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    except FileExistsError:
        raise PlymarkError(f"{folder} is a file, and --out takes a folder.") from None
    except OSError as error:
        raise PlymarkError(f"Cannot write to {folder}: {error.strerror}. Choose another --out.") from None
    try:
        yield
    finally:
        lock.release()
        if is_new:
            remove_if_unused(folder)


def is_unfinished(folder: Path) -> bool:
    for kind in KINDS:
        with contextlib.suppress(PlymarkError):
            return not read_stored(folder / kind.manifest, Header, kind.format).complete
    return False


def remove_if_unused(folder: Path) -> None:
    """Remove a folder that holds nothing, or only its lock."""
    with contextlib.suppress(OSError):
        if {path.name for path in folder.iterdir()} <= {".lock"}:
            (folder / ".lock").unlink(missing_ok=True)
            folder.rmdir()


def _resumed(folder: Path, asked: Manifest, dependencies: JobDependencies) -> Manifest:
    stored = read_stored(folder / asked.KIND.manifest, type(asked), asked.KIND.format)
    if not any(spec.inputs for spec in stored.specs):
        # An earlier release stored no digests of them.
        asked = replace(asked, specs=[replace(spec, inputs=[]) for spec in asked.specs])
    if stored.dependencies is None:
        # Older folders computed the rules version in another way. `source_digest` covers the rules' files.
        asked = replace(asked, rules_version=stored.rules_version)
    read = dependencies.stored_in(stored)
    # Only the files that a spec names are known before its bot starts.
    counts = [len(spec.files) for spec in asked.specs] + [0] * len(stored.specs)
    named = [
        replace(spec, files=spec.files[:count]) for spec, count in zip(stored.specs, counts, strict=False)
    ]
    before, now = _deciding(replace(stored, specs=named)), _deciding(asked)
    if (before["the game"], before["the list of agents"]) == (now["the game"], now["the list of agents"]):
        for name in changed(read):
            raise _cannot_resume(folder, f"{describe(name)} has changed")
    for name in before | now:
        if before.get(name) != now.get(name):
            was = f"{name} was {before.get(name)!r}, and is now {now.get(name)!r}"
            change = f"{name} has changed" if name.startswith(("the file", "the code")) else was
            if name == "the list of agents":
                change = _other_inputs(stored, asked) or change
            raise _cannot_resume(folder, change)
    dependencies.read.add(read)
    return stored


def _cannot_resume(folder: Path, change: str) -> PlymarkError:
    return PlymarkError(
        f"Cannot resume {folder}: {change}. Put that back, or start again with another --out."
    )


def _other_inputs(before: Header, now: Header) -> str:
    """Say which files a sweep's glob has gained or lost since the job began."""
    old, new = ([file.name for spec in each.specs for file in spec.inputs] for each in (before, now))
    gone, added = ([*dict.fromkeys(each for each in a if each not in b)] for a, b in ((old, new), (new, old)))
    parts = [
        f"{what} {', '.join(paths[:3])}" + (f" and {len(paths) - 3} more" if paths[3:] else "")
        for what, paths in (("now has", added), ("no longer has", gone))
        if paths
    ]
    return f"the sweep {', and '.join(parts)}" if parts else ""


def _deciding(manifest: Header) -> dict[str, Any]:
    """Return all that decides a job's results, keyed by the name that a message gives it."""
    facts = {
        "the game": manifest.game,
        "the game's rules version": manifest.rules_version,
        "the file of the game": manifest.source_digest,
        "Plymark's version": manifest.versions.get("plymark"),
        "--seed": manifest.seed,
        "--timeout": manifest.timeout,
        "the list of agents": [spec.agent for spec in manifest.specs],
        **{flag(name): value for name, value in manifest.request.items()},
    }
    for spec in manifest.specs:
        facts[f"the spec of {spec.agent}"] = spec.spec
        facts[f"the code of {spec.agent}"] = spec.code
        for file in spec.files:
            facts.setdefault(f"the file {file.name} of {spec.agent}", []).append(file.sha256)
        facts |= {f"the file {file.name}": file.sha256 for file in spec.inputs}
    return facts
