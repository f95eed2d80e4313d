"""What is true of the games' positions, found once for each in the workers."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct

from ....engine.notation import write_line
from ....oracle.protocol import BY_OUTCOME, Solution, Value
from ...execution.pool import Pool
from ...measure.truth import BLUNDER_HORIZON, allows_mistake, find_truth
from ...storage.folder import Folder
from ...storage.journal import Journal, Row
from ...suites.suite import sound_moves
from .collection import Collection
from .results import WORK


class ProvedPosition(Struct, gc=False):
    position: str
    value: Value
    plies: int | None
    decisive: bool | None
    """Whether some move is a mistake; None where that is not proved either way."""


class Tactics(Struct, gc=False):
    position: str
    sound: str
    """The moves that are no blunder, as a line; empty where no move is one."""


class Truth:
    """What the oracle has proved of a collection's positions, keyed by their numbers."""

    def __init__(self, pool: Pool, folder: Folder[Any], collection: Collection) -> None:
        self.pool, self.collection, self._folder = pool, collection, folder
        self.proofs: dict[int, ProvedPosition] = {}
        self.tactics: dict[int, Tactics] = {}
        self.asked = 0
        self._rounds = 0

    def journal(self, name: str, row: type[Row]) -> Journal[Row] | None:
        return self._folder.journal(f"{WORK}/{name}.csv", row)

    def find_blunders(self) -> None:
        played = dict.fromkeys(number for each in self.collection.games for number in each.line[:-1])
        texts, journal = self.collection.texts(list(played)), self.journal("tactics", Tactics)
        rows = find_truth(
            self.pool, texts, _tactics, journal, horizon=BLUNDER_HORIZON, title="Looking for blunders"
        )
        self.tactics = dict(zip(played, rows, strict=True))

    def prove_games(self) -> None:
        """Prove each game back from its end, where proofs are cheap, as far as its first unknown position.

        A round takes a step of every game, so what is asked never depends on the workers.
        """
        lines = [list(each.line) for each in self.collection.games]
        if self.pool.here.oracle.budget is None:
            self.prove(number for line in lines for number in line)
            return
        while lines:
            self.prove(line[-1] for line in lines)
            for line in lines:
                while line and line[-1] in self.proofs and self.proofs[line[-1]].value != Value.UNKNOWN:
                    line.pop()
            lines = [line for line in lines if line and line[-1] not in self.proofs]

    def prove(self, numbers: Iterable[int]) -> None:
        live = []
        for number in dict.fromkeys(number for number in numbers if number not in self.proofs):
            if (outcome := self.collection.positions[number].outcome()) is None:
                live.append(number)
            else:
                self.proofs[number] = ProvedPosition("", BY_OUTCOME[outcome], None, False)
        if live:
            self._rounds, self.asked = self._rounds + 1, self.asked + len(live)
            texts, journal = (
                self.collection.texts(live),
                self.journal(f"proofs-{self._rounds}", ProvedPosition),
            )
            rows = find_truth(
                self.pool, texts, _proof, journal, quick=True, title=f"Proving, round {self._rounds}"
            )
            self.proofs.update(zip(live, rows, strict=True))

    def optimal_moves(self, numbers: Sequence[int]) -> list[list[str]]:
        return [solution.optimal for solution in find_truth(self.pool, self.collection.texts(numbers))]


def _tactics(solution: Solution) -> Tactics:
    sound = sound_moves(solution)
    return Tactics(solution.position, write_line(sound) if len(sound) < len(solution.moves) else "")


def _proof(solution: Solution) -> ProvedPosition:
    return ProvedPosition(solution.position, solution.value, solution.plies, allows_mistake(solution))
