"""The check for missed wins, missed blocks and misses within the stated depth."""

from collections.abc import Iterator, Mapping, Sequence

from ..measure.truth import WIN
from ..statistics.intervals import wilson
from ..statistics.significance import binomial_tail, fisher
from .evidence import Evidence
from .finding import FALSE_ALARMS, Cause, Finding, Kind, bug_if
from .trials import Retries, Task, Trial, chance_by_habit, mean_chance, misses, plainest, repeats

_KINDS = {Task.WIN: Kind.MISSED_WIN, Task.BLOCK: Kind.MISSED_BLOCK, Task.DEEP: Kind.WITHIN_DEPTH}
# Misses as a share of those of a random move: above this, a bot is not searching at all.
_BLIND = 0.75
# A sampling search now and then likes a slower win as well. A score with no distance does so far more often.
_OFTEN = 0.25
_NEAR_PLIES = 4
_RARELY = 0.02


def check_missed_tactics(evidence: Evidence) -> Iterator[Finding]:
    """Give a finding for each sort of tactic that the bot missed. It is a bug unless a design explains it."""
    trials, retries = evidence.trials, evidence.retries
    by_task = {task: [trial for trial in trials if trial.task is task] for task in Task}
    for task, own in by_task.items():
        if not (made := misses(own)):
            continue
        # Authors count depth in different ways, so a miss at the very last ply proves no bug.
        promised = [each for each in own if each.is_within_depth and not each.plies == each.depth != 1]
        if broken := misses(promised):
            cause, shown = _why_depth_fails(promised, retries, trials), plainest(broken)
            level = bug_if(cause is not Cause.RANDOM)
        else:
            cause, shown = _design(task, by_task, evidence.habits), plainest(made)
            level = bug_if(task is Task.WIN and cause is Cause.NO_DISTANCE and _often_delays(own, retries))
        beside = None if task is Task.DEEP else (sum(trial.is_harmless for trial in made), len(made))
        yield shown.finding(_KINDS[task], level, cause, len(made), len(own), about=task, beside=beside)


def _why_depth_fails(promised: Sequence[Trial], retries: Retries, every: Sequence[Trial]) -> Cause:
    made = misses(promised)
    is_random = _is_random(promised, retries)
    if _only_distance(promised) and not is_random:
        return Cause.NO_DISTANCE
    nearest = min(each.plies for each in made)
    nearer = [trial for trial in every if trial.plies < nearest]
    if _is_blind(promised):
        return Cause.SHORT_SEARCH if nearer and not _is_blind(nearer) else Cause.NO_SEARCH
    # Noise would not spare all that lies nearer, and then take half of what a guess would.
    further = [trial for trial in promised if trial.plies >= nearest]
    is_cliff = (
        len(misses(nearer)) < _RARELY * len(nearer)
        and len(made) > _BLIND * 2 / 3 * mean_chance(further) * len(further)
        and fisher(len(made), len(further), len(made) + len(misses(nearer)), len(further) + len(nearer))
        < FALSE_ALARMS / 3
    )
    return Cause.SHORT_SEARCH if is_cliff else Cause.RANDOM if is_random else Cause.UNSOUND_SEARCH


def _design(task: Task, by_task: Mapping[Task, Sequence[Trial]], habits: Mapping[str, float]) -> Cause:
    def is_skilled(trials: Sequence[Trial]) -> bool:
        return bool(trials) and len(misses(trials)) < _BLIND * len(trials) * chance_by_habit(trials, habits)

    own, wins = by_task[task], by_task[Task.WIN]
    made = misses(own)
    if task is Task.DEEP:
        return Cause.ONE_PLY_SHORT
    if _only_distance(own):
        return Cause.NO_DISTANCE
    if task is Task.BLOCK and len(misses(wins)) < _RARELY * len(wins):
        if all(trial.depth == trial.plies for trial in made):
            return Cause.ONE_PLY_SHORT
        if sum(not trial.is_harmless for trial in made) > 5 * _RARELY * len(own):
            return Cause.NO_REPLY
    if is_skilled(own):
        return Cause.SHALLOW
    return Cause.NO_WIN_TEST if task is Task.WIN and is_skilled(by_task[Task.BLOCK]) else Cause.NO_SEARCH


def _only_distance(trials: Sequence[Trial]) -> bool:
    """Return whether no miss is known to change the result."""
    made = misses(trials)
    unsure = [trial for trial in made if not trial.is_harmless]
    return len(unsure) <= len(made) / 2 and not any(
        trial.case.truth.reaches((trial.depth or _NEAR_PLIES) + 2) for trial in unsure
    )


def _often_delays(wins: Sequence[Trial], retries: Retries) -> bool:
    def may_delay(trial: Trial) -> bool:
        ends = trial.case.truth.ends.values()
        return any(result == WIN and plies and 1 < plies <= _NEAR_PLIES for result, plies in ends)

    chances, made = [trial for trial in wins if may_delay(trial)], misses(wins)
    # In a game where nearly every move keeps the win, so does a random one.
    keeping = [
        sum(trial.case.truth.result(move) == WIN for move in trial.options if move not in trial.right)
        / (len(trial.options) - len(trial.right))
        for trial in made
    ]
    kept = sum(trial.is_harmless for trial in made)
    # Minimax breaks such ties the same way each time, or evenly. Playouts still favour the quick win.
    evenly = sum(
        1 - len(each.right) / sum(end[0] == WIN for end in each.case.truth.ends.values()) for each in chances
    )
    is_tie = all(missed for _, missed in repeats(wins, retries)) or len(misses(chances)) > _BLIND * evenly
    return (
        is_tie
        and binomial_tail(len(misses(chances)), len(chances), _OFTEN) < FALSE_ALARMS
        and binomial_tail(kept, len(made), sum(keeping) / len(made)) < FALSE_ALARMS
    )


def _is_blind(trials: Sequence[Trial]) -> bool:
    return binomial_tail(len(misses(trials)), len(trials), _BLIND * mean_chance(trials)) < FALSE_ALARMS


def _is_random(trials: Sequence[Trial], retries: Retries) -> bool:
    """Return whether the misses seldom come back under other seeds, as a fault in the search would."""
    again = repeats(trials, retries)
    if not again:
        return False
    count = sum(missed for _, missed in again)
    noise = min(wilson(len(misses(trials)), len(trials))[1] / mean_chance(trials), _BLIND)
    return (
        binomial_tail(count, len(again), noise * mean_chance([trial for trial, _ in again]))
        >= FALSE_ALARMS / 3
    )
