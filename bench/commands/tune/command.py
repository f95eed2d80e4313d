"""Run a tuning, from its arguments to its presets."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ....agents.registry import Agents, resolve_agents, with_clear_names
from ....agents.specs.spec import AgentSpec
from ....engine.errors import PlymarkError
from ....engine.feedback import progress
from ....engine.game import Game
from ...checks.statefulness import compare_with_own_games
from ...config import Config
from ...execution.pool import try_agents
from ...job import Job, JobOptions, command, open_job
from ...measure.ladder import MARGIN_ELO
from ...measure.matches.scores import SCORE_GAMES
from ...settings import StrPath
from ...suites.request import OWN, Positions, suite_request
from .evaluator import Evaluator
from .goals import (
    DEFAULT_TOLERANCE,
    Ceilings,
    Goals,
    Targets,
    ladder,
    read_ceilings,
    read_targets,
    usual_metric,
)
from .preset_files import save_presets, saved_text
from .presets import alike, cheaper_equal, measure_presets
from .results import Candidate, LeftOut, Preset, Range, SplitHeader, Tuning, TuningManifest, Wasteful
from .search import KNOBS, Search
from .suite_split import split_suite

_NOT_SPLIT = SplitHeader("", False, 0, 0)


@command
def tune(
    game: str | Game | type,
    targets: Targets | None = None,
    *,
    agents: Agents = None,
    levels: int | None = None,
    metric: str | None = None,
    versus: Agents = None,
    weaken: str = "noise",
    tolerance: float | None = None,
    max_p95_ms: float | None = None,
    max_blunders: Ceilings | None = None,
    positions: Positions | None = None,
    sample: str | None = None,
    games: int = SCORE_GAMES,
    save: StrPath | None = None,
    **options: Unpack[JobOptions],
) -> Tuning:
    """Find the cheapest agent for each target strength, or with no target, audit the presets.

    The arguments are the options of `plymark tune`; `targets` maps names to strengths, and `max_blunders`
    is one share or maps names to shares. A target out of reach gives a preset with no spec. Nothing is
    stored without `out`, and no `plymark.toml` is read without `config`.
    """
    named, ceilings = read_targets(targets), read_ceilings(max_blunders)
    with open_job(game, options) as job:
        metric = (metric or usual_metric(job.game, named)).lower()
        if tolerance is None:
            tolerance = MARGIN_ELO if metric == "rating" else DEFAULT_TOLERANCE
        goals = Goals(named, levels, metric, weaken.lower(), tolerance, max_p95_ms, games, ceilings)
        if save and goals.is_audit:
            raise PlymarkError(
                "An audit tunes nothing, so there is nothing to --save. Give --target or --levels."
            )
        file, game, settings = job.config, job.game, job.settings
        usual = [*game.presets, *file.table.get("agents", {})] if goals.is_audit else game.study.tunable
        specs, stand_in = file.agents(usual if agents is None else agents), _stand_in(file, versus, goals)
        goals.check_ceilings([spec.label for spec in specs])
        if save:
            # A file that cannot take the presets is found now, and not after the search.
            saved_text(Path(save), game, dict.fromkeys(goals.targets or ["level-1"], specs[0]))
        # The file's `positions` are those of a run, which are too few to search on.
        request = suite_request(positions, sample, {"sample": file.table.get("sample", game.study.sample)})
        terms = {name: getattr(goals, name) for name in ("metric", "tolerance", "max_p95_ms", "weaken")}
        terms |= {"versus": stand_in.text, "audit": goals.is_audit, "positions": _NOT_SPLIT, "presets": []}
        repeated = goals.stored() | request.stored()
        entrants = [*specs, replace(stand_in, label="--versus")]
        with job.folder(TuningManifest, entrants, request=repeated, **terms) as folder:
            try_agents(game, settings, [stand_in])
            if request.sample == OWN or _need_own_games(job, specs):
                if goals.is_rating:
                    raise PlymarkError(
                        "A rating starts games from random openings, so it cannot go with own games. "
                        "Use --metric score with --versus."
                    )
                # A bot that keeps its own board would never hear of a move that a weakening played for it.
                request, goals = replace(request, sample=OWN), replace(goals, weaken="none")
            split = split_suite(game, settings, goals.metric, request)
            search = split.search
            sizes = (split.own or len(each) for each in (search, split.held_out))
            header = SplitHeader(search.sample, search.census, *sizes, stretch=search.stretch)
            folder.save(positions=header, weaken=goals.weaken)
            evaluator = Evaluator(job, goals, stand_in, split, folder)
            found = (_audit if goals.is_audit else _search)(evaluator, specs)
    if save and found:
        save_presets(Path(save), game, found)
    return Tuning(folder.manifest, folder.path)


def _need_own_games(job: Job, specs: Sequence[AgentSpec]) -> bool:
    """Test the first candidate of each bot. If one needs its own games, all the candidates play theirs."""
    firsts = {spec.source: spec for spec in reversed(specs) if spec.is_bot or spec is specs[0]}
    with job.pool(list(firsts.values())) as pool:
        return any(memory.needs_its_game for memory in compare_with_own_games(pool, range(len(firsts))))


def _stand_in(file: Config, versus: Agents, goals: Goals) -> AgentSpec:
    if versus is not None:
        return file.one_agent(versus, "versus")
    if goals.metric == "score":
        raise PlymarkError("--metric score needs a stand-in for the player, such as --versus easy.")
    return resolve_agents(file.game.study.players[-1], file.game)[0]


def _search(evaluator: Evaluator, candidates: Sequence[AgentSpec]) -> dict[str, AgentSpec]:
    """Find the presets, and store their figures."""
    goals = evaluator.goals
    ceilings = [goals.ceiling(), *goals.max_blunders.values()]
    turned = [goals.weaken] if goals.weaken in KNOBS else []
    if any(each is not None for each in ceilings):
        turned.append("guard")
    candidates = with_clear_names(candidates, evaluator.game, turned)
    searches = {each: Search(evaluator, candidates, KNOBS.get(goals.weaken), each) for each in ceilings}
    usual, targets, reachable = searches[goals.ceiling()], goals.targets, None
    if goals.levels:
        if not (reachable := _reachable(usual)):
            raise PlymarkError("No candidate stays under --max-blunders. Raise it, or change -a or --weaken.")
        targets = ladder(goals.levels, reachable.low, reachable.high)
    found, missed = {}, {}
    with progress("Tuning", len(targets)) as advance:
        for name, target in targets.items():
            search = searches[ceiling := goals.ceiling(name)]
            if spec := search.cheapest(target):
                found[name] = replace(spec, label=name)
            else:
                span = _reachable(search)
                reachable = span if search is usual else reachable
                missed[name] = Preset(
                    name=name, spec=None, target=target, achieved=None, reachable=span, max_blunders=ceiling
                )
            advance(1)
    measured = {each.name: each for each in measure_presets(evaluator, list(found.values()), targets)}
    presets = [measured.get(name) or missed[name] for name in targets]
    left_out = {spec: LeftOut(spec, why) for each in searches.values() for spec, why in each.left_out.items()}
    cost = "nodes" if usual.by_nodes else "ms"
    _finish(evaluator, presets=presets, reachable=reachable, left_out=list(left_out.values()), cost=cost)
    return found


def _reachable(search: Search) -> Range | None:
    """Return the reachable range, or None if only --max-blunders rules out every candidate."""
    if reachable := search.reachable():
        return Range(*reachable)
    if search.has_candidates():
        return None
    spec, why = next(iter(search.left_out.items()))
    raise PlymarkError(f"No candidate is left to tune. The first, {spec}, was left out: {why}.")


def _audit(evaluator: Evaluator, specs: Sequence[AgentSpec]) -> None:
    cheaper = {}
    with progress("Auditing", len(specs)) as advance:
        for spec in specs:
            if found := cheaper_equal(evaluator, spec):
                cheaper[spec.label] = found
            advance(1)
    measured = measure_presets(evaluator, [*specs, *(spec for spec, _ in cheaper.values())], {})
    presets, others = measured[: len(specs)], measured[len(specs) :]
    wasteful = [Wasteful(name, cheaper[name][1], other) for name, other in zip(cheaper, others, strict=True)]
    _finish(evaluator, presets=presets, alike=list(alike(evaluator, specs, presets)), wasteful=wasteful)


def _finish(evaluator: Evaluator, **findings: object) -> None:
    candidates = [
        Candidate(spec.text, strength, cost.failures, cost.mean_nodes, cost.ms.mean, cost.ms.p95)
        for spec, strength, cost in evaluator.measured()
    ]
    evaluator.folder.save(complete=True, candidates=candidates, failed=evaluator.failed(), **findings)
