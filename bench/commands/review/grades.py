"""Grades each move of each game against the proved values."""

import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from ....engine.errors import PlymarkError, quoted
from ....engine.notation import play_line, split_line
from ....oracle.protocol import BY_OUTCOME, Value
from ...measure.last_mistake import SEATS
from ...measure.truth import POINTS
from .collection import Played
from .results import SHOWN_GAMES, GameReview, Mistake, shown_games
from .truth import ProvedPosition, Truth

DISTANCES = ("1", "2-3", "4-5", "6-9", "10-19", "20+", "unknown", "draw")
_DISTANCE_STARTS = (1, 2, 4, 6, 10, 20)
_RESULTS = {SEATS[0]: 1, "draw": 0, SEATS[1]: -1}


class Graded(NamedTuple):
    """A move. `optimal` is None where a value is unknown, and `blunder` where no move would be one."""

    game: int
    ply: int
    player: str
    position: int
    move: str
    optimal: bool | None
    decisive: bool
    blunder: bool | None


def graded_game(truth: Truth, number: int) -> tuple[GameReview, list[Graded]]:
    played = truth.collection.games[number]
    record, values = played.record, _values(truth, played)
    moves, mistakes = [], []
    for at, move in enumerate(record.moves):
        position, seat = played.line[at], played.seats[at]
        optimal = None
        if (before := values[at]) is not None and (after := values[at + 1]) is not None:
            was, to = (-before, -after) if seat else (before, after)
            if not (optimal := was == to):
                mistakes.append(_mistake(played, at, was, to))
        decisive = optimal is not None and bool(truth.proofs[position].decisive)
        sound = truth.tactics[position].sound
        blunder = move not in split_line(sound) if sound else None
        moves.append(Graded(number, at + 1, played.players[seat], position, move, optimal, decisive, blunder))
    result = played.ending or record.result
    # A game that was forfeited in a won position was decided by no move.
    stood = result is not None and values[-1] == _RESULTS[result]
    review = GameReview(
        source=record.source,
        first=record.first,
        second=record.second,
        opening=record.opening,
        moves=list(record.moves),
        result=result,
        finished=played.ending is not None,
        values=values,
        unknown=sum(move.optimal is None for move in moves),
        mistakes=mistakes,
        decided=mistakes[-1].ply if mistakes and stood else None,
        blunders=[move.ply for move in moves if move.blunder],
        filled=played.filled,
        termination="" if played.ending else record.termination,
    )
    return review, moves


def with_better_moves(truth: Truth, games: list[GameReview]) -> list[GameReview]:
    """Add the optimal moves to each mistake of the games that a report shows."""
    shown = set(map(id, shown_games(games, SHOWN_GAMES)))
    lines = {at: truth.collection.games[at].line for at, game in enumerate(games) if id(game) in shown}
    positions = sorted({line[each.ply - 1] for at, line in lines.items() for each in games[at].mistakes})
    optimal = dict(zip(positions, truth.optimal_moves(positions), strict=True))
    games = list(games)
    for at, line in lines.items():
        mistakes = [replace(each, better=optimal[line[each.ply - 1]]) for each in games[at].mistakes]
        games[at] = replace(games[at], mistakes=mistakes)
    return games


def distance(proof: ProvedPosition) -> str:
    """Return the group of a decisive position, by the plies to the win under best play."""
    if proof.value == Value.DRAW:
        return "draw"
    return DISTANCES[bisect.bisect(_DISTANCE_STARTS, proof.plies) - 1] if proof.plies else "unknown"


def _values(truth: Truth, played: Played) -> list[Any]:
    """Return the values for the first seat. All before an unknown one count as unknown, even if proved."""

    def from_the_end() -> Iterator[int]:
        for position, seat in zip(reversed(played.line), reversed(played.seats), strict=True):
            if (value := truth.proofs[position].value) == Value.UNKNOWN:
                return
            yield -POINTS[value] if seat else POINTS[value]

    known = list(from_the_end())[::-1]
    return [None] * (len(played.line) - len(known)) + known


def _mistake(played: Played, at: int, was: int, to: int) -> Mistake:
    # The collection's equal position may print as another game's way to it.
    position, move = str(play_line(played.opening, played.record.moves[:at])), played.record.moves[at]
    names: Any = BY_OUTCOME[was].value, BY_OUTCOME[to].value
    if to > was:
        raise PlymarkError(
            f"{played.record.source}: the oracle calls {quoted(position)} a {names[0]}, and yet its move "
            f"{quoted(move)} a {names[1]}. `plymark verify` checks the rules."
        )
    return Mistake(at + 1, SEATS[played.seats[at]], position, move, *names)
