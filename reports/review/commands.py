"""The commands that go on from a review."""

from ...bench.commands.review.results import GameReview, ReviewManifest
from ...engine.notation import write_line
from ..commands import game_command

EASY_SCORE = 0.3


def line_command(manifest: ReviewManifest, game: GameReview) -> str:
    opening = ["--position", game.opening] if game.opening else []
    return game_command(manifest, "play", *opening, "--line", write_line(game.moves))


def tune_command(manifest: ReviewManifest, spec: str) -> str:
    target = f"easy={EASY_SCORE}"
    return game_command(manifest, "tune", "--metric", "score", "--versus", spec, "--target", target)
