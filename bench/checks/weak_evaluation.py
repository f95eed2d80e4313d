"""The check for a bot that is weaker than negamax at half its depth, or whose evaluation is inverted."""

import collections
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from ...agents.tactics import loses_at_once
from ...engine.game import Game
from ..measure.answers import Answer
from ..measure.games import SeatGame
from ..statistics.significance import mcnemar
from .cases import Case
from .evidence import Evidence
from .finding import FALSE_ALARMS, Cause, Finding, Kind, Level

# To be clearly weaker, it must lose this many times as often as it gains.
_TIMES_WORSE = 2
_LEAST_INVERTED = 0.7
_QUIET_PLIES = 6


def check_evaluation(evidence: Evidence) -> Iterator[Finding]:
    if not (evidence.game and evidence.sparring) or evidence.is_policy:
        return
    game, sparring = evidence.game, evidence.sparring
    theirs, games, depth = sparring.answers, sparring.games, sparring.depth
    turns = sorted((turn for turn in evidence.turns if turn[1].is_ok), key=lambda turn: turn[0].size)
    both = [(case, answer, theirs[case.text]) for case, answer in turns if case.text in theirs]
    edges = [case.truth.result(own.move) - case.truth.result(other.move) for case, own, other in both]
    worse = [each for each, edge in zip(both, edges, strict=True) if edge < 0]
    by_opening = collections.Counter[str]()
    for row in games[: len(games) // 2 * 2]:
        by_opening[row.start] += row.result or 0
    loses_games = _is_behind(list(by_opening.values()), FALSE_ALARMS / 2)
    is_weak = loses_games or _is_behind(edges, FALSE_ALARMS / 2)

    quiet = [each for turn in turns if (each := _quiet(*turn))]
    sign = _wrong_sign(game, quiet, games, is_weak)
    if sign:
        yield replace(sign, fault="wrong_sign")
    if is_weak and evidence.depth:
        # Only a move that is proved better is named as such.
        if worse:
            case, move, right = worse[0][0], worse[0][1].move, [worse[0][2].move]
        elif shown := _plainest(quiet):
            case, move, right = shown.case, shown.move, []
        else:
            case, move, right = turns[0][0], turns[0][1].move, []
        results = [row.result for row in games]
        figures = (results.count(-1), len(games)) if loses_games else (len(worse), len(both))
        ahead = results.count(1) if loses_games else sum(edge > 0 for edge in edges)
        yield Finding(
            Kind.BELOW_DEPTH,
            Level.WEAKNESS,
            Cause.INVERTED if sign else Cause.EVALUATION,
            *figures,
            case.text,
            move,
            right,
            about="games" if loses_games else "positions",
            beside=(ahead, figures[1]),
            depth=depth,
        )


def _is_behind(edges: Sequence[int], level: float) -> bool:
    behind, ahead = sum(edge < 0 for edge in edges), sum(edge > 0 for edge in edges)
    return behind >= _TIMES_WORSE * ahead and mcnemar(behind, ahead) < level


@dataclass(frozen=True, eq=False)
class _Quiet:
    """A choice that only an evaluation decides."""

    case: Case
    move: str
    values: Mapping[str, float]
    """The game's own evaluation after each move that has no end in sight."""

    def offers(self, move: str) -> bool:
        """Return whether the move is quiet. A search likes a threat whatever the sign of its evaluation."""
        if move not in self.values:
            return False
        child = self.case.position.play(move)
        return not any(loses_at_once(child, reply) for reply in child.moves()[:2])

    @property
    def best(self) -> list[str]:
        return [move for move, value in self.values.items() if value == max(self.values.values())]


def _quiet(case: Case, answer: Answer) -> _Quiet | None:
    near = {move for move, (_, plies) in case.truth.ends.items() if plies and plies <= _QUIET_PLIES}
    if answer.move in near or not hasattr(case.position, "evaluate"):
        return None
    children = {move: case.position.play(move) for move in case.moves if move not in near}
    values = {
        move: child.evaluate() * (1 if child.player == case.position.player else -1)  # pyright: ignore[reportAttributeAccessIssue]
        for move, child in children.items()
        if child.outcome() is None
    }
    quiet = _Quiet(case, answer.move, values)
    return quiet if len(values) > 1 and quiet.offers(answer.move) else None


def _plainest(quiet: Sequence[_Quiet]) -> _Quiet | None:
    worst = (each for each in quiet if each.values[each.move] == min(each.values.values()))
    return next((each for each in worst if each.move not in each.best), None)


def _leanings(quiet: Sequence[_Quiet]) -> tuple[int, int]:
    """Count how often the bot's choices go against the evaluation, and how often with it.

    Each count is of two positions where it chose differently between the same two moves. A bot with no
    evaluation has no such pairs if it takes the first move, and as many of each sort if it picks at random.
    """
    against = along = 0
    waiting: list[_Quiet] = []
    for one in quiet:
        others = (each for each in reversed(waiting) if each.move != one.move)
        other = next((each for each in others if one.offers(each.move) and each.offers(one.move)), None)
        if other is None:
            waiting.append(one)
            continue
        waiting.remove(other)
        gain = sum(a.values[a.move] - a.values[b.move] for a, b in itertools.permutations((one, other)))
        against, along = against + (gain < 0), along + (gain > 0)
    return against, along


def _wrong_sign(
    game: Game, quiet: Sequence[_Quiet], games: Sequence[SeatGame], is_weak: bool
) -> Finding | None:
    """Find an inverted evaluation. The game's own might be the inverted one, so the bot must also lose."""

    def leans(one: int, other: int) -> bool:
        return one >= _LEAST_INVERTED * (one + other) and mcnemar(one, other) < FALSE_ALARMS / 3

    sides = [[each for each in quiet if each.case.position.player == player] for player in (0, 1)]
    counts = list(map(_leanings, sides))
    for player, (against, along) in enumerate(counts):
        seat = player != game.start().player
        loses = _is_behind([row.result or 0 for row in games if row.seat == seat], 0.05)
        if leans(against, along) and leans(*counts[1 - player][::-1]) and loses:
            shown = _plainest(sides[player]) or sides[player][0]
            figures = against, against + along, shown.case.text, shown.move, shown.best
            beside = counts[1 - player][0], sum(counts[1 - player])
            where = f"as {game.sides[player]}"
            return Finding(Kind.ONE_SIDE, Level.BUG, Cause.INVERTED, *figures, where=where, beside=beside)
    against, along = map(sum, zip(*counts, strict=True))
    if not (is_weak and leans(against, along)):
        return None
    shown = _plainest(quiet) or quiet[0]
    figures = against, against + along, shown.case.text, shown.move, shown.best
    return Finding(Kind.WRONG_SIGN, Level.BUG, Cause.INVERTED, *figures)
