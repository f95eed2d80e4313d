"""A finished review, and reading one from its folder."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct, field

from ...inputs.records.record import Outcome
from ...settings import StrPath
from ...statistics.rates import Rate
from ...storage.manifest import REVIEW, Header, Result, damaged, load_manifest, to_data, to_frame
from ...storage.text_files import read_text, write_whole

if TYPE_CHECKING:
    import pandas as pd

GAMES, WORK = REVIEW.tables
SHOWN_GAMES = 20
"""In a report."""
RATES = ("optimal", "decisive", "blunders")

Worth = Literal["win", "draw", "loss"]


class Skipped(Struct, frozen=True):
    source: str
    cause: str


class Mistake(Struct, frozen=True, gc=False):
    """A move that is proved to lower the value for its player."""

    ply: int
    seat: Literal["first", "second"]
    position: str
    move: str
    was: Worth = field(name="from")
    to: Worth


class GameReview(Struct, frozen=True):
    source: str
    first: str
    second: str
    opening: str
    """Empty for the game's start."""
    moves: list[str]
    result: Outcome | None
    finished: bool
    """Whether the rules ended it. If not, `result` is the record's word."""
    values: list[Literal[1, 0, -1] | None]
    """For the first seat: before each move, and after the last. None where unknown."""
    unknown: int
    mistakes: list[Mistake]
    decided: int | None
    """The ply of the mistake after which the result stood."""
    blunders: list[int]
    """Their plies."""
    filled: int
    """How many forced moves the record left out."""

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
    """Of the positions in which some move is a blunder."""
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
    """Its surprise at a move of a held-out game: the mean of -log2 of the chance that it gives that move."""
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
    """The distinct ones that were put to the oracle."""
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
        """The spec that explains the players' moves best, if a fit was asked for."""
        return self.manifest.fit and self.manifest.fit.spec

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each player."""
        return to_frame([_flat(player) for player in self.manifest.players])

    @cached_property
    def mistakes(self) -> pd.DataFrame:
        """A row for each mistake. Games count from 1."""
        rows = [
            {"game": number, "player": getattr(game, each.seat), "decided": each.ply == game.decided}
            | to_data(each)
            for number, game in enumerate(self.games, 1)
            for each in game.mistakes
        ]
        return to_frame(rows, columns=["game", "player", *Mistake.__struct_encode_fields__, "decided"])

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
    """Where not all can be shown, those that a mistake decided come first, and those with none last."""
    if len(games) <= count:
        return games
    return sorted(games, key=lambda game: (not game.decided, not game.mistakes))[:count]


def store_games(folder: Path, games: Sequence[GameReview]) -> None:
    """In the form that the page opens, and a review reads."""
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
