"""What a report holds on a run, and on a run beside an earlier one."""

from collections.abc import Sequence
from dataclasses import replace

from ...bench.commands.run.alarms import alarms
from ...bench.commands.run.comparison import changes, unpaired
from ...bench.commands.run.conclusions import change_conclusion, run_conclusions
from ...bench.commands.run.mistakes import find_mistakes
from ...bench.commands.run.results import Run
from ...bench.suites.grading.summary import BREAKDOWNS
from ..charts.chart import Chart
from ..contents import Section, Sentence, provenance
from ..figures import counted, listed, percent, places_for
from ..tables import Table, frame_rows
from .agent_charts import (
    converted_by_agent,
    latency_by_agent,
    mistakes_by,
    mistakes_by_kind,
    quality_by_agent,
    rating_by_agent,
)
from .before_after import before_after, points
from .cost_chart import quality_by_cost
from .curve_charts import curve_charts
from .gallery import mistake_gallery, mistake_rows
from .policy_charts import calibration
from .policy_tables import POLICY_METHOD, policy_breakdowns, policy_tables
from .ratings import RATING_METHOD
from .sentences import change_sentence, diagnose_hints, p_text, rating_change_sentence, run_sentence
from .tables import (
    batch_note,
    blunder_table,
    breakdown_table,
    caveats,
    failure_blocks,
    lead_tables,
    play_out_table,
    published_table,
    run_title,
    stretch_note,
    summary_table,
    tactics_note,
    time_text,
)

_RUN_METHOD = (
    "Each agent chose one move in each position, and an exact solver graded it. A move is optimal if it "
    "keeps the position's value: win, draw or loss. A position is decisive if some legal move does not. "
    "Wins held is the rate in won positions. A ply is one move of one side. Latency is the wall time of the "
    "call that chose the move, after warm-up."
)
_CONVERTED_METHOD = (
    "The share of won and drawn positions in which the agent, playing to the end, got at least their value. "
    "A failed move loses. Against a defender that is not perfect, the rate is flattering."
)


def run_section(run: Run, name: str) -> Section:
    mistakes = find_mistakes(run)
    breakdowns = {by: table for by in BREAKDOWNS if (table := breakdown_table(run, by))}
    sheets = {"summary": frame_rows(run.summary), "mistakes": mistake_rows(run, mistakes)}
    sheets |= {f"by-{by}": frame_rows(run.breakdown(by)) for by in breakdowns}
    sampling = (
        "Every position of its kind was played."
        if run.suite.census
        else "Intervals are 95% intervals, in which the positions from one game count as a cluster."
        if run.suite.source_games
        else "Intervals are 95% Wilson intervals."
    )
    found = [Sentence(run_sentence(run, each), each.alarming) for each in run_conclusions(run, mistakes)]
    hints = [f"{lead} {command}" for lead, command in diagnose_hints(run, alarms(run))]
    by_chance = percent(run.suite.random_rate, places_for(len(run.suite)))
    floor = f"A uniformly random move would be optimal {by_chance} of the time."
    manifest = run.manifest
    method = {
        "Grading": f"{_RUN_METHOD} {sampling}",
        "Positions": f"{len(run.suite):,}, of which {run.suite.decisive.sum():,} decisive",
        "Limits": f"{manifest.timeout:g} s a move; {counted(manifest.jobs, 'worker')}",
    }
    if manifest.ratings:
        method["Rating"] = RATING_METHOD
    if run.play_outs:
        method["Converted"] = _CONVERTED_METHOD
    if networks := list(policy_tables(run)):
        method["Policy and value"] = POLICY_METHOD
    summary = summary_table(run) if run.rests_on_ratings else replace(summary_table(run), title="")
    tables = [*lead_tables(run, summary), play_out_table(run), *networks, blunder_table(run)]
    return Section(
        name,
        run_title(run),
        [*found, *map(Sentence, [*hints, floor, *tactics_note(run), *caveats(run)])],
        list(filter(None, tables)),
        _run_charts(run),
        sheets,
        method | provenance(manifest),
        list(filter(None, [published_table(run), *breakdowns.values(), *policy_breakdowns(run)])),
        mistake_gallery(run, mistakes),
        list(failure_blocks(run)),
    )


def _run_charts(run: Run) -> list[Chart]:
    charts: list[Chart | None] = [rating_by_agent(run), *curve_charts(run)]
    charts += [quality_by_agent(run), converted_by_agent(run), calibration(run), latency_by_agent(run)]
    if len(run.agents) > 1:
        charts.append(quality_by_cost(run, "time"))
    if sum(bool(agent.mean_nodes) for agent in run.agents) > 1:
        charts.append(quality_by_cost(run, "nodes"))
    if any(agent.optimal.rate != 1 for agent in run.agents):
        charts += [mistakes_by_kind(run), *(mistakes_by(run, by) for by in BREAKDOWNS if by != "side")]
    return list(filter(None, charts))


def comparison_section(before: Run, after: Run, names: Sequence[str]) -> Section | None:
    """Return the section on two runs, or None if they have no agents to pair."""
    if not (found := changes(before, after)):
        return None
    places = places_for(len(before.suite))
    header = ["agent", "before", "after", "change\n(points)", "newly\nright", "newly\nmissed", "p"]
    rows = [
        [
            each.label,
            *(percent(agent.optimal.rate, places) for agent in (each.before, each.after)),
            *(points(each), f"{each.fixed:,}", f"{each.broken:,}", p_text(each.p_value).lstrip("= ")),
            *(time_text(agent, agent.ms.mean) for agent in (each.before, each.after)),
        ]
        for each in found
    ]
    sheet = [
        (
            "agent_before",
            "agent_after",
            "optimal_before",
            "optimal_after",
            "newly_right",
            "newly_missed",
            "p",
        ),
        *(
            (
                *(each.before.agent, each.after.agent),
                *(each.before.optimal.rate, each.after.optimal.rate),
                *(each.fixed, each.broken, each.p_value),
            )
            for each in found
        ),
    ]
    judged = sorted(map(change_conclusion, found), key=lambda each: (not each.alarming, each.kind == "same"))
    findings = [Sentence(change_sentence(each), each.alarming) for each in judged]
    if before.manifest.rules_version == after.manifest.rules_version:  # Else their ladders may differ.
        findings[:0] = [Sentence(*said) for each in found for said in rating_change_sentence(each)]
    for name, labels in zip(names, unpaired(before, after, found), strict=True):
        if labels:
            findings.append(Sentence(f"Only in {name}, and so not compared: {listed(labels, len(labels))}."))
    findings += map(Sentence, batch_note(agent for each in found for agent in (each.before, each.after)))
    if before.manifest.machine != after.manifest.machine:
        findings.append(Sentence("The runs were made on different machines, so their times do not compare."))
    return Section(
        f"{names[0]} → {names[1]}",
        f"{before.manifest.title}: before against after, on {counted(len(before.suite), 'position')}"
        + stretch_note(before),
        findings,
        [Table("", [*header, "mean\nbefore", "mean\nafter"], rows)],
        [before_after(before, found, names)],
        {"before-after": sheet},
        {
            "Pairing": "Agents are paired by label, and their moves position by position. p is that of "
            "McNemar's exact test, two-sided, for each agent alone; a change is clear where p is below 0.05, "
            "or where on a census just one of the two never errs."
        },
    )
