"""Grade agents on a suite and keep a run folder of it, as `run`, `tune` and `check` all do."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from ..agents.registry import resolve_agents
from ..agents.specs.spec import AgentSpec
from ..engine.feedback import progress
from ..engine.game import Published
from .checks.statefulness import Memory
from .execution.pool import Pool
from .job import Job
from .measure.games import GameRow
from .measure.ladder import Ladder, LadderRating, StageRatings, rung_specs
from .storage.journal import Journal, JournalOfRounds
from .storage.manifest import RUN, Header, load_manifest
from .storage.text_files import write_whole
from .suites.grading.moves import MoveRow, Moves, grade, read_moves
from .suites.grading.play_outs import PlayOut, PlayOutPlan, play_to_the_end, read_play_outs
from .suites.grading.summary import AgentSummary, summarise
from .suites.suite import NOT_DRAWN, Suite, SuiteHeader, read_suite

MOVES, SUITE, PLAY_OUTS, RATING_GAMES = RUN.tables


class RatingPlan(Struct, frozen=True):
    always: bool
    """If False, agents are rated only where the suite holds nothing but endgames."""
    by_stage: bool


class RunManifest(Header, frozen=True, kw_only=True):
    KIND = RUN

    breakdown: str | None
    published: Published | None
    jobs: int
    suite: SuiteHeader
    play_out: PlayOutPlan | None = None
    rating: RatingPlan | None = None
    ratings: dict[str, LadderRating] = field(default_factory=dict)
    stage_ratings: dict[str, StageRatings] = field(default_factory=dict)
    memories: dict[str, Memory] = field(default_factory=dict)
    """By label, for the bots whose answers were shown to depend on what they were asked before."""
    summary: list[AgentSummary] = field(default_factory=list)
    """Stored for other readers. On loading it is worked out anew from the moves."""


class Study(NamedTuple):
    manifest: RunManifest
    folder: Path | None
    suite: Suite
    played: Sequence[Moves]
    play_outs: Sequence[Sequence[PlayOut]]


def run_study(
    job: Job,
    specs: Sequence[AgentSpec],
    draw: Callable[[], Suite],
    find_memories: Callable[[Pool, Suite, Sequence[Moves]], dict[str, Memory]] = lambda *_: {},
    **stored: Any,
) -> Study:
    """Grade the agents on the suite that `draw` returns, or on the one that a resumed folder holds.

    `draw` is called only once the agents are known to start. `stored` are further fields of the manifest.
    """
    game = job.game
    study = {"breakdown": game.study.breakdown, "published": game.published, "jobs": 0, "suite": NOT_DRAWN}
    with job.folder(RunManifest, specs, **study, **stored) as folder:
        if folder.path and folder.manifest.complete:
            return read_study(folder.path)
        with job.pool(specs) as pool:
            pool.warn_if_crowded()
            path = folder.path and folder.path / SUITE
            suite = read_suite(path, folder.manifest.suite) if path and path.exists() else draw()
            folder.save(jobs=pool.workers, suite=suite.header())
            if path and not path.exists():
                write_whole(path, suite.lines())
            played = grade(pool, suite, folder.journal(MOVES, MoveRow))
            memories = find_memories(pool, suite, played)
        games = []
        if plan := folder.manifest.play_out:
            with job.pool([*specs, *resolve_agents(plan.defender, game)]) as pool:
                games = play_to_the_end(pool, suite, plan, folder.journal(PLAY_OUTS, PlayOut))
        if (rating := folder.manifest.rating) and (rating.always or suite.stretch):
            folder.save(**_ratings(job, specs, played, rating, folder.path))
        summary = _summaries(folder.manifest, played, suite, games)
        manifest = folder.save(complete=True, summary=summary, memories=memories)
        return Study(manifest, folder.path, suite, played, games)


def read_study(folder: Path) -> Study:
    manifest = load_manifest(folder, RunManifest)
    suite = read_suite(folder / SUITE, manifest.suite)
    labels = [spec.agent for spec in manifest.specs]
    played = read_moves(Journal(folder / MOVES, MoveRow), labels, suite)
    plan = manifest.play_out
    games = read_play_outs(Journal(folder / PLAY_OUTS, PlayOut), labels, suite, plan) if plan else []
    summary = _summaries(manifest, played, suite, games)
    return Study(replace(manifest, summary=summary), folder, suite, played, games)


def _ratings(
    job: Job, specs: Sequence[AgentSpec], played: Sequence[Moves], plan: RatingPlan, folder: Path | None
) -> dict[str, Any]:
    """Rate the agents that were not given up on, and return the manifest's fields."""
    ratings, stage_ratings = {}, {}
    journal = folder and JournalOfRounds(folder / RATING_GAMES, GameRow)
    with job.pool([*specs, *rung_specs(job.game)]) as pool, progress("Rating agents", len(specs)) as advance:
        ladder = Ladder(pool)
        for at, (spec, moves) in enumerate(zip(specs, played, strict=True)):
            if not math.isnan(moves.ms[-1]):
                ratings[spec.label] = found = ladder.rate(at, journal)
                if plan.by_stage and found.games:
                    stage_ratings[spec.label] = ladder.rate_stages(at, found.elo, journal)
            advance(1)
    return {"ratings": ratings, "stage_ratings": stage_ratings}


def _summaries(
    manifest: RunManifest, played: Sequence[Moves], suite: Suite, games: Sequence[Sequence[PlayOut]]
) -> list[AgentSummary]:
    each = zip(manifest.specs, played, games or [None] * len(played), strict=True)
    stages = {label: its.ratings for label, its in manifest.stage_ratings.items()}
    return [
        replace(
            summarise(spec.agent, spec.spec, moves, suite, its),
            rating=manifest.ratings.get(spec.agent),
            rating_by_stage=stages.get(spec.agent, {}),
        )
        for spec, moves, its in each
    ]
