"""A diagnosis, from a request to a finished folder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from ....agents.capabilities import capabilities
from ....agents.registry import Agents, resolve_agents
from ....engine.errors import PlymarkError
from ....engine.game import Game
from ....oracle.registry import has_solver
from ...checks.evidence import OtherVersion
from ...job import CountedOptions, command, open_job
from ...measure.ladder import rung_specs
from ...measure.truth import Truth
from ...storage.folder import Folder
from ...storage.manifest import DIAGNOSIS
from .examination import Plan, examine
from .games import opponents
from .mcts_peers import mcts_specs
from .positions import build_cases, listed_cases, live_texts
from .results import CALLS, Diagnosis, DiagnosisManifest

_FEWEST_CALLS = 200
_MOST_CALLS = 100_000


@command
def diagnose(
    game: str | Game | type,
    agents: Agents = None,
    *,
    against: Agents = None,
    positions: str | Sequence[str] | None = None,
    calls: int | None = None,
    noisy: bool = False,
    **options: Unpack[CountedOptions],
) -> Diagnosis:
    """Find what is wrong with each bot.

    The arguments are those of `plymark diagnose`. With `positions`, it is asked about those alone. Nothing
    is stored without `out`, and no `plymark.toml` is read without `config`.
    """
    calls = CALLS if calls is None else calls
    if not _FEWEST_CALLS <= calls <= _MOST_CALLS:
        raise PlymarkError(f"--calls must be from {_FEWEST_CALLS} to {_MOST_CALLS:,}, not {calls}.")
    with open_job(game, options) as job:
        game, bots = job.game, job.config.agents(agents)
        listed = live_texts(game, [positions] if isinstance(positions, str) else positions or ())
        if len(listed) >= calls:
            raise PlymarkError(f"{len(listed):,} positions need more than {calls:,} calls. Raise --calls.")
        other = [] if against is None else [job.config.one_agent(against, "against")]
        specs, label = [*bots, *other], other[0].label if other else None
        request = {"calls": calls, "position": listed, "against": label, "noisy": noisy or None}
        with job.folder(DiagnosisManifest, specs, request=request, against=label) as folder:
            if folder.manifest.complete:
                return Diagnosis(folder.manifest, folder.path)
            _upgrade(folder)
            watched = [replace(spec, watched=True) for spec in specs]
            peers = resolve_agents([*mcts_specs(game), *opponents(game)], game)
            rungs = [] if listed or has_solver(game) else rung_specs(game)
            with job.pool([*watched, *rungs, *peers]) as pool:
                folder.save()
                journal = folder.journal(f"{DIAGNOSIS.tables[0]}/truth.csv", Truth)
                cases = listed_cases(pool, listed, journal) if listed else build_cases(pool, calls, journal)
                plan, version = Plan(pool, folder, cases, calls, bool(listed), noisy), None
                if other:
                    answers = plan.answers_by_text(len(bots), [case.text for case in cases], "against")
                    version = OtherVersion(other[0].label, capabilities(other[0]), answers)
                found = [examine(plan, agent, version) for agent in range(len(bots))]
            return Diagnosis(folder.save(complete=True, positions=len(cases), agents=found), folder.path)


def _upgrade(folder: Folder[DiagnosisManifest]) -> None:
    """Set aside the answers of an unfinished diagnosis of format 1, which lack facts that the checks need."""
    if folder.path and folder.manifest.format == 1:
        if (answers := folder.path / DIAGNOSIS.tables[0]).exists():
            answers.rename(answers.with_name(f"{answers.name}-format-1"))
        folder.save(format=DIAGNOSIS.format)
