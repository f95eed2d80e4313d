"""The check for misses that gather on one side, direction, edge, move or stage.

No sound bot spreads its misses quite evenly, so a significant difference is not enough. The bot must be
skilled elsewhere, many times worse there, and wrong there again when asked under other seeds.
"""

import collections
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...agents.tactics import wins_at_once
from ...engine.game import Game
from ..measure.truth import LOSS
from ..statistics.significance import binomial_tail, fisher
from ..suites.board_features import Feature, line_features
from ..suites.probes import ProbeKind
from .evidence import Evidence
from .finding import FALSE_ALARMS, Cause, Finding, Kind, Level
from .trials import Retries, Task, Trial, chance_by_habit, misses, plainest, repeats

Spot = tuple[Feature, ...]
"""A set of positions: those that have all of these features."""

_TASKS = ((Task.WIN, Task.BLOCK), (Task.WIN,), (Task.BLOCK,), (Task.DEEP,))
_MOST_SPOTS = 3
_TIMES_WORSE = 10
_LEAST_RATE = 0.25
_LEAST_REPEATED = 0.6
# A game treats its sides far more alike than its lines or its stages.
_TIMES_WORSE_AS_A_SIDE = 5
# An evaluation alone makes most blocks, and makes them unevenly.
_TIMES_WORSE_AT_BLOCKS = 40
_EARLY = (8, 12, 16)
_OR = " or "
# Of two spots that fit alike, the earlier is named.
_NAMES = ("side", "direction", "threat", "edge", "move", "stage")
_WORDS = {
    "side": "as {}",
    "direction": "on {} lines",
    "edge": "at the {} edge",
    "move": "where {} is the move",
}


def check_blind_spots(evidence: Evidence) -> Iterator[Finding]:
    if not (game := evidence.game):
        return
    trials, retries, habit = evidence.trials, evidence.retries, evidence.habits
    # A miss that changes no result says nothing of what the bot can see.
    telling = [trial for trial in trials if not (trial.missed and trial.is_harmless)]
    spots = {trial: _spots(game, trial) for trial in telling}
    explained = set[Task]()
    for tasks in _TASKS:
        own = [trial for trial in telling if trial.task in tasks and _is_placed(trial)]
        if explained & set(tasks) or not (found := _gathered(own, spots, retries, habit)):
            continue
        inside = [trial for trial in own if spots[trial] & set(found)]
        if {trial.task for trial in misses(inside)} != set(tasks):
            continue
        explained |= set(tasks)
        made, cause = misses(inside), Cause(found[0][0][0])
        yield plainest(made).finding(
            Kind.ONE_SIDE if cause is Cause.SIDE else Kind.BLIND_SPOT,
            Level.BUG,
            cause,
            len(made),
            len(inside),
            about=" and ".join(tasks),
            where=_OR.join(map(_words, found)),
            beside=(len(misses(own)) - len(made), len(own) - len(inside)),
        )


def share_in_spot(evidence: Evidence, spot: Finding, other: Finding) -> float | None:
    """Return the share of the misses of `other` that lie in a blind spot, or None if that cannot be told."""
    game, made = evidence.game, misses(trial for trial in evidence.trials if trial.task == other.about)
    if not (game and made) or (other.about == Task.DEEP and spot.cause not in (Cause.SIDE, Cause.STAGE)):
        return None
    names = set(spot.where.split(_OR))

    def is_inside(trial: Trial) -> bool:
        # Any one winning line that it could see would have saved it.
        ways = _winning_lines(game, trial) or [set()]
        return all(names & set(map(_words, _spots(game, trial, line))) for line in ways)

    return sum(map(is_inside, made)) / len(made)


def _winning_lines(game: Game, trial: Trial) -> list[set[Feature]]:
    """Return the features of each win in one that the bot passed up, or else allowed."""
    position = trial.case.position
    if trial.task is Task.BLOCK:
        position = position.play(trial.answer.move)
    wins = [move for move in position.moves() if wins_at_once(position, move)]
    return [line_features(game, position, position.play(move)) | {("move", move)} for move in wins]


def _is_placed(trial: Trial) -> bool:
    """Return whether the trial can be placed. Only a probe chosen for a win or a block knows its line."""
    probe = trial.case.probe
    return trial.task is Task.DEEP or bool(probe and probe.kind in (ProbeKind.WIN_IN_ONE, ProbeKind.BLOCK))


def _gathered(
    trials: Sequence[Trial], spots: Mapping[Trial, set[Spot]], retries: Retries, habit: Mapping[str, float]
) -> list[Spot]:
    """Return the fewest spots that hold nearly all the misses, if there are such spots."""
    tested = len(_TASKS) * len(set().union(*(spots[trial] for trial in trials)))
    found: list[Spot] = []
    rest = trials
    while len(found) < _MOST_SPOTS and (made := misses(rest)):
        sizes = collections.Counter(spot for trial in rest for spot in spots[trial])
        counts = collections.Counter(spot for trial in made for spot in spots[trial])
        chances = {
            spot: fisher(count, sizes[spot], len(made), len(rest))
            for spot, count in counts.items()
            if count >= _LEAST_RATE * sizes[spot]
        }
        best = min(
            chances, key=lambda spot: (chances[spot], len(spot), _NAMES.index(spot[0][0]), spot), default=None
        )
        if best is None or chances[best] >= FALSE_ALARMS / tested:
            break
        found.append(best)
        rest = [trial for trial in rest if best not in spots[trial]]
        inside = [trial for trial in trials if spots[trial] & set(found)]
        times = _times_worse(found, misses(inside))
        if _is_blind_spot(inside, rest, times, retries, habit) and (
            len(found) == 1 or len(rest) > len(inside) / 2
        ):
            # It goes on while another spot is left, as the second diagonal is.
            return found + _gathered(rest, spots, retries, habit)
    return []


def _times_worse(found: Sequence[Spot], made: Sequence[Trial]) -> int:
    if sum(trial.task is Task.BLOCK for trial in made) > 0.8 * len(made):
        return _TIMES_WORSE_AT_BLOCKS
    return _TIMES_WORSE_AS_A_SIDE if len(found) == 1 and found[0][0][0] == "side" else _TIMES_WORSE


def _is_blind_spot(
    inside: Sequence[Trial],
    outside: Sequence[Trial],
    times: int,
    retries: Retries,
    habit: Mapping[str, float],
) -> bool:
    rate, elsewhere = len(misses(inside)) / len(inside), len(misses(outside))
    again = [missed for _, missed in repeats(inside, retries)]
    hits = len(outside) - elsewhere
    return (
        elsewhere * times <= rate * len(outside)
        and binomial_tail(hits, len(outside), 1 - chance_by_habit(outside, habit)) < FALSE_ALARMS
        and (sum(again) / len(again) if again else rate) >= _LEAST_REPEATED
    )


def _spots(game: Game, trial: Trial, more: Iterable[Feature] = ()) -> set[Spot]:
    case = trial.case
    features = {each for each in (*case.features(game), *more) if each[0] in _NAMES}
    if trial.task is Task.DEEP:
        return {(each,) for each in features if each[0] in ("side", "stage")}
    features |= {("stage", f"first {plies} plies") for plies in _EARLY if case.size < plies}
    if case.is_a(ProbeKind.LAST_CELLS):
        features.add(("stage", "last free cells"))
    if trial.task is Task.WIN and (LOSS, 2) in case.truth.ends.values():
        features.add(("threat", "when the other side could win next"))
    edges, directions = ([each for each in features if each[0] == name] for name in ("edge", "direction"))
    return {(each,) for each in features} | set(itertools.product(edges, directions))


def _words(spot: Spot) -> str:
    def words(name: str, value: str) -> str:
        if name == "stage":
            return f"with {value}" if value[:1].isdigit() else f"in the {value}"
        if name == "direction" and len(value.split()) > 2:
            return f"on lines that run {value}"
        return _WORDS.get(name, "{}").format(value)

    return " ".join(words(*feature) for feature in reversed(spot))
