"""A bot's answers as trials: positions where it could miss something, and whether it did."""

import collections
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ....agents.protocol import Capabilities
from ...checks.finding import Cause, Finding, Kind, Level
from ...measure.answers import Answer
from ...measure.truth import LOSS, WIN
from .cases import Case

Turn = tuple[Case, Answer]

BEYOND = 2
"""How far past a bot's depth we must see to call its move worse: it may count its depth another way."""


class Task(StrEnum):
    WIN = "wins in one"
    BLOCK = "forced blocks"
    DEEP = "forced wins and losses"


@dataclass(frozen=True, eq=False)
class Trial:
    task: Task
    case: Case
    answer: Answer
    options: Sequence[str]
    right: Sequence[str]
    depth: int | None
    """What the bot states for this move."""
    plies: int
    """The depth that shows its move to be wrong, or else the least that shows any to be."""

    @property
    def missed(self) -> bool:
        return self.answer.move not in self.right

    @property
    def chance(self) -> float:
        """Of a miss by a random move."""
        return 1 - len(self.right) / len(self.options)

    @property
    def is_claimed(self) -> bool:
        """A horizon one ply short is a way of counting."""
        return self.depth is not None and self.plies < self.depth

    @property
    def is_harmless(self) -> bool:
        """Whether its move has the result of the right ones, though sooner or later."""
        return self.case.is_lost or self.case.truth.result(self.answer.move) == WIN

    def finding(self, kind: Kind, level: Level, cause: Cause, count: int, of: int, **more: Any) -> Finding:
        shown = self.case.text, self.answer.move, list(self.right)
        return Finding(
            kind, level, cause, count, of, *shown, **{"depth": self.depth, "plies": self.plies} | more
        )


def trials_of(turns: Iterable[Turn], stated: Capabilities) -> list[Trial]:
    found = []
    for case, answer in turns:
        if not answer.is_ok:
            continue
        depth = stated.horizon(answer.depth)
        if len(case.sound) < len(case.moves):
            task, plies = (Task.WIN, 1) if case.has_win_in_one else (Task.BLOCK, 2)
            found.append(Trial(task, case, answer, case.moves, case.sound, depth, plies))
        if depth and answer.move in case.sound:
            seen = {move: plies for move, plies in oversights(case).items() if 2 < plies < depth}
            right = [move for move in case.sound if move not in seen]
            if seen and right and (answer.move in right or is_surely_worse(case, answer.move, depth)):
                plies = seen.get(answer.move) or min(seen.values())
                found.append(Trial(Task.DEEP, case, answer, case.sound, right, depth, plies))
    return found


def graded(turns: Iterable[Turn]) -> Iterator[Trial]:
    """Against the truth, however far off the end may be."""
    for case, answer in turns:
        if answer.is_ok and case.is_decisive:
            best = max(map(case.truth.result, case.moves))
            optimal = [move for move in case.moves if case.truth.result(move) == best]
            yield Trial(Task.DEEP, case, answer, case.moves, optimal, None, 0)


def oversights(case: Case) -> dict[str, int]:
    """The moves that seem to change the result, each with the plies that show it.

    A slower win is not among them, nor a quicker loss.
    """
    if case.is_lost:
        return {}
    win_in, found = case.truth.win_in, {}
    for move in case.moves:
        result, plies = case.truth.ends.get(move, (0, None))
        if shown := [each for each in [win_in] * (result != WIN) + [plies] * (result == LOSS) if each]:
            found[move] = min(shown)
    return found


def is_surely_worse(case: Case, move: str, depth: int) -> bool:
    """Of an oversight: whether a search of about `depth` could not have taken it for as good as the best."""
    truth = case.truth
    if truth.win_in and truth.result(move) == LOSS:
        return True
    return truth.reaches((min(depth, oversights(case)[move]) if case.is_final else depth) + BEYOND)


def is_unsettled(case: Case, answer: Answer, depth: int) -> bool:
    """Whether the move looks wrong, and only a deeper search can tell if it changes the result."""
    return answer.is_ok and not case.truth.reaches(depth + BEYOND) and answer.move in oversights(case)


def shown_horizon(turns: Iterable[Turn]) -> int | None:
    """The plies within which it missed nothing, up to the furthest end that it had a few chances to miss."""
    chances, first_miss = collections.Counter[int](), 1000
    for case, answer in turns:
        if not answer.is_ok:
            continue
        seen = oversights(case)
        if answer.move in seen and not is_surely_worse(case, answer.move, seen[answer.move]):
            seen = {}
        seen |= {move: 1 if case.has_win_in_one else 2 for move in case.moves if move not in case.sound}
        chances.update(set(seen.values()))
        first_miss = min(first_miss, seen.get(answer.move, first_miss))
    tried = [plies for plies, count in chances.items() if count >= 10]
    return min(first_miss - 1, max(tried)) if tried else None


def misses(trials: Iterable[Trial]) -> list[Trial]:
    """The smallest first."""
    return sorted((trial for trial in trials if trial.missed), key=lambda trial: trial.case.size)


def plainest(made: Iterable[Trial]) -> Trial:
    """A move to find before one to avoid, then the nearest end, then the smallest board."""
    return min(made, key=lambda each: (len(each.right) > len(each.options) / 2, each.plies, each.case.size))


def habits(turns: Iterable[Turn]) -> dict[str, float]:
    """How often it plays each move when that is legal."""
    legal, played = collections.Counter[str](), collections.Counter[str]()
    for case, answer in turns:
        legal.update(case.moves)
        played[answer.move] += answer.is_ok
    return {move: (played[move] + 0.01) / count for move, count in legal.items()}


def chance_by_habit(trials: Sequence[Trial], habit: Mapping[str, float]) -> float:
    """The mean chance of a miss, for a bot that likes the same moves and does not look at the position."""
    hits = (
        sum(habit[move] for move in each.right) / sum(habit[move] for move in each.options) for each in trials
    )
    return 1 - sum(hits) / len(trials)


def mean_chance(trials: Sequence[Trial]) -> float:
    return sum(trial.chance for trial in trials) / len(trials)


Retries = Mapping[str, Sequence[Answer]]
"""By position: its answers under other seeds."""


def repeats(trials: Iterable[Trial], retries: Retries) -> list[tuple[Trial, bool]]:
    """For each time that one of its misses was asked again, whether it missed again."""
    again = ((trial, answer) for trial in misses(trials) for answer in retries.get(trial.case.text, ()))
    return [(trial, answer.move not in trial.right) for trial, answer in again if answer.is_ok]
