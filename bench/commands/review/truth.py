"""What is true of the games' positions, found once for each in the workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from ....agents.tactics import sound_moves
from ....engine.errors import PlymarkError
from ....engine.notation import write_line
from ....engine.position import Position
from ....engine.validation.blame import blaming_rules
from ....oracle.protocol import BY_OUTCOME, Oracle, Solution, Value, Verdict
from ....oracle.registry import load_oracle
from ...execution.pool import Pool
from ...execution.scheduler import Series, run_series
from ...execution.worker import WorkerState
from ...measure.truth import POINTS
from ...storage.folder import Folder
from .collection import Collection
from .results import WORK

# A review needs a position's value and one worse move, which costs far less than every move's distance.
_GLANCE_SHARE = 1000
_SMALLEST_GLANCE = 2000


class Proof(Struct, gc=False):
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
    """Positions go by their numbers in the collection."""

    def __init__(self, pool: Pool, folder: Folder[Any], collection: Collection) -> None:
        self.pool, self.collection, self._folder = pool, collection, folder
        self.proofs: dict[int, Proof] = {}
        self.tactics: dict[int, Tactics] = {}
        self.asked = 0
        self._rounds = 0

    def each(
        self, title: str, name: str, row: type, work: Callable[..., Any], numbers: Sequence[int]
    ) -> dict[int, Any]:
        """A row for each of these positions, kept in the journal `name`."""
        texts = self.collection.texts(numbers)
        series = Series(work, texts, is_row=lambda at, row: row.position == texts[at])
        rows = run_series(self.pool, title, series, self._folder.journal(f"{WORK}/{name}.csv", row))
        return dict(zip(numbers, rows, strict=True))

    def find_blunders(self) -> None:
        played = dict.fromkeys(number for each in self.collection.games for number in each.line[:-1])
        self.tactics = self.each("Looking for blunders", "tactics", Tactics, _tactics, list(played))

    def prove_games(self) -> None:
        """Back from the games' ends, where proofs are cheap, each as far as its first unknown position.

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
                self.proofs[number] = Proof("", BY_OUTCOME[outcome], None, False)
        if live:
            self._rounds, self.asked = self._rounds + 1, self.asked + len(live)
            title = f"Proving, round {self._rounds}"
            self.proofs |= self.each(title, f"proofs-{self._rounds}", Proof, _proofs, live)

    def optimal_moves(self, numbers: Sequence[int]) -> list[list[str]]:
        return run_series(self.pool, "Solving", Series(_optimal_moves, self.collection.texts(numbers)))


def _tactics(state: WorkerState, texts: Sequence[str]) -> Iterator[Tactics]:
    for text in texts:
        with blaming_rules(state.game, [], text):
            sound = sound_moves(position := state.game.read(text))
            matters = len(sound) < len(position.moves())
            yield Tactics(text, write_line(sound) * matters)


def _optimal_moves(state: WorkerState, texts: Sequence[str]) -> list[list[str]]:
    return [state.oracle.solve(state.game.read(text)).optimal for text in texts]


def _proofs(state: WorkerState, texts: Sequence[str]) -> Iterator[Proof]:
    for text in texts:
        with blaming_rules(state.game, [], text):
            position = state.game.read(text)
            try:
                yield Proof(text, *_proved(state, position))
            except PlymarkError:
                # A user's opening may lie outside what a table holds.
                if state.game.user_oracle or state.oracle.budget:
                    raise
                yield Proof(text, Value.UNKNOWN, None, None)


def _proved(state: WorkerState, position: Position) -> tuple[Value, int | None, bool | None]:
    oracle = state.oracle
    small = max((oracle.budget or 0) // _GLANCE_SHARE, _SMALLEST_GLANCE)
    if state.game.user_oracle or not oracle.budget or oracle.budget <= small:
        solution = oracle.solve(position)
        return solution.value, solution.plies, _is_decisive(solution.value, solution)
    glance = load_oracle(state.game, small).solve(position)
    verdict = Verdict(glance.value, glance.plies)
    if glance.value == Value.UNKNOWN or (glance.value == Value.WIN and glance.plies is None):
        verdict = full if (full := oracle.verdict(position)).value != Value.UNKNOWN else verdict
    if verdict.value == Value.UNKNOWN:
        return Value.UNKNOWN, None, None
    if (decisive := _is_decisive(verdict.value, glance)) is None:
        decisive = _has_worse_move(oracle, position, verdict.value, glance)
    return verdict.value, verdict.plies, decisive


def _has_worse_move(oracle: Oracle, position: Position, value: Value, glance: Solution) -> bool | None:
    """Tries the moves that a glance left open, until one is worse."""
    for move in (move for move, verdict in glance.moves.items() if verdict.value == Value.UNKNOWN):
        reached = oracle.verdict(after := position.play(move)).value
        if reached == Value.UNKNOWN:
            return _is_decisive(value, oracle.solve(position))
        if not keeps_value(position, value, after, reached):
            return True
    return False


def keeps_value(position: Position, value: Value, after: Position, reached: Value) -> bool:
    """Each value is for the side to move there."""
    return POINTS[value] == POINTS[reached] * (1 if after.player == position.player else -1)


def _is_decisive(value: Value, solution: Solution) -> bool | None:
    values = {verdict.value for verdict in solution.moves.values()}
    if value == Value.LOSS or len(solution.moves) == 1 or values == {value}:
        return False
    return True if value != Value.UNKNOWN and values - {value, Value.UNKNOWN} else None
