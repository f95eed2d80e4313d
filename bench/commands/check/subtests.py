"""The verdicts on openings, blunders and whole games. Each is judged alone, so none hides in an average."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...statistics.paired import PairedTest, Verdict
from ...statistics.significance import mcnemar
from .baseline import Baseline, Entry, ProbeEntry, missed
from .plays import Play
from .probes import as_miss
from .results import Miss, Part

PARTS = OPENINGS, BLUNDERS, GAMES = "openings", "blunders", "games"
_POINTS = {"W": 1.0, "D": 0.5, "L": 0.0}

Recurring = Callable[[Sequence[Miss]], Mapping[str, bool]]


def compare_part(test: PairedTest, name: str, before: Sequence[float] | None, after: Sequence[float]) -> Part:
    """Judge one part, which fails if the sign test finds a drop and that is over the margin.

    A part is too small to rule out a drop of the margin, so it is never inconclusive. The parts together have
    as many false alarms as the positions do.
    """
    size, score = len(after), sum(after) / len(after)
    if before is None:
        return Part(name, Verdict.PASS, size, score)
    changes = [new - old for old, new in zip(before, after, strict=True)]
    lost, gained = sum(change < 0 for change in changes), sum(change > 0 for change in changes)
    p_value = len(PARTS) * mcnemar(lost, gained)
    fails = p_value <= test.level and -sum(changes) / size > test.margin
    verdict = Verdict.FAIL if fails else Verdict.PASS
    return Part(name, verdict, size, score, sum(before) / size, lost, gained, min(1.0, test.agents * p_value))


@dataclass(frozen=True)
class PartJudge:
    test: PairedTest
    label: str
    old: Baseline | None
    today: Baseline
    play: Play

    def parts(self, recurring: Recurring) -> Iterator[Part]:
        today = self.today
        old = self.old if self.old and self.label in self.old.records else None
        if today.openings:
            yield self._moves(OPENINGS, old and old.openings, today.openings)
        if chances := _chances(today):
            part = self._moves(BLUNDERS, old and _chances(old), chances)
            had_none = old and part.baseline is not None and not old.records[self.label].blundered
            yield self._first_blunders(part, recurring) if had_none else part
        if today.games:
            conditions = today.opponent, today.seed, today.games
            is_alike = old and (old.opponent, old.seed, old.games) == conditions
            before = _points(old.records[self.label].games) if old and is_alike else None
            yield compare_part(self.test, GAMES, before, _points(self.play.games))

    def _moves(
        self, name: str, old: Sequence[Entry | ProbeEntry] | None, entries: Sequence[Entry | ProbeEntry]
    ) -> Part:
        is_alike = old and {each[:3] for each in old} == {each[:3] for each in entries}
        was_missed = missed(old, self.label) if old and is_alike else set()
        before = [each.position not in was_missed for each in entries] if is_alike else None
        part = compare_part(self.test, name, before, [self.label not in each.missed_by for each in entries])
        new = [each for each in entries if self.label in each.missed_by and each.position not in was_missed]
        # The simplest first: a position's text grows with its pieces where it is a line of moves.
        new.sort(key=lambda each: len(each.position))
        return replace(part, missed=[as_miss(self.play.moves[each[0]], each[1], each.right) for each in new])

    def _first_blunders(self, part: Part, recurring: Recurring) -> Part:
        """Fail a bot that never blundered before, unless the blunder was random and does not recur."""
        blunders = part.missed or list(filter(None, [self.play.suite_blunder]))
        if not blunders:
            return part
        fails = part.verdict == Verdict.FAIL or any(recurring(blunders).values())
        verdict = Verdict.FAIL if fails else Verdict.INCONCLUSIVE
        return replace(part, verdict=verdict, first_blunders=True, missed=blunders)


def _chances(baseline: Baseline) -> list[ProbeEntry]:
    return [probe for probe in baseline.probes or [] if probe.right]


def _points(results: str) -> list[float]:
    return [_POINTS[result] for result in results]
