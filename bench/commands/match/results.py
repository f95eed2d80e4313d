"""A finished match, and reading one from its folder."""

from __future__ import annotations

import collections
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import field
from msgspec.structs import asdict, astuple

from ....engine.notation import write_line
from ...measure.last_mistake import SEATS
from ...settings import StrPath
from ...statistics.ratings import Advantage, Rating
from ...storage.journal import Journal
from ...storage.manifest import MATCH, Header, Result, damaged, load_manifest, to_frame
from .games import DRAW, GameRow
from .summary import Pair, Pairing, Standing

if TYPE_CHECKING:
    import pandas as pd

GAMES, ANSWERS = MATCH.tables
_RATES = ["first_win_rate", "draw_rate", "second_win_rate"]
_PAIR = ["agent", "opponent", "score", "low", "high", "elo", "elo_low", "elo_high"]
_COUNTS = ("game", "plies", "thrown_ply", "first_unproved", "second_unproved", "seed")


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
    first_move: Advantage | None = None

    def __post_init__(self) -> None:
        named = {label for each in self.pairings for label in (each.first, each.second)}
        named |= {label for each in self.pairs for label in (each.agent, each.opponent)}
        if self.complete and named != {spec.agent for spec in self.specs}:
            raise ValueError("its results are not those of its agents")
        if self.ratings and sorted(each.agent for each in self.ratings) != sorted(named):
            raise ValueError("its ratings are not those of its agents")


@dataclass(frozen=True, eq=False, repr=False)
class Match(Result[MatchManifest]):
    """The result of a match. Public: its five tables, `to_dict` and `folder`."""

    rows: Sequence[GameRow]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each pair of agents in each seating."""
        return to_frame([_flat(pairing) for pairing in self.manifest.pairings])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair: the mean score over both seatings, and the Elo difference."""
        pairs = self.manifest.pairs
        frame = to_frame([[getattr(pair, name) for name in _PAIR] for pair in pairs], columns=_PAIR)
        if tests := [pair.sprt for pair in pairs if pair.sprt]:
            frame = frame.assign(llr=[test.llr for test in tests], verdict=[test.verdict for test in tests])
        return frame.astype(dict.fromkeys(_PAIR[2:], float))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The cross table: each row's mean score against each column."""
        labels = [spec.agent for spec in self.manifest.specs]
        table = to_frame(float("nan"), index=labels, columns=labels).rename_axis("agent")
        for pair in self.manifest.pairs:
            table.loc[pair.agent, pair.opponent] = pair.score
            table.loc[pair.opponent, pair.agent] = 1 - pair.score
        return table

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """A row for each of three or more agents, best first: its Elo, with an interval."""
        return to_frame(map(astuple, self.manifest.ratings), columns=list(Rating.__struct_fields__))

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game; none in an exact match."""
        types = {name: "Int64" if name in _COUNTS else "str" for name in GameRow.__struct_fields__}
        return to_frame(map(astuple, self.rows), columns=list(types), dtype=object).astype(types)

    def to_dict(self) -> dict[str, Any]:
        asked = (
            "game",
            "rules_version",
            "seed",
            "exact",
            "openings",
            "random_openings",
            "balanced",
            "max_plies",
        )
        return self.manifest.picked(*asked, "pairings", "pairs", "standings", "ratings", "first_move")

    def _headline(self) -> tuple[str, pd.DataFrame]:
        if self.manifest.exact:
            return "exact", self.summary[[*SEATS, *_RATES]]
        sampled = ["games", "distinct_games", "first_failures", "second_failures"]
        return f"{len(self.rows):,} games", self.summary[[*SEATS, *_RATES, *sampled]]

    def _notes(self) -> list[str]:
        firsts = {row.forfeiter: row.detail for row in reversed(self.rows) if row.forfeiter}
        return [f"{label} forfeited. {detail}" for label, detail in firsts.items()]


def _flat(pairing: Pairing) -> dict[str, Any]:
    row = {key: getattr(pairing, key) for key in (*SEATS, "games", *_RATES)}
    for name in ("first_wins", "draws", "second_wins"):
        share = getattr(pairing, name)
        row |= {name: share.count, f"{name}_low": share.low, f"{name}_high": share.high}
    row |= {key: getattr(pairing, key) for key in ("distinct_games", "repeats", "cut_off_rate")}
    return row | {f"{seat}_failures": count for seat, count in asdict(pairing.failures).items()}


def load_match(folder: StrPath) -> Match:
    """Read a match's folder. This runs no agent, and no code that the folder names."""
    manifest = load_manifest(folder := Path(folder), MatchManifest)
    if manifest.exact:
        return Match(manifest, folder, [])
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
    return Match(manifest, folder, rows)
