"""What a bot needs in order to run. Nothing here runs the bot."""

from pathlib import Path

from ...engine.errors import PlymarkError
from ...engine.hosting.sources import local_files
from ..kinds.python.bot import batch_function
from ..kinds.python.modules import pickled_spec
from ..kinds.registry import kind_of
from ..specs.spec import AgentSpec

__all__ = ["batch_function", "missing_requirement", "pickled_spec", "source_files"]


def source_files(spec: AgentSpec) -> list[Path]:
    """Return the user's files that define a bot, the main one first. A notebook's function has none."""
    if not spec.is_bot:
        return []
    kind = kind_of(spec)
    named = filter(Path.is_file, kind.named_files(spec))
    return list(dict.fromkeys(file for path in named for file in local_files(path, bot=kind.is_portable)))


def missing_requirement(spec: AgentSpec) -> str | None:
    """Return a message that says what this machine lacks to run a bot, or None."""
    try:
        kind_of(spec).check(spec)
    except PlymarkError as error:
        return str(error)
    return None
