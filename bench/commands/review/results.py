"""A finished review, and reading one from its folder."""

from __future__ import annotations

import collections
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct, field

from ...inputs.records.record import Outcome
from ...inputs.text import read_text
from ...settings import StrPath
from ...statistics.rates import Rate
from ...storage.manifest import REVIEW, Header, Result, damaged, load_manifest, to_data, to_frame
from ...storage.text_files import write_whole

if TYPE_CHECKING:
    import pandas as pd

GAMES, WORK = REVIEW.tables
SHOWN_GAMES = 20
"""How many games a report shows."""
RATES = ("optimal", "decisive", "blunders")

Worth = Literal["win", "draw", "loss"]


class Skipped(Struct, frozen=True):
    source: str
    cause: str


class Mistake(Struct, frozen=True, gc=False, omit_defaults=True):
    """A move that is proved to lower the value for its player."""

    ply: int
    seat: Literal["first", "second"]
    position: str
    move: str
    was: Worth = field(name="from")
    to: Worth
    better: list[str] | None = None
    """The moves that are proved optimal. They are listed only in the games that a report shows."""


class GameReview(Struct, frozen=True):
    source: str
    first: str
    second: str
    opening: str
    """The position that the moves begin from, or empty for the game's start."""
    moves: list[str]
    result: Outcome | None
    finished: bool
    """Whether the rules ended the game. If not, `result` comes from the record."""
    values: list[Literal[1, 0, -1] | None]
    """The value for the first seat before each move and after the last. It is None where unknown."""
    unknown: int
    mistakes: list[Mistake]
    decided: int | None
    """The ply of the mistake after which the result stood."""
    blunders: list[int]
    """The ply of each blunder."""
    filled: int
    """How many forced moves the record left out."""
    termination: str = ""
    """Why a game stopped before its end, if the record says, such as `time forfeit`."""

    def __post_init__(self) -> None:
        plies = [mistake.ply for mistake in self.mistakes]
        if len(self.values) != len(self.moves) + 1 or self.decided not in (None, *plies):
            raise ValueError("its values and mistakes are not those of its moves")


class PlayerReview(Struct, frozen=True):
    player: str
    games: int
    moves: int
    unknown: int
    optimal: Rate
    decisive: Rate
    blunders: Rate
    """The share of blunders, among the positions in which some move is a blunder."""
    by_distance: dict[str, Rate]
    by_stage: dict[str, Rate]


class Trap(Struct, frozen=True):
    """A position in which players went wrong again and again."""

    position: str
    value: Worth
    count: int
    of: int
    move: str
    """The commonest mistake."""
    optimal: list[str]


class Candidate(Struct, frozen=True):
    spec: str
    bits: float
    """The mean of -log2 of the probability that it gives to the moves of held-out games."""
    worse: bool
    """Whether it is clearly worse than the best."""


class Strength(Struct, frozen=True):
    """The players beside the stand-in, on the same positions."""

    players: Rate
    stand_in: Rate
    differs: bool


class Fit(Struct, frozen=True):
    spec: str
    depth: int
    noise: float
    noise_low: float
    noise_high: float
    guard: bool
    players: list[str]
    games: int
    moves: int
    bits: float
    random_bits: float
    deepest: int
    """The last depth that was tried."""
    candidates: list[Candidate]
    """Best first."""
    decisive: Strength
    blunders: Strength


class ReviewManifest(Header, frozen=True, kw_only=True):
    KIND = REVIEW

    games: int = 0
    positions: int = 0
    """How many distinct positions the oracle was asked about."""
    skipped: list[Skipped] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    overall: PlayerReview | None = None
    players: list[PlayerReview] = field(default_factory=list)
    traps: list[Trap] = field(default_factory=list)
    fit: Fit | None = None
    diagrams: dict[str, str] = field(default_factory=dict)
    """A user's game's boards, by position, for the mistakes that a report shows."""


@dataclass(frozen=True, eq=False, repr=False)
class Review(Result[ReviewManifest]):
    """The result of a review. Public: `summary`, `mistakes`, `stand_in`, `to_dict` and `folder`."""

    games: Sequence[GameReview]

    @property
    def stand_in(self) -> str | None:
        """Return the spec that explains the players' moves best, if a fit was asked for."""
        return self.manifest.fit and self.manifest.fit.spec

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Return a row for each player."""
        return to_frame([_flat(player) for player in self.manifest.players])

    @cached_property
    def mistakes(self) -> pd.DataFrame:
        """Return a row for each mistake.

        `game` counts the games from 1, and `source` is the file and line.
        """
        rows = [
            {"game": number, "player": getattr(game, each.seat), "decided": each.ply == game.decided}
            | to_data(each)
            | {"source": game.source}
            for number, game in enumerate(self.games, 1)
            for each in game.mistakes
        ]
        columns = ["game", "player", "ply", "seat", "position", "move", "from", "to", "decided", "source"]
        return to_frame(rows, columns=columns)

    def to_dict(self) -> dict[str, Any]:
        names = ("game", "rules_version", "seed", "players", "overall", "traps", "skipped", "notices", "fit")
        return self.manifest.picked(*names) | {"stand_in": self.stand_in, "games": to_data(self.games)}

    def _headline(self) -> tuple[str, pd.DataFrame]:
        columns = ["player", "games", "unknown", *(f"{name}_rate" for name in RATES)]
        return f"{len(self.games):,} games reviewed", self.summary[columns]


def _flat(player: PlayerReview) -> dict[str, Any]:
    row = {name: getattr(player, name) for name in ("player", "games", "moves", "unknown")}
    for name in RATES:
        row |= {f"{name}_{key}": value for key, value in to_data(getattr(player, name)).items()}
    return row


def shown_games(games: Sequence[GameReview], count: int) -> Sequence[GameReview]:
    """Choose the games that show most: each pairing's costliest mistakes in turn, and repeats last."""
    if len(games) <= count:
        return games
    turns, lines, ranks = collections.Counter[object](), set[object](), []
    for game in (by_cost := sorted(games, key=_cost, reverse=True)):
        pairing, line = (game.first, game.second), (game.opening, *game.moves)
        ranks.append((not game.mistakes, line in lines, turns[pairing]))
        turns[pairing] += line not in lines
        lines.add(line)
    return [by_cost[at] for at in sorted(range(len(ranks)), key=ranks.__getitem__)[:count]]


def _cost(game: GameReview) -> tuple[bool, bool, bool]:
    """Return whether a mistake decided a game, whether the last lost a won game, and whether it has any."""
    threw_a_win = any((each.was, each.to) == ("win", "loss") for each in game.mistakes[-1:])
    return bool(game.decided), threw_a_win, bool(game.mistakes)


def store_games(folder: Path, games: Sequence[GameReview]) -> None:
    """Write the games in a form that both the play page and a review can open."""
    write_whole(folder / GAMES, (json.dumps(to_data(game)) + "\n" for game in games))


def load_review(folder: StrPath) -> Review:
    """Read a review's folder. This runs no code that the folder names."""
    manifest = load_manifest(folder := Path(folder), ReviewManifest)
    lines = read_text(path := folder / GAMES, max_megabytes=2000).split("\n")
    try:
        games = [msgspec.convert(json.loads(line), GameReview) for line in lines if line.strip()]
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise damaged(path, error) from None
    if len(games) != manifest.games or manifest.overall is None:
        raise damaged(path, f"it has {len(games)} of {manifest.games} games")
    return Review(manifest, folder, games)
