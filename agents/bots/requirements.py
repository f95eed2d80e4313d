"""What a bot needs in order to run. Nothing here runs the bot."""

from pathlib import Path

from ...engine.errors import PlymarkError
from ..kinds.python.bot import batch_function
from ..kinds.python.modules import pickled_spec
from ..kinds.registry import kind_of
from ..specs.spec import AgentSpec

__all__ = ["batch_function", "missing_requirement", "pickled_spec", "source_files"]


def source_files(spec: AgentSpec) -> list[Path]:
    """Return the files that a bot's spec names, the main one first. A notebook's function has none."""
    named = kind_of(spec).named_files(spec) if spec.is_bot else []
    return list(dict.fromkeys(path.resolve() for path in named if path.is_file()))


def missing_requirement(spec: AgentSpec) -> str | None:
    """Return a message that says what this machine lacks to run a bot, or None."""
    try:
        kind_of(spec).check(spec)
    except PlymarkError as error:
        return str(error)
    return None
