"""A finished match, and reading one from its folder."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, astuple

from ...measure.games import GameRow
from ...measure.last_mistake import SEATS
from ...measure.matches.folder import GAME_COLUMNS, MatchManifest, read_match
from ...measure.matches.pairings import Pairing
from ...settings import StrPath
from ...statistics.ratings import Rating
from ...storage.manifest import Result, to_frame

if TYPE_CHECKING:
    import pandas as pd

_RATES = ["first_win_rate", "draw_rate", "second_win_rate"]
_PAIR = ["agent", "opponent", "score", "low", "high", "elo", "elo_low", "elo_high"]
_COUNTS = ("game", "plies", "thrown_ply", "first_unproved", "second_unproved", "seed")


@dataclass(frozen=True, eq=False, repr=False)
class Match(Result[MatchManifest]):
    """The result of a match. Public: its five tables, `to_dict` and `folder`."""

    rows: Sequence[GameRow]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Return a row for each pair of agents in each seating."""
        return to_frame([_flat(pairing) for pairing in self.manifest.pairings])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Return a row for each pair, with the mean score over both seatings and the Elo difference."""
        pairs = self.manifest.pairs
        frame = to_frame([[getattr(pair, name) for name in _PAIR] for pair in pairs], columns=_PAIR)
        if tests := [pair.sprt for pair in pairs if pair.sprt]:
            frame = frame.assign(llr=[test.llr for test in tests], verdict=[test.verdict for test in tests])
        return frame.astype(dict.fromkeys(_PAIR[2:], float))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Return the cross table: each row's mean score against each column."""
        labels = [spec.agent for spec in self.manifest.specs]
        table = to_frame(float("nan"), index=labels, columns=labels).rename_axis("agent")
        for pair in self.manifest.pairs:
            table.loc[pair.agent, pair.opponent] = pair.score
            table.loc[pair.opponent, pair.agent] = 1 - pair.score
        return table

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """Return each agent's Elo and its interval, best first, if there are three or more."""
        return to_frame(map(astuple, self.manifest.ratings), columns=list(Rating.__struct_fields__))

    @cached_property
    def games(self) -> pd.DataFrame:
        """Return a row for each game. An exact match has none."""
        types = {name: "Int64" if name in _COUNTS else "str" for name in GAME_COLUMNS}
        cells = map(operator.attrgetter(*GAME_COLUMNS), self.rows)
        return to_frame(cells, columns=list(types), dtype=object).astype(types)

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
        return self.manifest.picked(
            *asked, "pairings", "pairs", "standings", "ratings", "first_move", "usage"
        )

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
    manifest, rows = read_match(Path(folder))
    return Match(manifest, Path(folder), rows)
