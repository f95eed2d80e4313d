"""Missed wins, missed blocks and misses within the stated depth, and whether a design explains them."""

from collections.abc import Iterator, Mapping, Sequence

from ...checks.finding import FALSE_ALARMS, Cause, Finding, Kind, bug_if
from ...measure.truth import WIN
from ...statistics.intervals import wilson
from ...statistics.significance import binomial_tail, fisher
from .trials import Retries, Task, Trial, chance_by_habit, mean_chance, misses, plainest, repeats

_KINDS = {Task.WIN: Kind.MISSED_WIN, Task.BLOCK: Kind.MISSED_BLOCK, Task.DEEP: Kind.WITHIN_DEPTH}
# Misses as a share of those of a random move: above this, a bot is not searching at all.
_BLIND = 0.75
# A sampling search now and then likes a slower win as well. A score with no distance does so far more often.
_OFTEN = 0.25
_NEAR, _RARELY = 4, 0.02


def missed(trials: Sequence[Trial], retries: Retries, habit: Mapping[str, float]) -> Iterator[Finding]:
    by_task = {task: [trial for trial in trials if trial.task is task] for task in Task}
    for task, own in by_task.items():
        if not (made := misses(own)):
            continue
        claimed = [trial for trial in own if trial.is_claimed]
        harmless = sum(trial.is_harmless for trial in made)
        if broken := misses(claimed):
            cause = _broken_claim(claimed, retries, trials)
            level, made = bug_if(cause is not Cause.LUCK), broken if task is Task.DEEP else made
            shown = plainest(broken)
        else:
            cause, shown = _design(task, by_task, habit), plainest(made)
            level = bug_if(task is Task.WIN and cause is Cause.NO_DISTANCE and _often_dawdles(own, retries))
        beside = None if task is Task.DEEP else (harmless, len(made))
        yield shown.finding(_KINDS[task], level, cause, len(made), len(own), about=task, beside=beside)


def _broken_claim(claimed: Sequence[Trial], retries: Retries, every: Sequence[Trial]) -> Cause:
    made = misses(claimed)
    is_luck = _is_luck(claimed, retries)
    if _only_distance(claimed) and not is_luck:
        return Cause.NO_DISTANCE
    nearest = min(each.plies for each in made)
    nearer = [trial for trial in every if trial.plies < nearest]
    if _is_blind(claimed):
        return Cause.SHORT_SEARCH if nearer and not _is_blind(nearer) else Cause.NO_SEARCH
    # Noise would not spare all that lies nearer, and then take half of what a guess would.
    further = [trial for trial in claimed if trial.plies >= nearest]
    is_cliff = (
        len(misses(nearer)) < _RARELY * len(nearer)
        and len(made) > _BLIND * 2 / 3 * mean_chance(further) * len(further)
        and fisher(len(made), len(further), len(made) + len(misses(nearer)), len(further) + len(nearer))
        < FALSE_ALARMS / 3
    )
    return Cause.SHORT_SEARCH if is_cliff else Cause.LUCK if is_luck else Cause.UNSOUND_SEARCH


def _design(task: Task, by_task: Mapping[Task, Sequence[Trial]], habit: Mapping[str, float]) -> Cause:
    def is_skilled(trials: Sequence[Trial]) -> bool:
        return bool(trials) and len(misses(trials)) < _BLIND * len(trials) * chance_by_habit(trials, habit)

    own, wins = by_task[task], by_task[Task.WIN]
    made = misses(own)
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
    """Whether no miss is known to change the result. One that our search could not settle may not."""
    made = misses(trials)
    unsure = [trial for trial in made if not trial.is_harmless]
    return len(unsure) <= len(made) / 2 and not any(
        trial.case.truth.reaches((trial.depth or _NEAR) + 2) for trial in unsure
    )


def _often_dawdles(wins: Sequence[Trial], retries: Retries) -> bool:
    def may_dawdle(trial: Trial) -> bool:
        ends = trial.case.truth.ends.values()
        return any(result == WIN and plies and 1 < plies <= _NEAR for result, plies in ends)

    chances, made = [trial for trial in wins if may_dawdle(trial)], misses(wins)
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


def _is_luck(trials: Sequence[Trial], retries: Retries) -> bool:
    """Noise strikes anywhere, so it seldom strikes twice in one place. A fault in the search comes back."""
    again = repeats(trials, retries)
    if not again:
        return True
    count = sum(missed for _, missed in again)
    noise = min(wilson(len(misses(trials)), len(trials))[1] / mean_chance(trials), _BLIND)
    return (
        binomial_tail(count, len(again), noise * mean_chance([trial for trial, _ in again]))
        >= FALSE_ALARMS / 3
    )


def below_random(trials: Sequence[Trial], habit: Mapping[str, float]) -> Iterator[Finding]:
    """Far worse than chance, and than its own liking for some moves would make it."""
    for task in Task:
        if not (own := [trial for trial in trials if trial.task is task]):
            continue
        made, chance = misses(own), max(mean_chance(own), chance_by_habit(own, habit))
        if binomial_tail(len(made), len(own), min(1 - (1 - chance) / 2, 1.5 * chance)) < FALSE_ALARMS / 3:
            beside = round(mean_chance(own) * len(own)), len(own)
            figures = Cause.MINIMISES, len(made), len(own)
            # Past its horizon, a poor evaluation can mislead a sound search.
            level = bug_if(task is not Task.DEEP)
            yield plainest(made).finding(Kind.BELOW_RANDOM, level, *figures, about=task, beside=beside)
            return
