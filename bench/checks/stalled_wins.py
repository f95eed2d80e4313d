"""The check for a bot that keeps a won game and never ends it."""

import itertools
import math
from collections.abc import Iterator, Sequence

from ...agents.protocol import Status
from ...engine.game import Game
from ...engine.position import Position, plies_left
from ..measure.games import SeatGame
from ..measure.truth import WIN
from .cases import Case
from .evidence import Evidence
from .finding import FALSE_ALARMS, Cause, Finding, Kind, bug_if

PLIES = 40
_STARTS = 24
_FURTHEST_WIN = 5
_STALLED_MOVES = 10


def won_starts(game: Game, cases: Sequence[Case]) -> list[tuple[str, int]]:
    """Return small positions with a quick win, and who is to move. Those with a slower win too come first."""

    def has_time(case: Case) -> bool:
        return (plies_left(game.start_clock(case.position)) or PLIES) >= PLIES

    def order(case: Case) -> tuple[bool, int]:
        return len({end for end in case.truth.ends.values() if end[0] == WIN}) < 2, case.size

    won = sorted(
        (case for case in cases if (case.truth.win_in or PLIES) <= _FURTHEST_WIN and has_time(case)),
        key=order,
    )
    by_distance = (
        [case for case in won if case.truth.win_in == plies] for plies in range(1, _FURTHEST_WIN + 1)
    )
    chosen = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_distance)))
    return [(case.text, case.position.player) for case in itertools.islice(chosen, _STARTS)]


def check_stalled_wins(evidence: Evidence) -> Iterator[Finding]:
    if not (evidence.game and evidence.play_outs):
        return
    game, depth = evidence.game, evidence.depth
    rows, truth_of = evidence.play_outs.games, evidence.play_outs.truth_of
    stalls: list[tuple[bool, SeatGame]] = []
    for row in rows:
        if row.result == WIN or row.status is not Status.OK or row.calls < _STALLED_MOVES:
            continue
        turns = ((position, move, truth_of(position)) for position, move in _turns(game, row))
        turns = list(itertools.takewhile(lambda turn: turn[2].result(turn[1]) == WIN, turns))
        if len(turns) >= _STALLED_MOVES:
            # Where most moves keep the win, or it lies past the bot's horizon, a sound bot wanders too.
            keeping = math.prod(
                sum(end[0] == WIN and end[1] != 1 for end in truth.ends.values()) / len(position.moves())
                for position, _, truth in turns
            )
            distances = [truth.win_in or PLIES for _, _, truth in turns]
            is_claimed = depth is not None and max(distances) <= depth
            stalls.append(
                (
                    is_claimed
                    or (keeping < FALSE_ALARMS / len(rows) and distances.count(1) >= _STALLED_MOVES / 2),
                    row,
                )
            )
    if stalls:
        is_bug, row = max(stalls, key=lambda stall: stall[0])
        truth = truth_of(game.start_clock(game.read(row.start)))
        quickest = [move for move, end in truth.ends.items() if end == (WIN, truth.win_in)]
        yield Finding(
            Kind.NEVER_FINISHES,
            bug_if(is_bug),
            evidence.unknown_cause if is_bug else Cause.SHALLOW,
            len(stalls),
            len(rows),
            row.start,
            row.moves[0],
            [] if row.moves[0] in quickest else quickest,  # It may begin rightly, and stall later.
            plies=truth.win_in,
            detail=f"The game went on: {' '.join(row.moves[:12])} …",
        )


def _turns(game: Game, row: SeatGame) -> list[tuple[Position, str]]:
    start = game.start_clock(game.read(row.start))
    line = itertools.accumulate(row.moves, lambda position, move: position.play(move), initial=start)
    return [turn for turn in zip(line, row.moves, strict=False) if turn[0].player == start.player]
