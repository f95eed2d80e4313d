"""An explored game: from a position to its number, and back."""

import dataclasses
import random
import struct
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import PlymarkError, quoted
from ..feedback import progress
from ..kernels.compiled_rules import LIVE
from ..move_table import MoveArrays, MoveTable
from ..notation import PositionWithLine, without_line
from ..position import Position, plies_left
from ..rules import Rules
from ..validation.checks import RuleChecks
from ..validation.faults import RULES_ERRORS, FaultError, Visit
from ..validation.walk import diagnose, twins_fault
from .graph import Graph, Replayer, finite

_AUDIT_PLIES = 2000
_AUDIT_GAMES = 200
_SAMPLED_POSITIONS_PER_OUTCOME = 16


class PositionIndex:
    def __init__(self, rules: Rules, graph: Graph) -> None:
        self._rules, self.graph, start = rules, graph, rules.start()
        self._cap = plies_left(start)
        self._with_lines = rules.parse is None and (self._cap is not None or graph.prints_vary)
        self._replayer = Replayer(start, graph.parent, graph.first, graph.successor)
        self._line = self._replayer.line
        self._by_fingerprint = _SortedDigests(graph.fingerprints)
        self._by_text = _SortedDigests(graph.texts) if len(graph.texts) else self._by_fingerprint
        self._checks = RuleChecks(rules)
        arrays = {field.name: getattr(graph, field.name) for field in dataclasses.fields(MoveArrays)}
        self.table = MoveTable(
            **arrays, start=0, index=self.index, position=self.position, unscale=self.unscale
        )
        if graph.prints_vary:
            _ = self._by_hash  # Now, and not within some agent's timed move.

    def position(self, index: int) -> Position:
        """Return the position with its earliest clock, after checking that its text reads back as itself."""
        position = self._replayer.position(int(index))
        try:
            self._checks.check_parse(Visit(position))
        except FaultError:
            raise FaultError(diagnose(self._rules, [self._line(index)]).fault, self._rules.name) from None
        if self._with_lines:
            return PositionWithLine(position, self._line(index), text_suffices=True)
        return position

    def find_text(self, text: str) -> Position | None:
        index = self._by_text.find(self._rules.digest(text))
        return None if index is None else self.position(index)

    def index(self, position: Position) -> int:
        position = without_line(position)
        graph, index = self.graph, self._by_fingerprint.find(self._rules.fingerprint(position))
        if index is None and self._rules.hashed:
            index = self._find_equal(position)
        if index is None or (graph.cut_short and self._is_early(position, index)):
            raise PlymarkError(
                f"Play in {self._rules.name} never reaches {quoted(str(position))}, and only reachable "
                "positions are solved. Give a position from a game, or make this one the start in the rules."
            )
        # At the cap it has no moves, though its entry may.
        if plies_left(position) != 0 and self._rules.move_sum(position) != graph.move_sums.item(index):
            raise PlymarkError(
                f"{quoted(str(position))} has other moves, or has them in another order, than when "
                f"{self._rules.name} was explored. Run `plymark verify` on the game."
            )
        return index

    def unscale(self, evaluation: int) -> float:
        if not len(self.graph.levels):
            return float(evaluation)
        size = self.graph.levels.item(abs(evaluation))
        return size if evaluation >= 0 else -size

    def _is_early(self, position: Position, index: int) -> bool:
        """Return whether it has more plies left than play allows; the table may end before they do."""
        return (plies_left(position) or 0) > (plies_left(self._replayer.position(index)) or 0)

    def _find_equal(self, position: Position) -> int | None:
        identify, numbered = self._rules.identity, self._replayer.position
        key = identify(position)
        return self._by_hash.find(struct.pack("<qq", hash(key), 0), lambda at: identify(numbered(at)) == key)

    @cached_property
    def _by_hash(self) -> "_SortedDigests":
        """Index the positions by this process's hash of each, which is the slow way to find one."""
        hashes = np.zeros((len(self.graph.outcome), 2), np.int64)
        with progress(f"Indexing {self._rules.title}", len(hashes)) as advance:
            for index in range(len(hashes)):
                hashes[index, 0] = hash(self._rules.identity(self._replayer.position(index)))
                if index % 4096 == 4095:
                    advance(4096)
        return _SortedDigests(hashes)

    def matches_rules(self) -> bool:
        """Return whether the live rules agree with a stored graph, on a sample of each of its outcomes."""
        graph, rng = self.graph, random.Random(0)
        for outcome in (LIVE, 1, 0, -1):
            alike = np.flatnonzero(graph.outcome == outcome)
            for at in rng.sample(range(len(alike)), min(len(alike), _SAMPLED_POSITIONS_PER_OUTCOME)):
                index = alike.item(at)
                try:
                    position = self._replayer.position(index)
                    is_same = self._rules.fingerprint(position) == graph.fingerprints[index].tobytes()
                    if not (self._agrees(position, index) and (is_same or graph.prints_vary)):
                        return False
                except RULES_ERRORS:
                    return False  # A stored move is gone. Exploring again reports any fault of the rules.
        return True

    def audit(self) -> bool:
        """Compare a new graph with the rules along random games.

        Return whether equal positions print differently.
        """
        for digests in {self._by_fingerprint, self._by_text}:
            if twins := digests.earliest_twins():
                raise twins_fault(self._rules, *map(self._line, twins))
        rng, plies, varies = random.Random(0), 0, False
        for game in range(_AUDIT_GAMES):
            visit, index = Visit(self._rules.start()), 0
            for _ in range(min(self._cap or 200, _AUDIT_PLIES)):
                if not (steps := self._audit_steps(visit, index, rng, prolong=game % 2 == 0)):
                    break
                for after, reached in steps:
                    varies |= self._audit_position(after, reached, index)
                (visit, index), plies = steps[0], plies + 1
            if plies >= _AUDIT_PLIES:
                break
        return varies

    def _audit_steps(
        self, visit: Visit, index: int, rng: random.Random, *, prolong: bool
    ) -> list[tuple[Visit, int]]:
        graph, position = self.graph, visit.position
        targets = graph.successor[graph.first[index] : graph.first[index + 1]].tolist()
        steps = list(zip(position.moves(), targets, strict=False))
        if steps and plies_left(position) != 1:
            live = [step for step in steps if prolong and graph.outcome.item(step[1]) == LIVE]
            steps = [rng.choice(live or steps)]
        return [(visit.after(move), target) for move, target in steps]

    def _audit_position(self, visit: Visit, index: int, before: int) -> bool:
        position, identify = visit.position, self._rules.identity
        if visit.call("the rules", self._agrees, position, index):
            if self._rules.fingerprint(position) == self.graph.fingerprints[index].tobytes():
                return False
            if identify(position) == identify(self._replayer.position(index)):
                return True
        raise diagnose(self._rules, [self._line(before), self._line(index), visit.line])

    def _agrees(self, position: Any, index: int) -> bool:
        graph, outcome, moves = self.graph, position.outcome(), position.moves()
        stored = graph.outcome.item(index)
        if position.player != graph.player.item(index):
            return False
        if plies_left(position) == 0 and stored == LIVE:
            return outcome == 0 and not moves
        if (LIVE if outcome is None else outcome) != stored:
            return False
        value = position.evaluate() if moves and hasattr(position, "evaluate") else 0
        return (
            len(moves) == graph.first[index + 1] - graph.first[index]
            and self._rules.move_sum(position) == graph.move_sums.item(index)
            and finite(value) == self.unscale(graph.evaluation.item(index))
        )


class _SortedDigests:
    """Finds positions' numbers by their digests, of two words each."""

    def __init__(self, digests: NDArray[np.int64]) -> None:
        self._digests = digests
        self._order = np.argsort(digests[:, 0]).astype(np.int32)
        self._sorted = digests[self._order, 0]

    def find(self, digest: bytes, fits: Callable[[int], bool] = lambda index: True) -> int | None:
        head, tail = struct.unpack("<qq", digest)
        at = int(self._sorted.searchsorted(head))
        while at < len(self._sorted) and self._sorted.item(at) == head:
            if self._digests.item(index := self._order.item(at), 1) == tail and fits(index):
                return index
            at += 1
        return None

    def earliest_twins(self) -> tuple[int, int] | None:
        """Return two positions with the same digest, if there are any."""
        same = np.flatnonzero(self._sorted[1:] == self._sorted[:-1])
        owners: dict[bytes, int] = {}
        for index in np.unique(self._order[np.concatenate([same, same + 1])]).tolist():
            if (owner := owners.setdefault(self._digests[index].tobytes(), index)) != index:
                return owner, index
        return None
