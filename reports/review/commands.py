"""The commands that go on from a review."""

from typing import Any

from ...bench.commands.review.results import GameReview, ReviewManifest
from ...engine.notation import write_line
from ..commands import command_line, has_spec, limit_words

EASY_SCORE = 0.3


def line_command(manifest: ReviewManifest, game: GameReview) -> str:
    opening = ["--position", game.opening] if game.opening else []
    return _command(manifest, "play", *opening, "--line", write_line(game.moves))


def position_command(manifest: ReviewManifest, position: str) -> str:
    return _command(manifest, "play", "--position", position)


def tune_command(manifest: ReviewManifest, spec: str) -> str:
    return _command(manifest, "tune", "--metric", "score", "--versus", spec, "--target", f"easy={EASY_SCORE}")


def _command(manifest: Any, name: str, *words: str) -> str:
    """Return the command, or "" if only Python can name the game."""
    every = ["plymark", name, manifest.game, *words, *limit_words(manifest, "max_positions")]
    return command_line(every) if has_spec(manifest.game) else ""
