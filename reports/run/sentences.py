"""The sentence for each kind of conclusion in a run."""

from collections.abc import Iterable, Iterator, Sequence

from ...bench.commands.conclusion import Conclusion
from ...bench.commands.diagnose.results import CALLS as DIAGNOSIS_CALLS
from ...bench.commands.run.alarms import Alarm, BotFinding, subject
from ...bench.commands.run.comparison import Change, Edit
from ...bench.commands.run.conclusions import ChangeConclusion, RunConclusion
from ...bench.commands.run.curves import Point, Replica, varied_options
from ...bench.commands.run.findings import MOST_CHECKED
from ...bench.commands.run.mistakes import Mistake, random_players
from ...bench.commands.run.ranking import (
    CLEARLY_SLOWER,
    Reversal,
    are_timed_alike,
    cheapest,
    counts_nodes_alike,
    twins,
)
from ...bench.commands.run.results import Run
from ...bench.commands.run.trends import Trend
from ...bench.statistics.rates import Rate
from ...bench.suites.grading.summary import AgentSummary
from ..figures import amount, counted, duration, interval, listed, percent, places_for
from ..findings import finding_sentence
from .commands import diagnose_command
from .ratings import rating_text, rungs_text, weak_stage_sentence

_FAILED = {"illegal": "illegal", "timeout": "late", "crash": "crashed"}
_CHANGED = {"worse": "got worse", "better": "got better", "unclear": "shows no clear change"}


def run_sentence(run: Run, conclusion: RunConclusion) -> str:
    count, of = conclusion.count, conclusion.of
    match conclusion:
        case Conclusion("nothing_decisive"):
            return "Every legal move is optimal in these positions, so they cannot tell agents apart."
        case Conclusion("rated", [*rated]):
            return _rated_sentence(run, rated)
        case Conclusion("best_setting", [best, *close]):
            figure = rating_text(best.rating) if best.rating else f"{_share(best.optimal)} optimal"
            lead = f"not clearly ahead of {_names(close)}" if close else "clearly ahead of all the others"
            hint = "" if best.rating else " Whole games may rank them otherwise: see tune --target NAME=max."
            return f"The best of the {of} settings is {best.agent}, at {figure}. It is {lead}.{hint}"
        case Conclusion("weak_stage", [agent]):
            return weak_stage_sentence(agent.agent, run.manifest.stage_ratings[agent.agent])
        case Conclusion("alone", [agent]):
            return f"{_name(run, agent)} played {_record(run, agent)}, {_pace(agent)}."
        case Conclusion("tie", [*best]):
            cost = _cheapest(run, best) if count else ""
            names = listed([_name(run, agent) for agent in best])
            return f"{names} tie for best, each with {_record(run, best[0])}.{cost}"
        case Conclusion(kind, Change(second, first)):
            leader, runner_up = _name(run, first), f"{_name(run, second)} with {_share(second.optimal)}"
            if kind == "clear_lead":
                return f"{leader} played best: {_record(run, first)}. Next came {runner_up}."
            return (
                f"No agent is clearly best. {leader} played {_record(run, first)}. Next came {runner_up}, "
                "which is close enough to be chance."
            )
        case Conclusion("converts_most", [agent]):
            return f"Played to the end, {_name(run, agent)} converts the most: {_converted(agent)}."
        case Conclusion("converts_alike", [first, *rest]):
            return (
                f"Played to the end, {_name(run, first)} converts {_converted(first)}, which is not clearly "
                f"more than {listed([_name(run, agent) for agent in rest])}."
            )
        case Conclusion(_, Reversal(games, moves)):
            one, other = run.agents[moves], run.agents[games]
            return (
                f"Single moves flatter {one.agent}: it has {_share(one.optimal)} optimal against "
                f"{_share(other.optimal)} for {other.agent}, and converts {_converted(one)} against "
                f"{_converted(other)}."
            )
        case Conclusion("forfeited", [agent]):
            return (
                f"{agent.agent} failed a move in {count:,} of the {counted(of, 'game')} that it played out."
            )
        case Conclusion(_, BotFinding(label, finding)):
            has_failed = any(agent.failures for agent in run.agents if agent.agent == label)
            if len(run.suite) > MOST_CHECKED:
                label += f", in a sample of {MOST_CHECKED:,} positions"
            elif has_failed:
                label += ", where it gave a legal move"
            return finding_sentence(label, finding)
        case Conclusion("weak_on_curve", [*agents]):
            return f"{_names(agents)} {'is' if count == 1 else 'are'} clearly worse than random play."
        case Conclusion("failed", [agent]):
            moves = f"{counted(count, 'move')} ({_failures(agent)})"
            return f"{agent.agent} failed on {moves}. A failed move is not optimal."
        case Conclusion(kind, Trend() as trend):
            return _trend_sentence(run, kind, trend, count)
        case Conclusion("too_shallow", [*agents]):
            return (
                f"Every mistake of {_names(agents)} lies beyond the depth searched, "
                "so too little depth is enough to explain them."
            )
        case Conclusion(_, Replica(source, theirs, ours)):
            return (
                f"At depth {theirs.depth}, {source} found {theirs.optimal} of {theirs.of} moves optimal. "
                f"This run found {ours.optimal.count:,} of {ours.optimal.of:,}."
            )
        case Conclusion("presets", [*presets]):
            rates = listed(
                [
                    f"{agent.agent} {percent(agent.decisive.rate, places_for(len(run.suite)))}"
                    for agent in presets
                ],
                most=8,
            )
            return f"In decisive positions, where a mistake is possible, the presets score: {rates}."
        case Conclusion("commonest_mistake", Mistake() as one):
            whose = "Leaving random play aside, the" if random_players(run) else "The"
            turn = f"a {one.solution.value} into a {one.verdict.value}"
            return f"{whose} commonest mistake turns {turn}: {count:,} of {of:,}."
        case Conclusion("slow_wins", [agent]):
            return (
                f"{agent.agent} kept every win, but chose a quickest one in only {count:,} "
                f"of the {of:,} won positions whose distance is known."
            )
    raise NotImplementedError(conclusion.kind)


def _rated_sentence(run: Run, rated: Sequence[AgentSummary]) -> str:
    best, *others = (run.manifest.ratings[agent.agent] for agent in rated)
    text = f"In whole games {_name(run, rated[0])} rates {rating_text(best)}, {rungs_text(best)}."
    if not others:
        return text
    lead = "clearly ahead of" if best.beats(others[0]) else "the best, but not clearly ahead of"
    return f"{text} That is {lead} {_name(run, rated[1])}, at {rating_text(others[0])}."


def rating_change_sentence(each: Change) -> Iterator[tuple[str, bool]]:
    """Yield how the rating changed, if both runs have one, and whether it clearly fell."""
    if (was := each.before.rating) and (now := each.after.rating) and now.games:
        kind = "worse" if was.beats(now) else "better" if now.beats(was) else "unclear"
        text = f"In whole games {each.label} {_CHANGED[kind]}: from {rating_text(was)} to {rating_text(now)}."
        yield text, kind == "worse"


def diagnose_hints(run: Run, doubts: Iterable[Alarm]) -> Iterator[tuple[str, str]]:
    """Yield a sentence and a command for each of the user's bots that these alarms are about."""
    labels = {subject(each) for each in doubts if each.kind != "weak_on_curve"}
    for spec in run.manifest.specs:
        if spec.is_bot and spec.agent in labels:
            command = diagnose_command(run.manifest, spec) or "plymark.bench.diagnose(game, bot)"
            yield (
                f"To look for a bug in {spec.agent}, in up to {DIAGNOSIS_CALLS:,} calls (--calls sets that):",
                command,
            )


def change_sentence(conclusion: ChangeConclusion) -> str:
    each = conclusion.about
    edits = f" What changed: {'; '.join(map(_edit_text, each.edits))}." if each.edits else ""
    if conclusion.kind == "same":
        return f"No change for {each.label}: the very same positions were played optimally.{edits}"
    return (
        f"{each.label} {_CHANGED[conclusion.kind]}: from {_share(each.before.optimal)} to "
        f"{_share(each.after.optimal)} optimal, with {counted(each.fixed, 'position')} newly right and "
        f"{each.broken:,} newly missed (p {p_text(each.p_value)}).{edits}"
    )


def _edit_text(edit: Edit) -> str:
    if edit.is_code:
        return (
            f"{edit.name} was {'added' if edit.was is None else 'removed' if edit.now is None else 'edited'}"
        )
    was, now = ("unset" if value is None else value for value in (edit.was, edit.now))
    return f"{edit.name} from {was} to {now}"


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def _names(agents: Sequence[AgentSummary]) -> str:
    return listed([agent.agent for agent in agents])


def _name(run: Run, agent: AgentSummary) -> str:
    """Return an agent's label, with the other labels of the same agent."""
    group = next(group for group in twins(run) if run.agents.index(agent) in group)
    others = [run.agents[at] for at in group if run.agents[at] is not agent]
    return f"{agent.agent} (the same agent as {_names(others)})" if others else agent.agent


def _converted(agent: AgentSummary) -> str:
    return f"{agent.converted.count:,} of {agent.converted.of:,}" if agent.converted else "none"


def _share(rate: Rate) -> str:
    return percent(rate.rate, places_for(rate.of))


def _record(run: Run, agent: AgentSummary) -> str:
    top = agent.optimal
    margin = "" if top.low == top.high else f"; 95% interval {interval(top, places_for(top.of))}%"
    return f"an optimal move in {top.count:,} of {counted(top.of or 0, 'position')} ({_share(top)}{margin})"


def _pace(agent: AgentSummary) -> str:
    return f"at a mean of {duration(agent.ms.mean)} a move" + (
        " as its share of a batch" if agent.batch else ""
    )


def _cheapest(run: Run, agents: Sequence[AgentSummary]) -> str:
    numbers = [run.agents.index(agent) for agent in agents]
    if (at := cheapest(run, numbers)) is None:
        return ""
    least = run.agents[at]
    if counts_nodes_alike(run, numbers):
        return (
            f" The cheapest of them was {least.agent}, at a mean of {amount(least.mean_nodes)} nodes a move."
        )
    return f" The quickest of them was {least.agent}, {_pace(least)}."


def _failures(agent: AgentSummary) -> str:
    return ", ".join(f"{n:,} {_FAILED[kind]}" for kind, n in agent.failures_by_kind.items() if n)


def _trend_sentence(run: Run, kind: str, trend: Trend, gain: int) -> str:
    curve, start, end, best = trend.curve, trend.start, trend.end, trend.best
    size, lead = len(curve.points), counted(abs(gain), "position")
    lead = f"{abs(gain):,} Elo" if run.rests_on_ratings else lead

    def plain(point: Point) -> str:
        return f"{curve.option}{' ' if curve.is_depth else '='}{point.name}"

    def named(point: Point) -> str:
        """Name a point, adding its label if that lacks the value, and its rate unless it is a depth."""
        label = point.agent.agent
        more = [] if f"{curve.option}=" in label else [label]
        if not curve.is_depth:
            rating = run.rests_on_ratings and point.agent.rating
            more.append(f"{rating.elo:,.0f} Elo" if rating else _share(point.agent.optimal))
        return f"{plain(point)} ({', '.join(more)})" if more else plain(point)

    picked = f", even for the best of {size}" if size > 2 else ""
    doubt = ""
    if trend.level is not best:
        doubt = f", whose lead over {named(trend.level)} is close enough to be chance"
    worse = "Deeper search plays worse" if curve.is_depth else "It got worse"
    found = {
        "curve_gains": f"{named(end)} still gains on {named(start)}, by {lead}",
        "curve_unclear": f"No clear gain from {named(start)} to {named(end)}: "
        f"a lead of {lead} is close enough to be chance",
        "curve_plateau": f"No gain shows past {named(start)}{doubt}"
        if start is best
        else f"No clear gain past {named(start)}. The best of the {size}, {named(best)}, is within chance of "
        f"that and of the last, {named(end)}",
        "curve_peaked": f"{worse} after {named(start)}: {named(end)} is {lead} behind, "
        f"which is more than chance{picked}",
        "curve_best": f"{named(end)} is clearly the best of the {size}, {lead} ahead of {named(start)}",
        "curve_alike": f"No value of {curve.option} is clearly best: "
        f"{named(end)} is within chance of {named(start)}",
    }[kind]
    if trend.dip and kind != "curve_peaked":
        dip = f"{worse} from {named(trend.dip[0])} to {named(trend.dip[1])}, by more than chance"
        found = f"{dip}. {_capital(found)}" if kind == "curve_gains" else dip
    elif run.rests_on_ratings and kind in ("curve_unclear", "curve_plateau") and end.agent.rating:
        step = end.agent.rating.minus(run.manifest.ratings[start.agent.agent])
        span = f"{step.low:+.0f} to {step.high:+.0f} Elo"
        found += f". From {plain(start)} to {plain(end)} the change could be {span}"
    alone = curve.is_plain_minimax and len(varied_options(run)[curve.option]) == 1
    sentences = [("" if alone else f"{curve.name}: ") + (_capital(found) if curve.is_depth else found)]
    if kind == "curve_peaked" and curve.is_depth and end.spec.is_bot and not curve.capabilities.weakened:
        sentences.append("Unless its evaluation misleads the deeper search, this points to a bug")
    if trend.behind and kind in ("curve_unclear", "curve_plateau") and not curve.is_depth:
        sentences.append(f"The last is clearly better than {named(trend.behind)}")
    early, late, share = start.agent, end.agent, start.agent.optimal
    if curve.option == "temperature" and curve.points[0].value == 0 and curve.points[1].agent.guarded:
        sentences.append("All but temperature=0 have the guard, so a gain on that may be the guard's")
    if (late.policy or late.value) and not run.rests_on_ratings:
        sentences.append("That is by optimal moves, not by policy or value")
    slower = late.ms.mean / max(early.ms.mean, 1e-9)
    is_timed = are_timed_alike(early, late)
    cost = f"{slower:.1f}× the mean time"
    if early.mean_nodes and late.mean_nodes:
        cost += f" and {late.mean_nodes / early.mean_nodes:.1f}× the nodes"
    # Checkpoints cost alike, and the noise in their times is no news.
    is_slower = slower > CLEARLY_SLOWER and late.ms.median > CLEARLY_SLOWER * early.ms.median
    if is_timed and curve.is_depth:
        last = named(end) if kind == "curve_plateau" else plain(end)
        sentences.append(f"{_capital(last)} takes {cost} of {plain(start)}")
    elif is_timed and curve.is_numeric and is_slower:
        sentences.append(f"At {plain(end)} it takes {cost} of {plain(start)}")
    if (
        kind == "curve_plateau"
        and not run.rests_on_ratings
        and share.rate == 1
        and share.low
        and share.low < 1
    ):
        sentences.append(
            f"A gain of up to {100 * (1 - share.low):.2g} points could hide in a sample of {share.of:,}"
        )
    return ". ".join(sentences) + "."


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
