"""What a match's folder holds, and how to read it back."""

import collections
import shlex
from pathlib import Path

from msgspec import field

from ....engine.notation import write_line
from ...statistics.ratings import Elo, Rating
from ...storage.journal import Journal
from ...storage.manifest import MATCH, Header, damaged, load_manifest
from ..games import DRAW, GameRow
from ..last_mistake import SEATS
from .pairings import Pair, Pairing, Standing

GAMES, ANSWERS = MATCH.tables
GAME_COLUMNS = GameRow.__struct_fields__[: GameRow.__struct_fields__.index("seed") + 1]
ANSWER_COLUMNS = ("position", "move", "status", "choices", "detail", "drew_random", "stateless")


class MatchManifest(Header, frozen=True, kw_only=True):
    KIND = MATCH

    exact: bool
    max_plies: int
    openings: list[str] | None
    pairings: list[Pairing]
    pairs: list[Pair]
    standings: list[Standing]
    random_openings: bool = False
    balanced: bool = False
    unproved_openings: int = 0
    """The balanced openings that are not proved drawn."""
    ratings: list[Rating] = field(default_factory=list)
    first_move: Elo | None = None

    def __post_init__(self) -> None:
        named = {label for each in self.pairings for label in (each.first, each.second)}
        named |= {label for each in self.pairs for label in (each.agent, each.opponent)}
        if self.complete and named != {spec.agent for spec in self.specs}:
            raise ValueError("its results are not those of its agents")
        if self.ratings and sorted(each.agent for each in self.ratings) != sorted(named):
            raise ValueError("its ratings are not those of its agents")


def read_match(folder: Path) -> tuple[MatchManifest, list[GameRow]]:
    manifest = load_manifest(folder, MatchManifest)
    if manifest.exact:
        return manifest, []
    rows = list(Journal(path := folder / GAMES, GameRow).read())
    if len(rows) != (played := sum(pairing.games or 0 for pairing in manifest.pairings)):
        raise damaged(path, f"it has {len(rows)} of {played} games")
    found = collections.Counter((row.first, row.second, row.result) for row in rows)
    for each in manifest.pairings:
        told = [each.first_wins.count, each.second_wins.count, each.draws.count]
        if [found[each.first, each.second, result] for result in (*SEATS, DRAW)] != told:
            raise damaged(path, f"{each.first}'s games with {each.second} contradict {MATCH.manifest}")
    if manifest.format == 1:
        for row in rows:
            try:
                row.moves = write_line(shlex.split(row.moves))
            except ValueError as error:
                raise damaged(path, f"the moves of game {row.game}: {error}") from None
    return manifest, rows
