"""Run a tuning, from its arguments to its presets."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from msgspec import structs

from ....agents.registry import Agents, resolve_agents, with_clear_names
from ....agents.specs.options import own_setting
from ....agents.specs.spec import AgentSpec
from ....engine.errors import PlymarkError
from ....engine.feedback import progress
from ....engine.game import Game
from ...checks.statefulness import Memory, compare_with_own_games
from ...config import Config
from ...execution.pool import try_agents
from ...job import Job, JobOptions, command, open_job
from ...measure.ladder import MARGIN_ELO, rung_specs
from ...measure.matches.scores import SCORE_GAMES
from ...settings import StrPath
from ...statistics.ratings import Elo
from ...storage.folder import Folder
from ...suites.request import OWN, Positions, suite_request
from .arena import Arena
from .evaluator import Evaluator
from .goals import (
    DEFAULT_TOLERANCE,
    MAX,
    SEARCH_GAMES,
    Ceilings,
    Goals,
    Targets,
    ladder,
    read_ceilings,
    read_targets,
    usual_metric,
)
from .preset_files import save_presets, saved_text
from .presets import alike, cheaper_equal, measure_presets, steps
from .results import (
    MEASUREMENTS,
    Candidate,
    LeftOut,
    Nearest,
    Preset,
    Range,
    SplitHeader,
    Tuning,
    TuningManifest,
    Wasteful,
)
from .search import KNOBS, Search
from .strongest import find_strongest
from .suite_split import split_suite
from .varied_options import Varied, Vary, read_varied

_NOT_SPLIT = SplitHeader("", False, 0, 0)
# With a target of max, each score in the tables gets this share of the budget in each seat.
_SCORE_SHARE_OF_GAMES = 0.05


@command
def tune(
    game: str | Game | type,
    targets: Targets | None = None,
    *,
    agents: Agents = None,
    vary: Vary | None = None,
    levels: int | None = None,
    metric: str | None = None,
    versus: Agents = None,
    weaken: str = "noise",
    tolerance: float | None = None,
    max_p95_ms: float | None = None,
    max_blunders: Ceilings | None = None,
    positions: Positions | None = None,
    sample: str | None = None,
    games: int | None = None,
    save: StrPath | None = None,
    **options: Unpack[JobOptions],
) -> Tuning:
    """Find the cheapest agent for each target, or the strongest for `max`; or else audit the presets.

    The arguments are the options of `plymark tune`; `targets` maps names to strengths, and `max_blunders`
    is one share or maps names to shares. A target out of reach gives a preset with no spec. Nothing is
    stored without `out`, and no `plymark.toml` is read without `config`.
    """
    named, ceilings = read_targets(targets), read_ceilings(max_blunders)
    with open_job(game, options) as job:
        metric = (metric or usual_metric(job.game, named)).lower()
        if tolerance is None:
            tolerance = MARGIN_ELO if metric == "rating" else DEFAULT_TOLERANCE
        budget = (SEARCH_GAMES if games is None else games) if MAX in named.values() else None
        if budget is not None or games is None:
            games = min(round(budget * _SCORE_SHARE_OF_GAMES), SCORE_GAMES) if budget else SCORE_GAMES
        goals = Goals(named, levels, metric, weaken.lower(), tolerance, max_p95_ms, games, ceilings, budget)
        if save and goals.is_audit:
            raise PlymarkError(
                "An audit tunes nothing, so there is nothing to --save. Give --target or --levels."
            )
        file, game, settings = job.config, job.game, job.settings
        usual = [*game.presets, *file.table.get("agents", {})] if goals.is_audit else game.study.tunable
        specs, stand_in = file.agents(usual if agents is None else agents), _stand_in(file, versus, goals)
        goals.check_ceilings([spec.label for spec in specs])
        varied = read_varied(vary, specs[0].options)
        if bool(varied) != bool(budget) or (varied and len(specs) > 1):
            raise PlymarkError(
                "A search for the strongest takes a target of max, one agent with its starting settings, and "
                "--vary, as in --target hard=max -a bot.js:choose:depth=2 --vary depth=1..6."
            )
        if save:
            # A file that cannot take the presets is found now, and not after the search.
            saved_text(Path(save), game, dict.fromkeys(goals.targets or ["level-1"], specs[0]))
        # The file's `positions` are those of a run, which are too few to search on.
        request = suite_request(positions, sample, {"sample": file.table.get("sample", game.study.sample)})
        terms = {name: getattr(goals, name) for name in ("metric", "tolerance", "max_p95_ms", "weaken")}
        terms |= {"versus": stand_in.text, "audit": goals.is_audit, "positions": _NOT_SPLIT, "presets": []}
        repeated = goals.stored() | request.stored()
        repeated |= {"vary": list(map(str, varied))} if varied else {}
        entrants = [*specs, replace(stand_in, label="--versus")]
        with job.folder(TuningManifest, entrants, request=repeated, **terms) as folder:
            try_agents(game, settings, [stand_in])
            if request.sample == OWN or _need_own_games(job, specs, folder):
                if goals.is_rating or varied:
                    raise PlymarkError(
                        "A rating and a search for max start games from random openings, so they cannot go "
                        "with own games. Use --metric score with --versus, and targets from 0 to 1."
                    )
                # A bot that keeps its own board would never hear of a move that a weakening played for it.
                request, goals = replace(request, sample=OWN), replace(goals, weaken="none")
            split = split_suite(game, settings, goals.metric, request)
            search = split.search
            sizes = (split.own or len(each) for each in (search, split.held_out))
            header = SplitHeader(search.sample, search.census, *sizes, stretch=search.stretch)
            folder.save(positions=header, weaken=goals.weaken)
            evaluator = Evaluator(job, goals, stand_in, split, folder)
            found = _audit(evaluator, specs) if goals.is_audit else _search(evaluator, specs, varied)
    if save and found:
        save_presets(Path(save), game, found)
    return Tuning(folder.manifest, folder.path)


def _need_own_games(job: Job, specs: Sequence[AgentSpec], folder: Folder[TuningManifest]) -> bool:
    """Test the first candidate of each bot. If one needs its own games, all the candidates play theirs."""
    firsts = {spec.source: spec for spec in reversed(specs) if spec.is_bot or spec is specs[0]}
    with job.pool(list(firsts.values())) as pool:
        journal = folder.journal(f"{MEASUREMENTS}/own-games-test.csv", Memory)
        return any(each.needs_its_game for each in compare_with_own_games(pool, range(len(firsts)), journal))


def _stand_in(file: Config, versus: Agents, goals: Goals) -> AgentSpec:
    if versus is not None:
        return file.one_agent(versus, "versus")
    if goals.metric == "score":
        raise PlymarkError("--metric score needs a stand-in for the player, such as --versus easy.")
    return resolve_agents(file.game.study.players[-1], file.game)[0]


def _strongest(evaluator: Evaluator, start: AgentSpec, varied: Sequence[Varied]) -> tuple[AgentSpec, Elo]:
    """Return the agent for the target of max and the search's gain, and store the search's record."""
    goals, game = evaluator.goals, evaluator.game
    name = max(goals.targets, key=goals.targets.__getitem__)
    # Starting the agent with each choice and each end of a range refuses a wrong one before any game.
    ends = [resolve_agents([start], game, sweep={own_setting(its.name): its.values}) for its in varied]
    with evaluator.job.pool([start, *itertools.chain(*ends), *rung_specs(game)]) as pool:
        arena, seed = Arena(evaluator, pool, goals.ceiling(name)), evaluator.settings.seed
        values, gain, record = find_strongest(arena, varied, {**start.options}, goals.search_games or 0, seed)
        evaluator.folder.save(strongest=record)
        return arena.spec(values), gain


def _search(
    evaluator: Evaluator, candidates: Sequence[AgentSpec], varied: Sequence[Varied]
) -> dict[str, AgentSpec]:
    """Find the presets, and store their figures."""
    goals, gain = evaluator.goals, None
    if varied:
        top, gain = _strongest(evaluator, candidates[0], varied)
        candidates = [top]
    ceilings = [goals.ceiling(), *goals.max_blunders.values()]
    turned = [goals.weaken, "guard"] if goals.weaken in KNOBS else ["guard"]
    candidates = with_clear_names(candidates, evaluator.game, turned)
    searches = {each: Search(evaluator, candidates, KNOBS.get(goals.weaken), each) for each in ceilings}
    usual, targets, reachable = searches[goals.ceiling()], goals.targets, None
    if goals.levels:
        if not (reachable := _reachable(usual)):
            raise PlymarkError("No candidate stays under --max-blunders. Raise it, or change -a or --weaken.")
        targets = ladder(goals.levels, reachable.low, reachable.high)
    found, missed, notes = {}, {}, {}
    with progress("Tuning", len(targets)) as advance:
        for name, target in targets.items():
            search = searches[ceiling := goals.ceiling(name)]
            if target == MAX:
                found[name], notes[name] = replace(candidates[0], label=name), {"gain": gain}
            elif spec := search.cheapest(target):
                found[name], notes[name] = (
                    replace(spec, label=name),
                    {"lacks_guard": search.lacks_guard(spec)},
                )
            else:
                span = _reachable(search)
                reachable = span if search is usual else reachable
                nearest = min(search.extremes().items(), key=lambda each: abs(each[1] - target), default=None)
                terms = {"reachable": span, "max_blunders": ceiling, "nearest": nearest and Nearest(*nearest)}
                missed[name] = Preset(name=name, spec=None, target=target, achieved=None, **terms)
            advance(1)
    fixed = {name: target for name, target in targets.items() if target != MAX}
    climbs = steps(evaluator, sorted(found.values(), key=lambda spec: targets[spec.label]))
    measured = {
        each.name: structs.replace(each, step=climbs.get(each.name), **notes[each.name])
        for each in measure_presets(evaluator, list(found.values()), fixed)
    }
    presets = [measured.get(name) or missed[name] for name in targets]
    left_out = {spec: LeftOut(spec, why) for each in searches.values() for spec, why in each.left_out.items()}
    cost = None if varied else "nodes" if usual.by_nodes else "ms"
    _finish(evaluator, presets=presets, reachable=reachable, left_out=list(left_out.values()), cost=cost)
    return found


def _reachable(search: Search) -> Range | None:
    """Return the reachable range, or None if only --max-blunders rules out every candidate."""
    if strengths := search.extremes().values():
        return Range(min(strengths), max(strengths))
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
