"""Grade every agent's move in every position of a suite, as the rows of `moves.csv`."""

import functools
import itertools
import math
import operator
import sys
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from ....agents.protocol import Notes, Status
from ....agents.stalls import without_stalls
from ....engine.feedback import log
from ....oracle.protocol import Solution, Value
from ...execution.pool import Pool
from ...execution.scheduler import Series, schedule
from ...measure.answers import POLICY_DECIMALS, Answer, answer_series
from ...storage.journal import Journal
from ...storage.manifest import damaged
from ..suite import Suite

Flag = Literal[0, 1]
Count = Annotated[int, Meta(ge=0)]
Chance = Annotated[float, Meta(ge=0, le=1)]

NETWORK_COLUMNS = ("batch", "policy", "policy_mass", "illegal_mass", "predicted_value")
_read_policy = msgspec.json.Decoder(dict[str, Chance]).decode


class MoveRow(Struct, gc=False):
    agent: str
    position: str
    move: str
    optimal: Flag
    status: Status
    ms: Annotated[float, Meta(ge=0, le=1e12)] | None
    """None where the agent was not asked."""
    nodes: Count | None
    depth: Count | None
    decisive: Flag
    value: Value
    plies: Count | None
    move_value: Value | None
    fastest: Flag | None
    unproved: Flag
    host: str
    detail: str
    guarded: Flag | None = None
    """Whether the guard changed the move. None in a file that began without this column."""
    batch: Count | None = None
    """The size of the batch that `ms` is a share of; None for a call of its own."""
    policy: str = ""
    """The chances of the legal moves, as a JSON object."""
    policy_mass: float | None = None
    illegal_mass: Chance | None = None
    predicted_value: Annotated[float, Meta(ge=-1, le=1)] | None = None
    stalled_ms: Annotated[float, Meta(ge=0, le=1e12)] | None = None
    """The part of `ms` that the agent waited for a core. None if no such wait was noticed."""
    notes: Notes | None = None


@dataclass(frozen=True, eq=False)
class Moves:
    """One agent's rows as columns, which take a fraction of the memory. A missing number is NaN."""

    move: NDArray[np.object_]
    optimal: NDArray[np.bool_]
    status: NDArray[np.object_]
    ms: NDArray[np.float64]
    """The times for every figure and chart, in which no stall passes for the worst move."""
    nodes: NDArray[np.float64]
    depth: NDArray[np.float64]
    move_value: NDArray[np.object_]
    fastest: NDArray[np.float64]
    unproved: NDArray[np.bool_]
    host: NDArray[np.object_]
    detail: NDArray[np.object_]
    guarded: NDArray[np.float64]
    batch: NDArray[np.float64]
    policy: NDArray[np.object_]
    policy_mass: NDArray[np.float64]
    illegal_mass: NDArray[np.float64]
    predicted_value: NDArray[np.float64]
    stalled_ms: NDArray[np.float64]
    notes: NDArray[np.object_]

    @property
    def asked(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.ms)

    @property
    def failed(self) -> NDArray[np.bool_]:
        return self.asked & ~self.move_value.astype(bool)

    @property
    def has_policy_or_value(self) -> bool:
        return not (np.isnan(self.policy_mass).all() and np.isnan(self.predicted_value).all())

    @classmethod
    def of(cls, rows: Sequence[MoveRow]) -> "Moves":
        numbers = dict.fromkeys(("ms", "nodes", "depth", "fastest", "guarded", "stalled_ms"), float)
        numbers |= dict.fromkeys(NETWORK_COLUMNS, float)
        types = {"optimal": bool, "unproved": bool, **numbers, "policy": object}
        columns = {field.name: list(map(operator.attrgetter(field.name), rows)) for field in fields(cls)}
        if rows and rows[-1].ms is None:  # In older folders these rows have the status of the last failure.
            columns["status"] = [Status.NOT_ASKED if row.ms is None else row.status for row in rows]
        moves = cls(**{name: _array(column, types.get(name, object)) for name, column in columns.items()})
        return replace(moves, ms=without_stalls(moves.ms, moves.stalled_ms))


def _array(column: list[Any], dtype: type) -> NDArray[Any]:
    """Return the column as an array. One that holds a single value, as most do, stores it once."""
    if column and column.count(column[0]) == len(column):
        return np.broadcast_to(np.array(column[:1], dtype), len(column))
    return np.array(column, dtype)


def grade(
    pool: Pool, suite: Suite, journal: Journal[MoveRow] | None = None, agents: Sequence[int] = ()
) -> list[Moves]:
    """Return the graded moves of each of `agents`, or of all the pool's, resuming from the journal."""
    series = [_series(pool, agent, suite) for agent in agents or range(len(pool.specs))]
    played = [Moves.of(rows) for rows in schedule(pool, "Playing", series, journal)]
    if journal and not journal.has_column("policy") and any(moves.has_policy_or_value for moves in played):
        log.warning("This run began before policies and values were stored. To grade those, start anew.")
        return read_moves(journal, [spec.label for spec in pool.specs], suite)
    return played


def grade_answers(
    label: str, suite: Suite, answers: Sequence[Answer], journal: Journal[MoveRow] | None = None
) -> Moves:
    """Grade answers that are already known, one for each position, and write the journal anew."""
    rows = [_graded(label, suite, at, answer) for at, answer in enumerate(answers)]
    if journal:
        journal.cut()
        journal.append(rows)
    return Moves.of(rows)


def _series(pool: Pool, agent: int, suite: Suite) -> Series[Any]:
    label = pool.specs[agent].label
    series = answer_series(pool, agent, suite.texts, keep_scores=False, pad=True)
    return replace(
        series,
        row=functools.partial(_graded, label, suite),
        is_row=lambda at, row: _contradiction(label, suite, at, row) is None,
    )


def _graded(label: str, suite: Suite, at: int, played: Answer | MoveRow) -> MoveRow:
    solution = suite.solutions[at]
    value, plies = solution.value, solution.plies
    verdict = solution.moves[played.move] if played.status is Status.OK else None
    return MoveRow(
        label,
        solution.position,
        sys.intern(played.move),
        1 if verdict and verdict.value is value else 0,
        played.status,
        played.ms,
        played.nodes,
        played.depth,
        1 if suite.decisive[at] else 0,
        value,
        plies,
        verdict.value if verdict else None,
        (1 if verdict == (value, plies) else 0) if plies is not None and value is Value.WIN else None,
        1 if played.unproved else 0,
        sys.intern(played.host),
        played.detail,
        None if played.guarded is None else 1 if played.guarded else 0,
        played.batch,
        played.policy,
        _policy_mass(played.policy, solution) if played.policy else None,
        played.illegal_mass,
        played.predicted_value,
        played.stalled_ms,
        played.notes,
    )


def _policy_mass(policy: str, solution: Solution) -> float:
    moves, value = solution.moves, solution.value
    mass = math.fsum(chance for move, chance in _read_policy(policy).items() if moves[move].value is value)
    return min(1.0, round(mass, POLICY_DECIMALS - 2))


def _contradiction(label: str, suite: Suite, at: int, row: MoveRow) -> str | None:
    """Return what is wrong with a stored row for this agent and position, or None."""
    if (row.agent, row.position) != (label, suite.texts[at]):
        return f"the row of {label} at {suite.texts[at]} is missing, or out of order"
    if row.status is Status.OK and row.move not in suite.solutions[at].moves:
        return f"{label} has the move {row.move!r} at {row.position}, where it is not legal"
    if row.ms is None and (row.status is Status.OK or at == 0):
        return f"{label} has no time at {row.position}"
    try:
        if (right := _graded(label, suite, at, row)) == row:
            return None
    except (msgspec.DecodeError, KeyError):
        return f"{label} has a `policy` at {row.position} that is not a set of probabilities of legal moves"
    name = next(name for name in row.__struct_fields__ if getattr(row, name) != getattr(right, name))
    return f"{label} has `{name}` = {getattr(row, name)} at {row.position}, which contradicts its move"


def read_moves(journal: Journal[MoveRow], labels: Sequence[str], suite: Suite) -> list[Moves]:
    """Read the moves of a finished run."""
    stored, moves = journal.read(), []
    for label in labels:
        rows = list(itertools.islice(stored, len(suite)))
        for at, row in enumerate(rows):
            if cause := _contradiction(label, suite, at, row):
                raise damaged(journal.path, cause)
            row.move, row.host = sys.intern(row.move), sys.intern(row.host)
        if len(rows) < len(suite):
            raise damaged(journal.path, f"it has {len(rows)} of the {len(suite)} moves of {label}")
        moves.append(Moves.of(rows))
    if next(stored, None):
        raise damaged(journal.path, "it has more than one row for each agent and position")
    return moves
