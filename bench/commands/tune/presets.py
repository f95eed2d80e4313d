"""Measure presets, and find those that are alike or that search deeper than they need.

The figures are exact, or from positions and games that the search never saw.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ....agents.capabilities import capabilities
from ....agents.registry import resolve_agents
from ....agents.specs.spec import AgentSpec
from ...statistics.rates import Rate, exact_rate, rate
from ...study import OwnGamesPlan, run_study
from ...suites.grading.summary import AgentSummary
from .evaluator import Evaluator, blunder_rate
from .results import HELD_OUT, Alike, Preset, Step
from .search import KNOBS, Search
from .suite_split import TACTICS_POSITIONS, lacks_tactics, tactics_suite

_WORTH_SAVING = 1.25


def measure_presets(
    evaluator: Evaluator, specs: Sequence[AgentSpec], targets: Mapping[str, float]
) -> list[Preset]:
    """Measure the presets on the held-out positions, and store that as a run folder of its own."""
    if not specs:
        return []
    game, settings, split, folder = evaluator.game, evaluator.settings, evaluator.split, evaluator.folder.path
    out = folder / HELD_OUT if folder and split.solved else None
    own = OwnGamesPlan(split.own, [spec.label for spec in specs if split.own])
    run = run_study(evaluator.job.stored_in(out), specs, lambda: split.held_out, own_games=own)
    parts = [run, *run.others.values()]
    summaries = [summary for part in parts for summary in part.manifest.summary]
    graded = [(part.suite, moves) for part in parts for moves in part.played]
    for spec, summary in zip(specs, summaries, strict=True):
        evaluator.note_failures(spec, "moves", summary.failures)
    if not split.own and lacks_tactics(run.suite, bool(evaluator.goals.max_blunders)):
        suite = tactics_suite(game, TACTICS_POSITIONS, settings.seed)
        graded = [(suite, moves) for moves in evaluator.moves("tactics", specs, suite)]
    return [
        _preset(evaluator, spec, targets.get(spec.label), summary, blunder_rate(*its))
        for spec, summary, its in zip(specs, summaries, graded, strict=True)
    ]


def _preset(
    evaluator: Evaluator, spec: AgentSpec, target: float | None, summary: AgentSummary, blunders: Rate
) -> Preset:
    score, exact, goals = evaluator.score(spec), evaluator.has_exact_rates(spec), evaluator.goals
    if exact:
        rates = {
            name: exact_rate(evaluator.census.rate(spec, name), of)
            for name, of in evaluator.census.sizes.items()
        }
    else:
        # Even on every position, one run is partly random, so each rate keeps its interval.
        shares = {"optimal": summary.optimal, "decisive": summary.decisive}
        solved = evaluator.split.solved
        rates = {
            name: rate(each.count or 0, (each.of or 0) if solved else 0) for name, each in shares.items()
        }
        if solved and (evaluator.split.own or evaluator.split.held_out.source_games):
            rates = shares
        rates["blunders"] = blunders
    if goals.is_rating:
        rating = evaluator.rating(spec, evaluator.settings.seed)
        achieved, low, high, exact = rating.elo, rating.low, rating.high, not rating.games
    elif goals.metric == "score":
        achieved, low, high, exact = score.score, score.low, score.high, score.exact
    else:
        achieved, low, high = (getattr(rates[goals.metric], part) for part in ("rate", "low", "high"))
    return Preset(
        name=spec.label,
        spec=spec.text,
        target=target,
        achieved=achieved,
        low=low,
        high=high,
        exact=exact,
        score=score,
        optimal=rates["optimal"],
        decisive=rates["decisive"],
        blunders=rates["blunders"],
        failures=summary.failures + score.failures,
        mean_nodes=summary.mean_nodes,
        mean_ms=summary.ms.mean,
        p95_ms=summary.ms.p95,
        # A sampled preset is on target unless its whole interval lies outside the tolerance.
        on_target=None if target is None else low - goals.tolerance <= target <= high + goals.tolerance,
        max_blunders=goals.ceiling(spec.label),
    )


def steps(evaluator: Evaluator, specs: Sequence[AgentSpec]) -> dict[str, Step]:
    """Play each preset against the one below it. `specs` must have the weakest first."""
    pairs = itertools.pairwise(specs)
    return {spec.label: Step(below.label, evaluator.score(spec, versus=below)) for below, spec in pairs}


def alike(evaluator: Evaluator, specs: Sequence[AgentSpec], presets: Sequence[Preset]) -> Iterator[Alike]:
    """Yield the pairs that fit one target, or whose difference is within the sampling error."""
    for (one, first), (other, second) in itertools.combinations(zip(specs, presets, strict=False), 2):
        gap = abs((first.achieved or 0) - (second.achieved or 0))
        error = math.hypot(*(((each.high or 0) - (each.low or 0)) / 2 for each in (first, second)))
        if gap <= max(0 if evaluator.goals.is_rating else 2 * evaluator.goals.tolerance, error):
            yield Alike([one.label, other.label], gap, error, evaluator.score(one, versus=other))


def cheaper_equal(evaluator: Evaluator, preset: AgentSpec) -> tuple[AgentSpec, float] | None:
    """Return the cheapest shallower agent that is as strong and scores as well, and the cost ratio."""
    if not (shallower := _shallower(evaluator, preset)) or evaluator.cost(preset).failures:
        return None
    weakening = "temperature" if preset.temperature else "noise" if preset.noise else ""
    search = Search(evaluator, shallower, KNOBS.get(weakening), evaluator.goals.ceiling(preset.label))

    def admits(spec: AgentSpec) -> bool:
        if search.cost(spec) * _WORTH_SAVING > search.cost(preset):
            return False
        slack = 0 if evaluator.goals.is_rating else evaluator.goals.tolerance
        return evaluator.score(spec).high + slack >= evaluator.score(preset).score

    found = search.cheapest(evaluator.strength(preset), or_better=True, admits=admits)
    if found is None or not search.cost(found):
        return None
    return replace(found, label=f"{preset.label} (cheaper)"), search.cost(preset) / search.cost(found)


def _shallower(evaluator: Evaluator, preset: AgentSpec) -> list[AgentSpec]:
    if (depth := capabilities(preset).depth) is not None:
        changes = [{"depth": less} for less in range(1, min(depth, 100))]
    else:
        tunable = resolve_agents(evaluator.game.study.tunable, evaluator.game)
        changes = [
            spec.options
            for spec in tunable
            if (spec.kind, spec.target) == (preset.kind, preset.target)
            and all(value < preset.options.get(name, math.inf) for name, value in spec.options.items())
        ]
    return [replace(preset, options={**preset.options, **change}) for change in changes]
