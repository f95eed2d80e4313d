"""What each agent does beyond the suite, and all of today's play as a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from ....agents.protocol import Status
from ....agents.tactics import each_sound_move
from ....engine.game import Game
from ...execution.pool import Pool
from ...measure.answers import Answer
from ...measure.games import GameRow
from ..run.results import Run
from .baseline import Baseline, Entry, ProbeEntry
from .changed_rules import dependencies_to_store
from .identity import source_of
from .plan import Plan
from .probes import as_miss, ask_probes, play_whole_games
from .results import Miss

Graded = TypeVar("Graded", Entry, ProbeEntry)


@dataclass(frozen=True)
class Play:
    """What one agent did in the probes and the whole games."""

    moves: Mapping[str, Answer] = field(default_factory=dict)
    """Its answers in the probes, by position."""
    games: str = ""
    failed: Sequence[Miss] = ()
    is_whole: bool = False
    """False if it failed so many moves that it was asked for no more."""
    suite_blunder: Miss | None = None
    """Its first blunder in the suite's positions."""

    def misses(self, entry: Entry | ProbeEntry) -> bool:
        """Return whether it missed a position. A failed move misses an opening, but is no blunder."""
        if not (entry.right and (step := self.moves.get(entry.position))):
            return False
        return step.move not in entry.right if step.status == Status.OK else isinstance(entry, Entry)


def play_rest(pool: Pool, plan: Plan, run: Run | None, probes: Sequence[ProbeEntry]) -> list[Play]:
    return [_play(pool, plan, run, at, probes) if run else Play() for at in range(len(plan.specs))]


def _play(pool: Pool, plan: Plan, run: Run, agent: int, probes: Sequence[ProbeEntry]) -> Play:
    spec = plan.specs[agent]
    run, at = run.each_agent()[agent]
    allowed = (
        plan.limits[spec.label].get("max_failures", 0) - run.agents[at].failures - run.agents[at].not_asked
    )
    if allowed < 0:
        return Play()
    entries = {} if run.is_on_own_games else {probe.position: probe for probe in probes}
    moves = ask_probes(pool, agent, list(entries), allowed, plan.journal("probes", spec, Answer))
    failed = [as_miss(each, entries[each.position].kind) for each in moves if not each.is_ok]
    spare, journal = allowed - len(failed), plan.journal("games", spec, GameRow)
    games = play_whole_games(pool, agent, plan.games, spare, journal) if spare >= 0 else []
    failed += [as_miss(game.failure, "game") for game in games if game.failure]
    results = "".join("LDW"[1 + game.outcome] for game in games)
    blunder = next(_blunders(plan, run, at), None)
    return Play({step.position: step for step in moves}, results, failed, len(failed) <= allowed, blunder)


def suite_misses(run: Run, agent: int) -> Iterator[Miss]:
    moves = run.played[agent]
    for at in np.flatnonzero(moves.asked & ~moves.optimal).tolist():
        truth = run.suite.solutions[at]
        right = tuple(sorted(truth.optimal))
        yield Miss(truth.position, truth.value, moves.move[at], right, moves.status[at], moves.detail[at])


def _blunders(plan: Plan, run: Run, agent: int) -> Iterator[Miss]:
    """Yield the misses that are blunders. That takes a search, so it is skipped if the baseline has one."""
    label, old = run.agents[agent].agent, plan.kept
    if plan.update or (old and old.probes and not old.records[label].blundered):
        for miss in suite_misses(run, agent):
            if miss.status == Status.OK and _is_blunder(plan.game, miss):
                yield miss


def _is_blunder(game: Game, miss: Miss) -> bool:
    def played_first(moves: Sequence[str]) -> list[str]:
        return sorted(moves, key=miss.move.__ne__)

    return next(each_sound_move(game.read(miss.position), played_first)) != miss.move


def recorded(
    plan: Plan,
    suite: Baseline,
    probes: Sequence[ProbeEntry],
    openings: Sequence[Entry],
    plays: Sequence[Play],
) -> Baseline:
    by_label = {spec.label: play for spec, play in zip(plan.specs, plays, strict=True)}

    def graded(entries: Sequence[Graded]) -> list[Graded]:
        return [
            each._replace(missed_by=sorted(label for label, play in by_label.items() if play.misses(each)))
            for each in entries
        ]

    records = [
        replace(
            record,
            blundered=bool(play.suite_blunder) or any(map(play.misses, probes)),
            # It has failed, so this is never written.
            games=play.games.ljust(2 * plan.games, "L"),
        )
        for record, play in ((suite.records[label], play) for label, play in by_label.items())
    ]
    return replace(
        suite,
        title=plan.game.title,
        oracle=plan.oracle,
        oracle_version=(plan.kept or suite).oracle_version,
        source=source_of(plan.game, plan.path) if plan.path else "",
        dependencies=dependencies_to_store(plan.game),
        opponent=plan.opponent.text if plan.opponent else "",
        agents=records,
        openings=graded(openings),
        probes=graded(probes),
    )
