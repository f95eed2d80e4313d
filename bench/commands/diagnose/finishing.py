"""A bot that keeps a won game and never ends it."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from ....agents.protocol import Status
from ....engine.game import Game
from ....engine.position import Position, plies_left
from ...checks.finding import FALSE_ALARMS, Cause, Finding, Kind, bug_if
from ...measure.games import SeatGame
from ...measure.truth import WIN, Truth
from .cases import Case
from .games import Start

PLIES = 40
_STARTS, _FURTHEST, _STALL = 24, 5, 10


def won_starts(game: Game, cases: Sequence[Case]) -> list[Start]:
    """Small positions with a quick win, at each distance in turn; first those with a slower win too."""

    def has_time(case: Case) -> bool:
        return (plies_left(game.start_clock(case.position)) or PLIES) >= PLIES

    def order(case: Case) -> tuple[bool, int]:
        return len({end for end in case.truth.ends.values() if end[0] == WIN}) < 2, case.size

    won = sorted(
        (case for case in cases if (case.truth.win_in or PLIES) <= _FURTHEST and has_time(case)), key=order
    )
    by_distance = ([case for case in won if case.truth.win_in == plies] for plies in range(1, _FURTHEST + 1))
    chosen = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_distance)))
    return [(case.text, case.position.player) for case in itertools.islice(chosen, _STARTS)]


def never_finishes(
    game: Game, rows: Sequence[SeatGame], judge: Callable[[Position], Truth], depth: int | None
) -> Iterator[Finding]:
    stalls: list[tuple[bool, SeatGame]] = []
    for row in rows:
        if row.result == WIN or row.status is not Status.OK or row.calls < _STALL:
            continue
        turns = ((position, move, judge(position)) for position, move in _turns(game, row))
        turns = list(itertools.takewhile(lambda turn: turn[2].result(turn[1]) == WIN, turns))
        if len(turns) >= _STALL:
            # Where most moves keep the win, or it lies past the bot's horizon, a sound bot wanders too.
            keeping = math.prod(
                sum(end[0] == WIN and end[1] != 1 for end in truth.ends.values()) / len(position.moves())
                for position, _, truth in turns
            )
            sights = [truth.win_in or PLIES for _, _, truth in turns]
            is_claimed = depth is not None and max(sights) < depth
            stalls.append(
                (is_claimed or (keeping < FALSE_ALARMS / len(rows) and sights.count(1) >= _STALL / 2), row)
            )
    if stalls:
        is_bug, row = max(stalls, key=lambda stall: stall[0])
        truth = judge(game.start_clock(game.read(row.start)))
        quickest = [move for move, end in truth.ends.items() if end == (WIN, truth.win_in)]
        yield Finding(
            Kind.NEVER_FINISHES,
            bug_if(is_bug),
            Cause.NO_DISTANCE if is_bug else Cause.SHALLOW,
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
