"""Grade agents on a suite and keep a run folder of it, as `run`, `tune` and `check` all do."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import field
from msgspec.structs import replace

from ..agents.registry import resolve_agents
from ..agents.specs.spec import AgentSpec
from ..engine.game import Published
from .checks.statefulness import Memory
from .execution.pool import Pool
from .job import Job
from .storage.journal import Journal
from .storage.manifest import RUN, Header, load_manifest
from .storage.text_files import write_whole
from .suites.grading.moves import MoveRow, Moves, grade, read_moves
from .suites.grading.play_outs import PlayOut, PlayOutPlan, play_to_the_end, read_play_outs
from .suites.grading.summary import AgentSummary, summarise
from .suites.suite import NOT_DRAWN, Suite, SuiteHeader, read_suite

MOVES, SUITE, PLAY_OUTS = RUN.tables


class RunManifest(Header, frozen=True, kw_only=True):
    KIND = RUN

    breakdown: str | None
    published: Published | None
    jobs: int
    suite: SuiteHeader
    play_out: PlayOutPlan | None = None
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


def _summaries(
    manifest: RunManifest, played: Sequence[Moves], suite: Suite, games: Sequence[Sequence[PlayOut]]
) -> list[AgentSummary]:
    each = zip(manifest.specs, played, games or [None] * len(played), strict=True)
    return [summarise(spec.agent, spec.spec, moves, suite, its) for spec, moves, its in each]
