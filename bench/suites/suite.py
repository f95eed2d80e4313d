"""A suite: positions with the oracle's verdict on every move."""

import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ...agents.tactics import merit
from ...engine.position import Position
from ...oracle.protocol import Solution, Value, Verdict
from ..inputs.text import read_text
from ..statistics.rates import Rate, rate, rate_over_games
from ..storage.manifest import damaged

Keeps = Callable[[Position], bool]
"""Whether a position may be drawn."""


class Stretch(Struct, frozen=True, omit_defaults=True):
    """The part of a game that proofs reach: at most the last `plies` of games about `of` plies long."""

    plies: int
    of: int
    covers: float | None = None
    """The share of the moves of typical games that were proved. Older results lack it."""

    def __str__(self) -> str:
        if self.covers is None:
            return f"endgames (at most the last {self.plies} plies of about {self.of})"
        return f"endgames (the last {max(self.covers, 0.01):.0%} of the moves of typical games)"


class SuiteHeader(Struct, frozen=True):
    """What a manifest stores of a suite: everything except the positions."""

    positions: int
    decisive: int
    sample: str
    census: bool
    left_out: dict[str, int]
    kind_order: list[str]
    stage_order: list[str]
    stretch: Stretch | None = None
    covers: float | None = None


NOT_DRAWN = SuiteHeader(0, 0, "", False, {}, [], [])
_DRAWING = ("sample", "census", "left_out", "kind_order", "stage_order", "stretch", "covers")
"""The fields that a suite and its header share."""


class _Line(Struct, omit_defaults=True, gc=False):
    position: str
    value: Value
    plies: int | None
    kind: str
    stage: str
    moves: Mapping[str, Verdict]
    diagram: str = ""
    side: str = ""
    game: int | None = None


class Tactics(NamedTuple):
    """The places in a suite where a win in one can be missed, and the others where a block can."""

    wins: NDArray[np.intp]
    blocks: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Suite:
    solutions: Sequence[Solution] = field(repr=False)
    stages: Sequence[str] = field(repr=False)
    """The stage of the game for each position; empty text where the game names none."""
    diagrams: Sequence[str] = field(repr=False)
    """Each position for people, where its text does not show it and the game draws no board; else empty."""
    sample: str
    """How it was drawn: a `--sample` kind, or `file`."""
    census: bool = False
    """Whether it holds every position of its kind."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """Counts of `unproved`, `finished` and `repeated` positions, where there were any."""
    kind_order: Sequence[str] = ()
    stage_order: Sequence[str] = ()
    stretch: Stretch | None = None
    """This is set if all its positions come from the end of the game."""
    sides: Sequence[str] = field(default=(), repr=False)
    """The side to move in each position; none, or empty texts, where that was not stored."""
    covers: float | None = None
    """The share of the moves of typical games that it stands for, if that is known."""
    source_games: Mapping[str, int] = field(default_factory=dict, repr=False)
    """By position, the number of the game that it came from, if several came from one game."""

    def __len__(self) -> int:
        return len(self.solutions)

    @functools.cached_property
    def texts(self) -> list[str]:
        return [solution.position for solution in self.solutions]

    def games_at(self, places: Any = slice(None)) -> NDArray[np.intp] | None:
        """Return the source game of each of these positions, or None if the positions are unrelated."""
        return (
            np.array([self.source_games[text] for text in self.texts])[places] if self.source_games else None
        )

    def rate(self, hits: NDArray[Any], places: Any = slice(None), asked: int | None = None) -> Rate:
        """Return the share of `hits`, a flag for each position, at `places`. A game counts as one cluster.

        With `asked`, only so many positions from the first count.
        """
        census = self.census
        if asked is not None and asked < len(self):
            places = np.arange(len(self))[places]
            places, census = places[places < asked], False
        hits, games = hits[places], self.games_at(places)
        return rate(int(hits.sum()), len(hits), census) if games is None else rate_over_games(hits, games)

    @functools.cached_property
    def decisive(self) -> NDArray[np.bool_]:
        return np.array([solution.decisive for solution in self.solutions], bool)

    @functools.cached_property
    def random_chances(self) -> NDArray[np.float64]:
        """Return, for each position, the probability that a uniformly random move is optimal."""
        return np.array([len(each.optimal) / len(each.moves) for each in self.solutions])

    @property
    def random_rate(self) -> float:
        return float(self.random_chances.mean())

    @functools.cached_property
    def tactics(self) -> Tactics:
        moves = [solution.moves for solution in self.solutions]
        verdicts = itertools.chain.from_iterable(each.values() for each in moves)
        merits = np.frombuffer(bytes(map(_MERITS.__getitem__, verdicts)), np.int8)
        firsts = np.cumsum([0, *map(len, moves)])[:-1]
        best, worst = np.maximum.reduceat(merits, firsts), np.minimum.reduceat(merits, firsts)
        return Tactics(*(np.flatnonzero((worst < best) & (best == sound)) for sound in (_WINS, _HOLDS)))

    def blunders(self, moves: NDArray[np.object_]) -> Tactics:
        """Return the places where `moves`, one for each position, are blunders. An illegal move is one."""

        def missed(places: NDArray[np.intp], sound: int) -> NDArray[np.intp]:
            solutions, played = self.solutions, zip(places.tolist(), moves[places].tolist(), strict=True)
            merits = bytes([_MERITS[solutions[at].moves.get(move)] for at, move in played])
            return places[np.frombuffer(merits, np.int8) < sound]

        return Tactics(missed(self.tactics.wins, _WINS), missed(self.tactics.blocks, _HOLDS))

    def part(self, places: Sequence[int]) -> "Suite":
        names = ("solutions", "stages", "diagrams", "sides")
        picked = {name: [column[at] for at in places] for name in names if (column := getattr(self, name))}
        return replace(self, census=self.census and len(places) == len(self), **picked)

    def header(self) -> SuiteHeader:
        drawing = {name: getattr(self, name) for name in _DRAWING}
        counts = {"positions": len(self), "decisive": int(self.decisive.sum())}
        return msgspec.convert(counts | drawing, SuiteHeader)

    def lines(self) -> Iterator[str]:
        """Yield the positions as JSON Lines."""
        columns = itertools.zip_longest(self.stages, self.diagrams, self.sides, fillvalue="")
        for each, (stage, diagram, side) in zip(self.solutions, columns, strict=True):
            line = _Line(each.position, each.value, each.plies, each.kind, stage, each.moves, diagram, side)
            line.game = self.source_games.get(each.position)
            yield msgspec.json.encode(line).decode() + "\n"


def read_suite(path: Path, header: SuiteHeader) -> Suite:
    try:
        lines = msgspec.json.Decoder(_Line).decode_lines(read_text(path, max_megabytes=10_000))
    except (msgspec.DecodeError, RecursionError) as error:
        raise damaged(path, error) from None
    if not lines or len(lines) != header.positions:
        raise damaged(path, f"it has {len(lines)} of {header.positions} positions")
    if wrong := next((line for line in lines if not line.moves), None):
        raise damaged(path, f"{wrong.position} has no moves")
    solutions = [Solution(line.position, line.value, line.plies, line.moves, line.kind) for line in lines]
    stages, diagrams = [line.stage for line in lines], [line.diagram for line in lines]
    drawing = {name: getattr(header, name) for name in _DRAWING}
    if any(line.game is not None for line in lines):
        drawing["source_games"] = {line.position: line.game or 0 for line in lines}
    return Suite(solutions, stages, diagrams, sides=[line.side for line in lines], **drawing)


def sound_moves(solution: Solution) -> list[str]:
    """Return the moves that are not blunders, by the distances that the oracle gives."""
    best = max(_MERITS[verdict] for verdict in solution.moves.values())
    return [move for move, verdict in solution.moves.items() if _MERITS[verdict] == best]


class _Merits(dict[Verdict | None, int]):
    """Each verdict's merit, from 0 up. A census looks up half a million, which a dict does quickest."""

    def __missing__(self, verdict: Verdict | None) -> int:
        value, plies = verdict or (Value.LOSS, 1)
        result = (value == Value.WIN) - (value == Value.LOSS)
        self[verdict] = 1 + merit(result, plies or sys.maxsize)
        return self[verdict]


_MERITS = _Merits()
_WINS = _MERITS[Verdict(Value.WIN, 1)]
_HOLDS = _MERITS[Verdict(Value.DRAW)]


def allows_blunder(solution: Solution) -> bool:
    return len(sound_moves(solution)) < len(solution.moves)
