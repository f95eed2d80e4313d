"""A run as tables and sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...agents.protocol import Status
from ...agents.stalls import STALLS_LEFT_OUT_SHARE
from ...bench.commands.diagnose.results import CALLS as DIAGNOSIS_CALLS
from ...bench.commands.run.alarms import alarms
from ...bench.commands.run.conclusions import play_out_conclusions, rating_conclusions
from ...bench.commands.run.curves import beside_published
from ...bench.commands.run.results import Run
from ...bench.commands.run.trends import best_setting, trends
from ...bench.measure.failure_limit import FAILURES
from ...bench.statistics.rates import Rate
from ...bench.suites.grading.summary import BREAKDOWNS, AgentSummary, Depths
from ..blocks import column_table, failure, usage_notes
from ..figures import NOTHING, amount, counted, duration, interval, listed, percent, places_for
from ..tables import Block, Table, Verbatim
from .policy_tables import policy_breakdowns, policy_notes, policy_tables
from .ratings import rating_notes, rating_table, stage_table
from .rows import most_asked, shown_agents, table_order
from .sentences import diagnose_hints, run_sentence

_SAMPLES = {
    "uniform": "uniform sample",
    "decisive": "sample of decisive ones",
    "deep": "spread over distance",
    "balanced": "balanced over value and stage",
    "won": "sample of won ones",
    "play": "from imperfect play",
    "standard": "from the standard suite",
    "file": "as listed",
    "own": "from the agent's own games",
}
_LEFT_OUT = {
    "unproved": "with a move that the oracle could not prove",
    "finished": "finished",
    "repeated": "repeated",
    "forfeited": "in which it forfeited a game too early to be graded",
}
_FAILED = {"illegal": "illegal move", "timeout": "timeout", "crash": "crash"}
_POSITIONS_SHOWN = 3
_FAILURES_SHOWN = 6
# With fewer chances, an agent that misses one in seven may well show none.
_FEW_TACTICS = 20


def run_blocks(run: Run, breakdowns: Sequence[str] | None = None) -> list[Block]:
    """Return all that `plymark run` prints. The agents that played their own games come last."""
    blocks: list[Block] = [] if run.is_on_own_games else _part_blocks(run.parts[0], breakdowns)
    own = [block for part in run.parts if part.is_on_own_games for block in _part_blocks(part, breakdowns)]
    tables: dict[tuple[str, ...], Table] = {}
    for table in (block for block in own if isinstance(block, Table)):
        alike = tables.get(key := (table.title, *table.header))
        tables[key] = replace(alike, rows=[*alike.rows, *table.rows]) if alike else table
    rest = [block for block in own if not isinstance(block, Table)]
    once = [block for at, block in enumerate(rest) if not isinstance(block, str) or block not in rest[:at]]
    return [*blocks, *tables.values(), *once]


def _part_blocks(run: Run, breakdowns: Sequence[str] | None) -> list[Block]:
    """Return the blocks on one set of positions. The game and the sample choose the default breakdown."""
    usual = "distance" if run.suite.sample == "deep" else run.manifest.breakdown
    networks = [*policy_tables(run), *policy_breakdowns(run, breakdowns or ())]
    breakdowns = breakdowns or ([usual] if usual in BREAKDOWNS else [])
    tables = [blunder_table(run), *(breakdown_table(run, by) for by in breakdowns), published_table(run)]
    if run.suite.sample == "file" and len(run.suite) <= _POSITIONS_SHOWN:
        tables = list(move_tables(run))
    found = [*best_setting(run), *play_out_conclusions(run), *trends(run)]
    found = found if len(run.suite) > _POSITIONS_SHOWN else []
    doubts = list(alarms(run))
    return [
        *lead_tables(run, summary_table(run)),
        *_thinned(run, filter(None, [play_out_table(run), *networks, *tables])),
        *(run_sentence(run, each) for each in (*rating_conclusions(run), *found)),
        *tactics_note(run),
        *caveats(run),
        *failure_blocks(run),
        *(run_sentence(run, each) for each in doubts if each.kind not in ("failed", "forfeited")),
        *(
            block
            for lead, command in diagnose_hints(run, doubts)
            for block in (lead, Verbatim(f"    {command}"))
        ),
    ]


def lead_tables(run: Run, summary: Table) -> list[Table]:
    """Put the ratings before the summary where they decide, and otherwise after it."""
    ratings = list(filter(None, [rating_table(run), stage_table(run)]))
    return [*ratings, summary] if run.rests_on_ratings else [summary, *ratings]


def _thinned(run: Run, tables: Iterable[Table]) -> Iterator[Block]:
    """Leave out of each table the agents of a long sweep that get no row."""
    hidden = {agent_label(agent) for agent in run.agents} - set(map(agent_label, shown_agents(run)))
    for table in tables:
        rows = [row for row in table.rows if row[0] not in hidden]
        more = counted(len(table.rows) - len(rows), "more row")
        title = f"{table.title.partition(' (')[0]} (the report has {more})"
        yield table if len(rows) == len(table.rows) else replace(table, title=title, rows=rows)


def run_title(run: Run) -> str:
    suite = run.suite
    drawn = f"{counted(len(suite), 'position')}, {_SAMPLES.get(suite.sample, suite.sample)}"
    if suite.census:
        kind = {"uniform": "reachable", "balanced": "reachable", "deep": "decisive"}.get(
            suite.sample, suite.sample
        )
        drawn = f"all {len(suite):,} {kind} positions (a census)"
    return f"{run.manifest.title}: {drawn}{stretch_note(run)}, seed {run.manifest.seed}"


def stretch_note(run: Run) -> str:
    return f", in {run.suite.stretch}" if run.suite.stretch else ""


def agent_label(agent: AgentSummary) -> str:
    return f"{agent.agent} (given up)" if agent.not_asked else agent.agent


def summary_table(run: Run) -> Table:
    places = places_for(len(run.suite))
    agents = table_order(run)
    columns = {
        "agent": [agent_label(agent) for agent in agents],
        "optimal": [percent(agent.optimal.rate, places) for agent in agents],
        "95%\ninterval": [interval(agent.optimal, places) for agent in agents],
        "decisive": [percent(agent.decisive.rate, places) for agent in agents],
        "wins\nheld": [percent(agent.wins_held.rate, places) for agent in agents],
        "failed": [f"{agent.failures:,}" for agent in agents],
        "median": [time_text(agent, agent.ms.median) for agent in agents],
        "mean": [time_text(agent, agent.ms.mean) for agent in agents],
        "worst": [time_text(agent, agent.ms.max) for agent in agents],
        "nodes": [amount(agent.mean_nodes) for agent in agents],
        "depth\nreached": [_depth_reached(agent.depth_reached) for agent in agents],
    }
    if run.suite.census:
        del columns["95%\ninterval"]
    if not any(agent.failures for agent in agents):
        del columns["failed"]
    if all(agent.mean_nodes is None for agent in agents):
        del columns["nodes"]
    known = zip(run.agents, (spec.capabilities for spec in run.manifest.specs), strict=True)
    if not any(agent.depth_reached and (its.budgeted or not its.minimax) for agent, its in known):
        del columns["depth\nreached"]
    return column_table(run_title(run), columns)


def time_text(agent: AgentSummary, ms: float) -> str:
    return duration(ms) + ("*" if agent.batch else "")


def batch_note(agents: Iterable[AgentSummary]) -> Iterator[str]:
    if largest := max((agent.batch or 0 for agent in agents), default=0):
        yield (
            f"A time marked * is an equal share of a batch of up to {largest:,} positions, and does not "
            "compare with a move timed alone. --batch 1 times each move alone."
        )


def blunder_table(run: Run) -> Table | None:
    if not (agents := [each for each in run.agents if each.missed_wins.count or each.missed_blocks.count]):
        return None
    columns = {
        "agent": [agent_label(agent) for agent in agents],
        "missed wins": [_out_of(agent.missed_wins) for agent in agents],
        "missed blocks": [_out_of(agent.missed_blocks) for agent in agents],
    }
    title = "Blunders (the other agents made none)" if len(agents) < len(run.agents) else "Blunders"
    return column_table(title, columns)


def _out_of(share: Rate) -> str:
    return f"{share.count:,} of {share.of:,}" if share.of else NOTHING


def tactics_note(run: Run) -> Iterator[str]:
    """Warn if the suite has too few wins in one or blocks to show whether an agent misses them."""
    counts = zip(("immediate win", "forced block"), map(len, run.suite.tactics), strict=True)
    few = [f"only {counted(n, name)}" if n else f"no {name}s" for name, n in counts if n < _FEW_TACTICS]
    if few and len(run.suite) > _POSITIONS_SHOWN and not run.suite.census:
        yield (
            f"These positions hold {' and '.join(few)}: too few to tell how often an agent misses those. "
            f"plymark diagnose tests for that, in up to {DIAGNOSIS_CALLS:,} calls."
        )


def play_out_title(run: Run) -> str:
    plan = run.manifest.play_out
    played = f"{counted(len(run.play_outs[0]), 'won or drawn position')}, played to the end"
    return f"{played} against {plan.defender}" if plan else played


def play_out_table(run: Run) -> Table | None:
    if not (shares := [agent.converted for agent in run.agents if agent.converted]) or not run.play_outs[0]:
        return None
    places = places_for(len(run.play_outs[0]))
    failed = [sum(game.status in FAILURES for game in games) for games in run.play_outs]
    columns = {
        "agent": [agent_label(agent) for agent in run.agents],
        "converted": [percent(share.rate, places) for share in shares],
        "95% interval": [interval(share, places) for share in shares],
    }
    return column_table(
        play_out_title(run), columns | ({"forfeited": [f"{n:,}" for n in failed]} if any(failed) else {})
    )


def _depth_reached(depths: Depths | None) -> str:
    """Format the median depth, and the deepest if that differs."""
    if depths is None:
        return NOTHING
    return f"{depths.median:g}" + (f" (max {depths.max:g})" if depths.max > depths.median else "")


def breakdown_table(run: Run, by: str) -> Table | None:
    groups = most_asked(run.agents).by(by)
    if not groups:
        return None
    header = ["agent", *(f"{name}\nn={share.of}" for name, share in groups.items())]
    rows = [
        [agent_label(agent), *(percent(share.rate) for share in agent.by(by).values())]
        for agent in run.agents
    ]
    what = "plies to the end" if by == "distance" else by
    return Table(f"Optimal moves in decisive positions, by {what}", header, rows)


def move_tables(run: Run) -> Iterator[Table]:
    """Yield a table for each position, of what every agent played there."""
    for at, solution in enumerate(run.suite.solutions):
        rows = [
            (
                agent.agent,
                moves.move[at] or NOTHING,
                moves.move_value[at] or moves.status[at],
                "yes" if moves.optimal[at] else "no",
            )
            for agent, moves in zip(run.agents, run.played, strict=True)
        ]
        title = f"{solution.position} is a {solution.value}. Optimal: {' '.join(solution.optimal)}"
        yield Table(title, ("agent", "move", "value", "optimal"), rows, labels=4)


def published_table(run: Run) -> Table | None:
    if not (replicas := beside_published(run)):
        return None
    rows = [
        (
            str(each.theirs.depth),
            *(f"{each.ours.optimal.count}/{each.ours.optimal.of}", f"{each.theirs.optimal}/{each.theirs.of}"),
            *(duration(each.ours.ms.median), f"{each.theirs.median_ms:,g} ms"),
            *(duration(each.ours.ms.max), f"{each.theirs.worst_ms:,g} ms"),
        )
        for each in replicas
    ]
    pairs = (f"{what}\n{whose}" for what in ("optimal", "median", "worst") for whose in ("ours", "published"))
    return Table(f"Beside {replicas[0].source}", ["depth", *pairs], rows)


def caveats(run: Run) -> Iterator[str]:
    """Yield what a reader must know before trusting the table."""
    yield from rating_notes(run)
    if run.is_on_own_games:
        games = counted(len(set(run.suite.source_games.values())), "game")
        yield (
            f"{run.agents[0].agent} was graded on {games} of its own, played from the start. The grades "
            f"cover the last {run.suite.covers or 0:.0%} of its moves there."
        )
        yield (
            "In its own games each agent meets other positions, so these rates compare with no others, and "
            "it gets no rating or play-outs. To compare agents, use plymark match."
        )
    yield from usage_notes(run.manifest.usage)
    yield from batch_note(run.agents)
    yield from policy_notes(run)
    if left_out := run.suite.left_out:
        counts = "; ".join(f"{count:,} {_LEFT_OUT.get(cause, cause)}" for cause, count in left_out.items())
        shipped = run.suite.sample == "standard"
        yield f"{'Candidates left out of the standard suite' if shipped else 'Positions left out'}: {counts}."
    for agent, spec in zip(run.agents, run.manifest.specs, strict=True):
        if agent.guarded:
            switch = "plymark.guard" if spec.prefixed or "guard" in spec.options else "guard"
            yield (
                f"The guard changed {agent.guarded:,} of the {counted(len(run.suite), 'move')} of "
                f"{agent.agent}, which would have been blunders. {switch}=false turns it off."
            )
        if spec.guard and not spec.weakening:
            yield f"The guard did nothing for {agent.agent}: it acts only on noise and temperature."
        if agent.unproved:
            yield f"{agent.agent} made {counted(agent.unproved, 'move')} without a proof."
        if agent.failures_by_kind[Status.ILLEGAL] and (legal := agent.optimal_among_legal).of:
            yield (
                f"Of the {counted(legal.of, 'legal move')} of {agent.agent}, {legal.count:,} were optimal "
                f"({percent(legal.rate)}; 95% interval {interval(legal)}%)."
            )
        if agent.not_asked:
            yield (
                f"{agent.agent} was given up on, with {counted(agent.not_asked, 'move')} to go. "
                f"Its rates cover only the {agent.optimal.of:,} that it was asked for."
            )
    stalled = [
        agent.agent
        for agent, moves in zip(run.agents, run.played, strict=True)
        if (moves.stalled_ms > 0).mean() > STALLS_LEFT_OUT_SHARE
    ]
    if stalled:
        yield f"The machine was busy, so the times of {listed(stalled)} are too high."
    if run.play_outs and not run.play_outs[0]:
        yield "No position is won or drawn, so none was played out."
    played = (game for games in run.play_outs for game in games if game.status != Status.NOT_ASKED)
    if unjudged := [game for game in played if not game.is_judged]:
        cause = unjudged[0].detail.partition("\n")[0]
        yield f"The defender failed in {counted(len(unjudged), 'game')}, which converted leaves out. {cause}"
    # No host is named: a report gets mailed.
    hosts = sorted({host for agent in run.agents for host in agent.hosts})
    if len(hosts) > 1:
        yield f"Latency mixes {len(hosts)} hosts, so compare agents by nodes."
    elif hosts != [run.manifest.machine.host]:
        yield "Latency was measured on another host."
    elif run.manifest.jobs > run.manifest.machine.cores:
        yield "There were more workers than cores, so latency is too high."


def failure_blocks(run: Run) -> Iterator[Block]:
    """Yield each agent's first failure of each kind. Only the first few come with the bot's output."""
    firsts = [(agent, first) for agent in run.agents for first in agent.first_failures]
    for number, (agent, first) in enumerate(firsts):
        kind = f"{_FAILED[first.status]} ×{agent.failures_by_kind[first.status]:,}"
        cause, *output = failure(f"{agent.agent}: {kind}, first at {first.position}:", first.detail)
        yield from [cause, *output] if number < _FAILURES_SHOWN else [cause]
    for agent, games in zip(run.agents, run.play_outs, strict=False):
        if (lost := [game for game in games if game.status in FAILURES]) and not agent.failures:
            yield from failure(f"{agent.agent} forfeited {counted(len(lost), 'game')}.", lost[0].detail)
