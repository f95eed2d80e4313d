"""Show a tuning or an audit as tables and sentences."""

from collections.abc import Iterator, Sequence

from ...agents.specs.spec import option_text
from ...bench.commands.conclusion import Conclusion
from ...bench.commands.tune.conclusions import TuningConclusion, tuning_conclusions
from ...bench.commands.tune.results import (
    Alike,
    Failed,
    Preset,
    Step,
    Strongest,
    Tuning,
    TuningManifest,
    Wasteful,
)
from ...bench.statistics.rates import Rate
from ...bench.statistics.ratings import Elo
from ...bench.suites.request import OWN
from ..blocks import column_table
from ..figures import (
    EXACT_PLACES,
    NOTHING,
    amount,
    counted,
    duration,
    interval,
    listed,
    percent,
    rate_text,
    score_text,
)
from ..tables import Block, Table

_METRICS = {
    "optimal": "optimal-move rate",
    "decisive": "optimal-move rate in decisive positions",
    "score": "game score",
    "rating": "rating in whole games",
}
_LEFT_OUT_SHOWN = 5


def tuning_blocks(tuning: Tuning) -> list[Block]:
    """Return all that `plymark tune` prints."""
    manifest = tuning.manifest
    found = [preset for preset in manifest.presets if preset.spec]
    tables = [_strength_table(manifest)]
    if found:
        tables.append(_play_table(manifest, found))
    if manifest.strongest:
        tables.append(_option_table(manifest.strongest))
    findings = [tuning_sentence(manifest, each) for each in tuning_conclusions(tuning)]
    if manifest.alike or manifest.wasteful:
        findings.append(f"For an evenly spaced ladder in their place, add --levels {max(len(found), 2)}.")
    return [*tables, *findings, *_method(manifest, found), *_caveats(manifest)]


def tuning_title(tuning: TuningManifest) -> str:
    done = "audited" if tuning.audit else "tuned"
    stretch = f" in {tuning.positions.stretch}" if tuning.positions.stretch else ""
    if tuning.strongest and len(tuning.presets) == 1:
        return f"{tuning.title}: the strongest settings, with their {_METRICS[tuning.metric]}{stretch}"
    return f"{tuning.title}: presets {done} by {_METRICS[tuning.metric]}{stretch}"


def out_of_reach(tuning: Tuning) -> list[str]:
    return [
        tuning_sentence(tuning.manifest, each)
        for each in tuning_conclusions(tuning)
        if each.kind == "out_of_reach"
    ]


def tuning_sentence(manifest: TuningManifest, conclusion: TuningConclusion) -> str:
    tolerance = points_text(manifest, manifest.tolerance)
    match conclusion:
        case Conclusion("out_of_reach", Preset() as preset):
            return _out_of_reach(manifest, preset)
        case Conclusion("strongest", Preset(name=name, gain=Elo() as gain)) if manifest.strongest:
            return _gain_sentence(name, gain, manifest.strongest)
        case Conclusion("lacks_guard", Preset(name=name)):
            return (
                f"{name} cannot reach its target with the guard, so its random moves miss wins and blocks. "
                "A higher target avoids that."
            )
        case Conclusion("level", Preset(name=name, step=Step(below, score))):
            remedy = "Move their targets apart" + (
                "" if manifest.metric == "rating" else ", or use --metric rating"
            )
            return f"{name} does not clearly beat {below} in games: it scores {score_text(score)}. {remedy}."
        case Conclusion("rising"):
            return "Each preset beats the one below it in games."
        case Conclusion(_, Alike(names, size, error, head_to_head)):
            gap = f"differ by {points_text(manifest, size)}" if size else "do not differ"
            if size and manifest.metric in ("optimal", "decisive"):
                gap += f", or one position in {1 / size:,.0f}"
            doubt = f", where the sample's error is {points_text(manifest, error)}" if error else ""
            return (
                f"{listed(names)} can't be told apart: they {gap}{doubt}. "
                f"Head to head, {listed(names[:1])} scores {score_text(head_to_head)}."
            )
        case Conclusion(_, Wasteful(name, cost_ratio, cheaper)):
            achieved, score = {each.name: (each.achieved, each.score) for each in manifest.presets}.get(
                name, (None, None)
            )
            return (
                f"{name} searches deeper than it needs, to within {tolerance}: "
                f"it costs {cost_ratio:,.1f}× as much as {cheaper.spec}, "
                f"which achieves {achieved_text(manifest, cheaper.achieved)} "
                f"to its {achieved_text(manifest, achieved)}, "
                f"with a game score of {score_text(cheaper.score)} to its {score_text(score)}."
            )
        case Conclusion("sound_ladder"):
            return "The presets can all be told apart, and none is matched by a shallower search."
        case Conclusion("small_sample"):
            more = "--games" if manifest.metric == "score" else "--positions"
            return (
                f"The sample is too small to confirm a tolerance of {tolerance}. More {more} would narrow it."
            )
        case Conclusion("off_target", Preset(name=name)):
            return f"{name} met its target in the search, but misses it when measured again on new data."
        case Conclusion("too_slow", Preset(name=name, p95_ms=p95_ms)):
            return f"{name} measures a p95 of {duration(p95_ms)}, over the limit."
        case Conclusion("repeats", Preset(name=name)):
            return f"{name}'s games repeat a few lines, which say little of play from elsewhere."
        case Conclusion("top_blunders", Preset(name=name, blunders=blunders)):
            return (
                f"{name}, the strongest, blunders in {percent(blunders.rate)} of its chances. Tuning with "
                f"--max-blunders {name}=0 keeps it to agents that take a win in one and block a loss."
            )
        case Conclusion("over_ceiling", Preset(name=name, blunders=blunders, max_blunders=ceiling)):
            return (
                f"{name} blunders in {percent(blunders.rate, 2)} of its chances, "
                f"over its limit of {100 * (ceiling or 0):g}%."
            )
        case Conclusion(_, Failed(spec, is_versus, unit, count)):
            did = (
                f"forfeited {counted(count, 'game')}"
                if unit == "games"
                else f"failed {counted(count, 'move')}"
            )
            effect = "makes the game scores against it too high" if is_versus else "lowers its figures"
            command = "match" if unit == "games" else "run"
            return f"{_failing_name(spec, is_versus)} {did}, which {effect}. plymark {command} shows why."
        case Conclusion("forfeits", Preset(name=name), count):
            return f"{name} won {count:,} of its games by forfeit, which makes its game score too high."
    raise NotImplementedError(conclusion.kind)


def _gain_sentence(name: str, gain: Elo, search: Strongest) -> str:
    figure = f"{gain.elo:+,.0f} Elo (95% interval {gain.low:+,.0f} to {gain.high:+,.0f})"
    figure += f" against the starting settings, in {search.fresh_games:,} fresh games"
    return {
        "gain": f"{name} is stronger: {figure}.",
        "no_gain": f"No gain was shown, so {name} keeps the starting settings. The search's best was "
        f"{search.winner}, at {figure}. A small gain needs more --games to show.",
        "start_over_limit": f"The starting settings break a limit, and {name} keeps within it. It is not "
        f"shown to be stronger: {figure}.",
    }[search.outcome]


def _option_table(search: Strongest) -> Table:
    rows = [
        (
            each.option,
            NOTHING if each.start is None else option_text(each.start),
            option_text(each.winner),
            "yes" if each.mattered else "not shown",
        )
        for each in search.effects
    ]
    return Table("The varied options", ("option", "start", "search's best", "mattered"), rows)


def _failing_name(spec: str, is_versus: bool) -> str:
    return f"--versus {spec}" if is_versus else spec


def _out_of_reach(manifest: TuningManifest, preset: Preset) -> str:
    target, ceiling = preset.target or 0, preset.max_blunders
    under = "" if ceiling is None else f" with --max-blunders {ceiling:g}"
    lead = f"{preset.name}={target:g} is out of reach{under}"
    if not (span := preset.reachable):
        return f"{lead}: every candidate blunders more."
    gap = ", but none within the tolerance of it" if span.low <= target <= span.high else ""
    unit = "games" if manifest.metric in ("score", "rating") else "moves"
    failing = [_failing_name(each.spec, each.is_versus) for each in manifest.failed if each.unit == unit]
    cause = "forfeits" if unit == "games" else "failed moves"
    doubt = f" That range counts {cause} by {listed(failing)}: fix those first." if failing else ""
    near = preset.nearest
    nearest = f" The nearest was {near.spec}, at {achieved_text(manifest, near.strength)}." if near else ""
    low, high = achieved_text(manifest, span.low), achieved_text(manifest, span.high)
    return f"{lead}: the reachable range is {low} to {high}{gap}.{nearest}{doubt}"


def preset_sentence(manifest: TuningManifest, preset: Preset) -> str:
    unit = "" if manifest.metric == "rating" else "%"
    margin = "no sampling error" if preset.exact else f"95% interval {_interval(manifest, preset)}{unit}"
    target = "" if preset.target is None else f", for a target of {target_text(manifest, preset.target)}"
    achieved = achieved_text(manifest, preset.achieved)
    return f"{preset.name} is {preset.spec}, and achieves {achieved} ({margin}){target}."


def achieved_text(manifest: TuningManifest, share: float | None) -> str:
    if manifest.metric == "rating" and share is not None:
        return f"{round(share):,} Elo"
    return percent(share, EXACT_PLACES)


def target_text(manifest: TuningManifest, target: float | None) -> str:
    if manifest.metric == "rating":
        return achieved_text(manifest, target)
    return NOTHING if target is None else f"{round(100 * target, EXACT_PLACES):g}%"


def points_text(manifest: TuningManifest, gap: float) -> str:
    if manifest.metric == "rating":
        return achieved_text(manifest, gap)
    size = f"{100 * gap:.3g}"
    return "1 point" if size == "1" else f"{size} points"


def _strength_table(manifest: TuningManifest) -> Table:
    presets = manifest.presets
    columns = {
        "preset": [preset.name for preset in presets],
        "spec": [preset.spec or "out of reach" for preset in presets],
    }
    if not manifest.audit:
        columns["target"] = ["max" if each.gain else target_text(manifest, each.target) for each in presets]
    columns["achieved"] = [achieved_text(manifest, preset.achieved) for preset in presets]
    if not all(preset.exact or not preset.spec for preset in presets):
        columns["95%\ninterval"] = [_interval(manifest, preset) for preset in presets]
    return column_table(tuning_title(manifest), columns, labels=2)


def _interval(manifest: TuningManifest, preset: Preset) -> str:
    if not preset.spec:
        return NOTHING
    if manifest.metric == "rating":
        return f"{preset.low:,.0f} to {preset.high:,.0f}"
    return "exact" if preset.exact else interval(preset)


def _play_table(manifest: TuningManifest, presets: Sequence[Preset]) -> Table:
    columns = {
        "preset": [preset.name for preset in presets],
        "game score": [score_text(preset.score) for preset in presets],
        "against the\none below": [score_text(preset.step and preset.step.score) for preset in presets],
        "optimal": [percent(preset.optimal.rate) for preset in presets],
        "blunders": [_blunders(preset.blunders) for preset in presets],
        "failed": [f"{preset.failures or 0:,}" for preset in presets],
        "nodes": [amount(preset.mean_nodes) for preset in presets],
        "mean": [duration(preset.mean_ms) for preset in presets],
        "p95": [duration(preset.p95_ms) for preset in presets],
    }
    if manifest.metric == "optimal":
        del columns["optimal"]
    columns = {name: cells for name, cells in columns.items() if set(cells) not in ({NOTHING}, {"0"})}
    return column_table("In play", columns)


def _blunders(share: Rate) -> str:
    return percent(share.rate) if share.low == share.high else rate_text(share)


def _method(manifest: TuningManifest, presets: Sequence[Preset]) -> Iterator[str]:
    if not presets:
        return
    positions, games = manifest.positions, max(preset.score.games or 0 for preset in presets if preset.score)
    yield (
        f"Game scores are against {manifest.versus}, in both seats"
        + (f", over {games:,} games that the search did not see." if games else ", and exact.")
    )
    if manifest.metric == "rating":
        yield "Ratings are from games against the ladder that the search did not see. Random play is 0 Elo."
    if all(preset.optimal.count is None for preset in presets):
        yield f"Rates are exact, over all {presets[0].optimal.of or 0:,} reachable positions."
    elif positions.sample == OWN:
        yield (
            "Rates are from each preset's own games, played from the start, and compare with no suite's. "
            "No noise or temperature was added."
        )
    elif positions.census:
        yield f"Sampled rates are from one run on all {positions.measured:,} positions."
    else:
        yield f"Sampled rates are from {positions.measured:,} positions that the search did not see."
    yield "Blunders are missed wins in one and missed blocks, as a share of the positions that have one."


def _caveats(manifest: TuningManifest) -> Iterator[str]:
    if search := manifest.strongest:
        yield (
            f"The search played {search.searched_games:,} games: between rival settings, against the "
            f"starting settings, and against {search.rung}."
        )
        if search.forfeits:
            yield f"{counted(search.forfeits, 'game')} ended in a failed move, which counts as a loss."
    if manifest.cost == "ms":
        yield "Not every candidate counts nodes, so cost is time, and the choice may vary between runs."
    for each in manifest.left_out[:_LEFT_OUT_SHOWN]:
        yield f"{each.spec} was left out: {each.why}."
    if (rest := len(manifest.left_out) - _LEFT_OUT_SHOWN) > 0:
        yield f"{rest:,} more candidates were left out."
