"""This module numbers every position of a game that runs in Python.

Positions are told apart as objects, which is quickest, for as long as they fit in memory. From then on only
their fingerprints are kept, and a position is played again when its turn comes.
"""

import contextlib
import functools
import gc
import random
from array import array
from collections import deque
from collections.abc import Hashable
from typing import Any

import numpy as np

from ..feedback import progress
from ..kernels.compiled_rules import LIVE
from ..position import plies_left
from ..rules import Rules, itself, move_sum
from ..validation.faults import RULES_ERRORS, Fault, FaultError, explain, is_timeout
from ..validation.walk import UNSTEADY, diagnose, twins_fault
from .graph import Graph, Replayer, ranked, words
from .size import ExcessError, check_size, memory_watch, most_moves, random_games

OBJECT_MEGABYTES = 700
_BATCH_MOVES = 20_000


class _SuspectError(Exception):
    """Something is wrong at this position; the full checks will say what."""


def explore(rules: Rules, limit: int) -> Graph:
    """Explore a game. Raise ExcessError past `limit` positions, and FaultError for a fault in the rules."""
    assert rules.bare
    check_size(functools.partial(random_games, rules.bare, rules.start(), random.Random(0)), limit)
    explorer, is_full = _Explorer(rules), memory_watch(OBJECT_MEGABYTES)
    with progress(f"Exploring {rules.title}") as advance, contextlib.ExitStack() as afterwards:
        # Left to itself, the garbage collector would scan the millions of kept positions again and again.
        afterwards.callback(gc.enable if gc.isenabled() else gc.disable)
        gc.disable()
        while (done := len(explorer.outcome)) < len(explorer.parent):
            explorer.expand_batch(limit)
            advance(len(explorer.outcome) - done)
            if len(explorer.parent) > limit or len(explorer.successor) > most_moves(limit):
                raise ExcessError("positions" if len(explorer.parent) > limit else "moves")
            if not explorer.fingerprints_only and is_full():
                explorer.keep_only_fingerprints()
            gc.collect(0)
        return explorer.finish()


class _Explorer:
    def __init__(self, rules: Rules) -> None:
        self._rules, start = rules, rules.start()
        self._capped = plies_left(start) is not None
        self._evaluates = hasattr(start, "evaluate")
        self._numbers: dict[Hashable, int] = {rules.identity(start): 0}
        self._waiting = deque([start])
        self.fingerprints_only = self._cut_short = False
        self.parent, self._first, self.successor = array("i", [0]), array("i", [0]), array("i")
        self._player, self.outcome, self._move_sums = array("b"), array("b"), array("I")
        self._fingerprints, self._texts = bytearray(), bytearray()
        self._evaluations: list[Any] = []
        self._replayer = Replayer(start, self.parent, self._first, self.successor)

    def expand_batch(self, limit: int) -> None:
        try:
            self._expand(limit)
        except MemoryError:
            raise
        except RULES_ERRORS as error:
            raise self._fault(len(self.outcome), error) from error

    def _expand(self, limit: int) -> None:
        # The one hot loop: all that it needs is in locals, and it only notices faults, never names them.
        fingerprints_only, capped, evaluates, rules = (
            self.fingerprints_only,
            self._capped,
            self._evaluates,
            self._rules,
        )
        fingerprint, with_texts = rules.fingerprint, capped and rules.parse is None
        identify = fingerprint if fingerprints_only else rules.identity
        direct, numbers, number_of = identify is itself, self._numbers, self._numbers.setdefault
        successor, add_edge, add_parent = self.successor, self.successor.append, self.parent.append
        waiting, wait = self._waiting, self._waiting.append
        known_sums: dict[str, int] = {}
        index, count, stop = len(self.outcome), len(self.parent), len(successor) + _BATCH_MOVES
        while index < count <= limit and len(successor) < stop:
            position: Any = self._replayer.position(index) if fingerprints_only else waiting.popleft()
            moves, outcome = position.moves(), position.outcome()
            player, play = position.player, position.play
            left = position.plies_left - 1 if capped else 0
            self._fingerprints += fingerprint(position)
            for move in moves:
                child = play(move)
                number = number_of(child if direct else identify(child), count)
                add_edge(number)
                if number == count:
                    count += 1
                    add_parent(index)
                    wait(child)
                if capped and child.plies_left != left:
                    raise _SuspectError
            if outcome is None:
                value = position.evaluate() if evaluates else 0
                unchanged = numbers.get(position if direct else identify(position)) == index
                sound = unchanged and len(moves) > 0 and left >= 0 and abs(value) >= 0
            else:
                value, sound = 0, not moves and -1 <= outcome <= 1 and type(outcome) is not bool
                self._cut_short |= left < 0
            if not sound or player not in (0, 1):
                raise _SuspectError
            if with_texts:
                self._texts += rules.digest(str(position))
            self._evaluations.append(value)
            if (checksum := known_sums.get(listing := "\n".join(moves))) is None:
                checksum = known_sums[listing] = move_sum(moves)
                if len(set(moves)) < len(moves):
                    raise _SuspectError
            self._move_sums.append(checksum)
            self._player.append(player)
            self._first.append(len(successor))
            self.outcome.append(LIVE if outcome is None else outcome)
            index += 1

    def keep_only_fingerprints(self) -> None:
        self._numbers.clear()
        done = len(self.outcome)
        for index in range(len(self.parent)):
            try:
                if index < done:
                    fingerprint = bytes(self._fingerprints[16 * index : 16 * index + 16])
                else:
                    fingerprint = self._rules.fingerprint(self._waiting.popleft())
            except RULES_ERRORS as error:
                raise self._fault(index, error) from error
            if (twin := self._numbers.setdefault(fingerprint, index)) != index:
                raise twins_fault(self._rules, self._replayer.line(twin), self._replayer.line(index))
        self.fingerprints_only, self._waiting = True, deque(maxlen=0)

    def finish(self) -> Graph:
        self._numbers.clear()
        evaluation, levels = ranked(self._evaluations)
        return Graph(
            first=np.asarray(self._first, np.int32),
            successor=np.asarray(self.successor, np.int32),
            player=np.asarray(self._player, np.int8),
            outcome=np.asarray(self.outcome, np.int8),
            evaluation=evaluation,
            levels=levels,
            parent=np.asarray(self.parent, np.int32),
            fingerprints=words(self._fingerprints),
            texts=words(self._texts),
            move_sums=np.asarray(self._move_sums, np.uint32),
            cut_short=self._cut_short,
        )

    def _fault(self, index: int, error: BaseException) -> FaultError:
        if is_timeout(error):
            return FaultError(Fault("timeout", str(error), self._replayer.line(index)))
        problem = UNSTEADY if isinstance(error, _SuspectError) else explain("the rules", error)
        return diagnose(self._rules, [self._replayer.line(index)], problem)
