"""What a check did not look at, or took on trust."""

from collections.abc import Iterator

from ...bench.commands.check.results import GameCheck
from ..figures import listed

_GAPS = {
    "positions": "the optimal-move rate",
    "probes": "failed moves in probes",
    "blunders": "blunders",
    "openings": "optimal moves in the opening",
    "games": "whole games",
}


def coverage(game: GameCheck) -> Iterator[str]:
    gaps = [text for name, text in _GAPS.items() if name in game.not_covered]
    if game.stretch:
        gaps.insert(0, f"optimal moves before {game.stretch}")
    if game.probes and "lost" not in game.probes:
        gaps.append("lost positions")
    if game.games:
        gaps.append("play against other opponents")
    if not (game.census or "positions" in game.not_covered):
        gaps.append("positions outside the sample")
    if game.oracle and game.positions:
        yield f"The right moves are on the word of {game.oracle}, and are not proved."
    if gaps:
        remedy = " A new baseline covers more: record one with --update." if game.is_baseline_partial else ""
        yield f"Not covered: {listed(gaps, len(gaps))}.{remedy}"
