"""Summarise each agent's graded moves."""

import functools
from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ....agents.protocol import Status
from ....oracle.protocol import Solution, Value
from ...measure.failure_limit import FAILURES
from ...measure.ladder import LadderRating
from ...statistics.rates import Rate, rate, rate_over_games
from ..request import OWN
from ..suite import Suite, Tactics
from .moves import Moves
from .play_outs import PlayOut
from .policies import Groups, PolicyGrades, ValueGrades, grade_policy, grade_value

GradedOn = Literal["suite", "own_games"]

BREAKDOWNS = ("distance", "kind", "stage", "side")
MISTAKES = ((Value.WIN, Value.DRAW), (Value.WIN, Value.LOSS), (Value.DRAW, Value.LOSS))


class Latency(Struct, frozen=True):
    median: float
    mean: float
    p95: float
    max: float


class Depths(Struct, frozen=True):
    min: float
    median: float
    max: float


class Failure(Struct, frozen=True):
    status: Status
    position: str
    move: str
    detail: str


class AgentSummary(Struct, frozen=True):
    agent: str
    spec: str
    optimal: Rate
    decisive: Rate
    wins_held: Rate
    fastest: Rate
    mistakes: dict[str, int]
    unproved: int
    failures: int
    failures_by_kind: dict[Status, int]
    first_failures: list[Failure]
    not_asked: int
    ms: Latency
    mean_nodes: float | None
    depth_reached: Depths | None
    hosts: list[str]
    by_distance: dict[str, Rate]
    by_kind: dict[str, Rate]
    by_stage: dict[str, Rate]
    graded_on: GradedOn = "suite"
    by_side: dict[str, Rate] = {}
    missed_wins: Rate = rate(0, 0)
    missed_blocks: Rate = rate(0, 0)
    perfect_moves: Rate | None = None
    converted: Rate | None = None
    guarded: int | None = None
    """How many moves the guard changed, if that was stored."""
    batch: int | None = None
    """The largest batch, where times are shares of one."""
    policy_mass: float | None = None
    value_error: float | None = None
    policy: PolicyGrades | None = None
    value: ValueGrades | None = None
    optimal_among_legal: Rate = rate(0, 0)
    calls: int | None = None
    """All the calls of a user's bot in the run, graded or not. None if they were not counted."""
    totals: dict[str, int | float] = {}
    """The sum of each number in the notes of those calls."""
    rating: LadderRating | None = None
    rating_by_stage: dict[str, LadderRating] = {}

    def by(self, breakdown: str) -> dict[str, Rate]:
        return getattr(self, f"by_{breakdown}")

    @property
    def graded(self) -> dict[str, int]:
        """Return in how many positions it gave a usable `policy`, and a usable `value`."""
        return {
            "policy": self.policy.all.mass.of if self.policy else 0,
            "value": self.value.all.error.of if self.value else 0,
        }


def summarise(
    label: str, spec: str, moves: Moves, suite: Suite, games: Sequence[PlayOut] | None = None
) -> AgentSummary:
    values, groups = _classes(suite)
    ms, nodes, depths = (column[~np.isnan(column)] for column in (moves.ms, moves.nodes, moves.depth))
    share = functools.partial(suite.rate, asked=len(ms))
    failed = {status: np.flatnonzero(moves.status == status) for status in FAILURES}
    firsts = sorted(int(places[0]) for places in failed.values() if len(places))
    by = {
        name: {group: share(moves.optimal, at) for group, at in groups[name].items()} for name in BREAKDOWNS
    }
    missed, tactics = blunders(moves, suite), suite.tactics
    perfect = _perfect_moves(moves, suite)
    every = functools.partial(all_by_group, suite)
    policy, value = grade_policy(moves, suite, every), grade_value(moves, suite, every)
    return AgentSummary(
        agent=label,
        spec=spec,
        graded_on="own_games" if suite.sample == OWN else "suite",
        optimal=share(moves.optimal),
        optimal_among_legal=share(moves.optimal, ~moves.failed),
        decisive=share(moves.optimal, suite.decisive),
        wins_held=share(moves.optimal, values[Value.WIN]),
        fastest=share(moves.fastest, ~np.isnan(moves.fastest)),
        mistakes={
            f"{was}_to_{now}": int((moves.move_value[values[was]] == now).sum()) for was, now in MISTAKES
        },
        unproved=int(moves.unproved.sum()),
        failures=sum(map(len, failed.values())),
        failures_by_kind={status: len(places) for status, places in failed.items()},
        first_failures=[
            Failure(moves.status[at], suite.texts[at], moves.move[at], moves.detail[at]) for at in firsts
        ],
        not_asked=len(suite) - len(ms),
        ms=Latency(*map(float, (np.median(ms), ms.mean(), np.percentile(ms, 95), ms.max()))),
        mean_nodes=float(nodes.mean()) if len(nodes) else None,
        depth_reached=Depths(*np.percentile(depths, [0, 50, 100]).tolist()) if len(depths) else None,
        hosts=sorted(set(moves.host)),
        by_distance=by["distance"],
        by_kind=by["kind"],
        by_stage=by["stage"],
        by_side=by["side"],
        missed_wins=share(np.bincount(missed.wins, minlength=len(suite)), tactics.wins),
        missed_blocks=share(np.bincount(missed.blocks, minlength=len(suite)), tactics.blocks),
        perfect_moves=None if perfect is None else share(perfect),
        converted=None if games is None else _converted(games, suite),
        guarded=None if np.isnan(moves.guarded).any() else int(moves.guarded.sum()),
        batch=None if np.isnan(moves.batch).all() else int(np.nanmax(moves.batch)),
        policy_mass=policy and policy.all.mass.mean,
        value_error=value and value.all.error.mean,
        policy=policy,
        value=value,
    )


@functools.lru_cache(maxsize=2)
def blunders(moves: Moves, suite: Suite) -> Tactics:
    """Return where the agent missed a win or a block. A failed or late move misses both."""
    played = moves.move.copy()
    played[moves.failed] = None
    return Tactics(*(places[moves.asked[places]] for places in suite.blunders(played)))


def _perfect_moves(moves: Moves, suite: Suite) -> NDArray[np.bool_] | None:
    """Flag the quickest wins, draws and slowest losses. Return None unless every distance is known."""
    values, _ = _classes(suite)
    solutions, lost = suite.solutions, values[Value.LOSS]
    quickest = moves.fastest[values[Value.WIN]]
    if np.isnan(quickest).any() or any(solutions[at].plies is None for at in np.flatnonzero(lost).tolist()):
        return None
    perfect = ((moves.fastest == 1) & values[Value.WIN]) | (moves.optimal & values[Value.DRAW])
    for at in np.flatnonzero(lost & moves.optimal).tolist():
        perfect[at] = solutions[at].moves[moves.move[at]].plies == solutions[at].plies
    return perfect


def _converted(games: Sequence[PlayOut], suite: Suite) -> Rate:
    """Return the share converted. It is never a census, since each position can lead to many games."""
    judged = [game for game in games if game.is_judged]
    hits = [game.is_converted for game in judged]
    if suite.source_games:
        return rate_over_games(hits, [suite.source_games[game.position] for game in judged])
    return rate(sum(hits), len(hits))


@functools.lru_cache(maxsize=2)
def _classes(suite: Suite) -> tuple[dict[Value, NDArray[np.bool_]], dict[str, dict[str, NDArray[np.intp]]]]:
    """Return the places of the positions of each value, and of each group's decisive ones."""
    decisive = np.flatnonzero(suite.decisive).tolist()  # In the other positions no move is a mistake.
    groups = {
        "distance": _groups(decisive, *_distances(suite)),
        "kind": _groups(decisive, [solution.kind for solution in suite.solutions], suite.kind_order),
        "stage": _groups(decisive, suite.stages, suite.stage_order),
        "side": _groups(decisive, suite.sides, sorted(set(suite.sides))) if suite.sides else {},
    }
    values = np.array([solution.value for solution in suite.solutions], object)
    return {value: values == value for value in Value}, groups


@functools.lru_cache(maxsize=2)
def all_by_group(suite: Suite) -> Groups:
    every = range(len(suite))
    return {
        "distance": _groups(every, *_distances(suite)),
        "stage": _groups(every, suite.stages, suite.stage_order),
    }


def _distances(suite: Suite) -> tuple[list[str], list[str]]:
    """Return the name of each position's distance, and the order of those names."""
    names = [_distance(solution) for solution in suite.solutions]
    return names, [*sorted(filter(str.isdigit, set(names)), key=int), "unknown", "draw"]


def _distance(solution: Solution) -> str:
    if solution.plies is not None:
        return str(solution.plies)
    return "draw" if solution.value == Value.DRAW else "unknown"


def _groups(places: Sequence[int], names: Sequence[str], order: Sequence[str]) -> dict[str, NDArray[np.intp]]:
    groups: dict[str, list[int]] = {name: [] for name in order}
    for at in places:
        groups.setdefault(names[at], []).append(at)
    return {name: np.array(members) for name, members in groups.items() if name and members}
