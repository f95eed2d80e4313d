"""Whether a bot with no stated depth misses wins in one as a sound MCTS of few simulations does."""

from collections.abc import Callable, Mapping, Sequence
from statistics import mean

from ....engine.game import Game
from ...checks.evidence import Evidence
from ...checks.finding import FALSE_ALARMS
from ...checks.trials import Task, Trial
from ...measure.answers import Answer
from ...statistics.significance import mcnemar

SIMULATIONS_A_MOVE = (1, 2, 4, 8, 16)
# Two sound searches differ, so a bot may block as well as ours does with four times the simulations.
_SLACK_LEVELS = 2
_POSITIONS = 120
# Ours proves a win in one as soon as it tries the move. One that does not misses more of them, but still far
# fewer than blocks, which lie a ply deeper. Noise or a bug does not spare the wins.
_WINS_TO_BLOCKS = 0.7
_BLUNDERS = (Task.WIN, Task.BLOCK)


def mcts_specs(game: Game) -> list[str]:
    width = max(len(game.start().moves()), 4)
    return [f"mcts:simulations={each * width}" for each in SIMULATIONS_A_MOVE]


def is_like_mcts(
    evidence: Evidence, ask_peer: Callable[[int, Task, Sequence[str]], Mapping[str, Answer]]
) -> bool:
    """Return whether ours, at some number of simulations, misses as many wins and blocks about as well.

    `ask_peer` gives the answers of the MCTS at a place in `mcts_specs`.
    """

    def differences(level: int, task: Task) -> tuple[int, int]:
        """Count the trials that only the bot missed, and those that only our MCTS missed."""
        trials: list[Trial] = [trial for trial in evidence.trials if trial.task is task][:_POSITIONS]
        ours = ask_peer(level, task, [trial.case.text for trial in trials])
        both = [
            (each.missed, ours[each.case.text].move not in each.right)
            for each in trials
            if each.case.text in ours
        ]
        return both.count((True, False)), both.count((False, True))

    if not evidence.is_random:
        return False
    wins, blocks = ([each.missed for each in evidence.trials if each.task is task] for task in _BLUNDERS)
    if blocks and mean(wins) <= _WINS_TO_BLOCKS * mean(blocks):
        return True
    levels = range(len(SIMULATIONS_A_MOVE))
    too_strong = next(
        (at for at in levels if mcnemar(*differences(at, Task.WIN)) < FALSE_ALARMS), len(levels)
    )
    blocker = too_strong - 1 + _SLACK_LEVELS
    return too_strong > 0 and (
        blocker not in levels or mcnemar(*differences(blocker, Task.BLOCK)[::-1]) >= FALSE_ALARMS
    )
