"""Plays a few fixed games, to tell whether rules behave as they did before, or do in another process."""

import contextlib
import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from ..errors import quoted
from ..notation import without_line, write_line
from ..position import Position
from ..rules import Rules, text_digest
from ..validation.faults import RULES_ERRORS, Fault, FaultError, is_timeout
from ..validation.watchdog import deadline

_SAMPLE_GAMES = 4
_OPENING_PLIES = 40
_WHOLE_GAME_PLIES = 1000
_PRINT_SAMPLE = f"""
import json, sys
report, sys.stdout = sys.stdout, sys.stderr
address, sys.path[:] = json.load(sys.stdin)
from {__name__} import sample_games, whole_games_digest
from plymark.engine.registry import load_rules
whole_games_digest(rules := load_rules(address))
json.dump([sample_games(rules), rules.dependencies.digests()], report)
"""


def sample_games(rules: Rules) -> list[list[Any]]:
    """Return the line, text, moves, player and outcome of each early position in the fixed games."""
    return [[list(line), *facts] for line, facts in _steps(rules, rules.start, _OPENING_PLIES)]


def whole_games_digest(rules: Rules, start: Position | None = None) -> str:
    """Return a digest of the fixed games from a position to their ends."""
    steps = _steps(rules, rules.start if start is None else lambda: without_line(start), _WHOLE_GAME_PLIES)
    with deadline(), contextlib.redirect_stdout(sys.stderr):
        return text_digest([facts for _, facts in steps]).hex()


def _steps(rules: Rules, start: Callable[[], Position], plies: int) -> Iterator[tuple[list[str], list[Any]]]:
    rng = random.Random(0)
    for _ in range(_SAMPLE_GAMES):
        line: list[str] = []
        try:
            position = start()
            for _ in range(plies):
                moves, outcome = [str(move) for move in position.moves()], position.outcome()
                yield (
                    line,
                    [
                        str(position),
                        moves,
                        int(position.player),
                        outcome if outcome is None else int(outcome),
                    ],
                )
                if not moves:
                    break
                # Only `random()` is promised to be the same in every Python version.
                line.append(moves[int(rng.random() * len(moves))])
                position = position.play(line[-1])
        except RULES_ERRORS as error:
            # Other faults are for the checks to report. A version must not depend on the clock.
            if is_timeout(error):
                raise FaultError(Fault("timeout", str(error), tuple(line)), rules.name) from error


def check_in_another_process(rules: Rules) -> None:
    """Refuse rules that play differently in a new process, where Python orders sets differently.

    That process also reports what the rules read, which this one missed if it had imported them already.
    """
    if not rules.hashed:
        return
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    answer = subprocess.run(
        [sys.executable, "-P", "-c", _PRINT_SAMPLE],
        input=json.dumps([rules.address, list(map(str, sys.path))]).encode(),
        env={**os.environ, "PYTHONHASHSEED": seed},
        capture_output=True,
        check=False,
    )
    try:
        theirs, dependencies = json.loads(answer.stdout)
    except ValueError:
        return  # The game cannot be loaded elsewhere. A worker will say why, if one is ever needed.
    rules.dependencies.add(dependencies | rules.dependencies.update())
    for here, there in zip(sample_games(rules), theirs, strict=False):
        if here == there:
            continue
        what = "the turn or the outcome differs"
        if here[2] != there[2]:
            what = f"the moves are {write_line(here[2])} in this process and {write_line(there[2])}"
        elif here[1] != there[1]:
            what = f"the position prints as {quoted(here[1])} in this process and {quoted(there[1])}"
        problem = f"{what} in a second one. Sort whatever comes out of a set, and use no random numbers."
        raise FaultError(Fault("repeatability", problem, tuple(here[0])))
