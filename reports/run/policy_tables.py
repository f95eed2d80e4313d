"""A run's policies and values as tables and sentences."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...bench.commands.run.results import Run
from ...bench.statistics.intervals import Mean
from ...bench.suites.grading.summary import AgentSummary, all_by_group
from ...oracle.protocol import Value
from ..blocks import column_table
from ..figures import counted, interval, listed, loss_text, percent, places_for
from ..tables import Table
from .metrics import NETWORK_METRICS, Metric, Score

POLICY_METHOD = (
    "Policy mass is the mean chance given to optimal moves, and cross-entropy the mean of minus its natural "
    "logarithm. The constant policy gives every legal move the same chance. Value error is the mean squared "
    "difference from the true value, +1, 0 or −1, and sign accuracy the share of won and lost positions in "
    "which the sign is right. The constant value is the mean of the true ones."
)

_MANY_VALUES = 20


def policy_tables(run: Run) -> Iterator[Table]:
    places = places_for(len(run.suite))
    if policies := {agent.agent: agent.policy.all for agent in run.agents if agent.policy}:
        scores = policies.values()
        columns = {
            "agent": list(policies),
            "policy\nmass": [percent(each.mass.mean, places) for each in scores],
            "95%\ninterval": [interval(each.mass, places) for each in scores],
            "constant\nmass": [percent(each.constant_mass, places) for each in scores],
            "illegal\nmass": [percent(each.illegal_mass, places) for each in scores],
            "cross-\nentropy": [loss_text(each.cross_entropy.mean) for each in scores],
            "constant\ncross-ent.": [loss_text(each.constant_cross_entropy) for each in scores],
        }
        yield _table(run, "Policies, beside a constant one that is even over the legal moves", columns)
    if values := {agent.agent: agent.value.all for agent in run.agents if agent.value}:
        scores = values.values()
        columns = {
            "agent": list(values),
            "value\nerror": [loss_text(each.error.mean) for each in scores],
            "95%\ninterval": [_loss_interval(each.error) for each in scores],
            "constant\nerror": [loss_text(each.constant_error) for each in scores],
            "sign\naccuracy": [percent(each.sign.rate, places) for each in scores],
            "constant\naccuracy": [percent(each.constant_sign, places) for each in scores],
        }
        yield _table(run, "Values, beside the best constant one", columns)


def _table(run: Run, title: str, columns: dict[str, list[str]]) -> Table:
    if run.suite.census:
        del columns["95%\ninterval"]
    return column_table(title, columns)


def _loss_interval(loss: Mean) -> str:
    return f"{loss_text(loss.low)}–{loss_text(loss.high)}"


def policy_breakdowns(run: Run, breakdowns: Sequence[str] = ("stage", "distance")) -> list[Table]:
    tables = (_breakdown(run, by, metric) for by in breakdowns for metric in NETWORK_METRICS.values())
    return list(filter(None, tables))


def _breakdown(run: Run, by: str, metric: Metric) -> Table | None:
    graded = {agent.agent: groups for agent in run.agents if (groups := metric.scores(run, agent, by))}
    if not graded:
        return None
    sizes = all_by_group(run.suite)[by]
    names = [name for name in sizes if any(name in groups for groups in graded.values())]

    def cells(label: str, figure: Callable[[Score], float | None]) -> list[str]:
        groups = graded[label]
        return [metric.text(figure(groups[name]) if name in groups else None) for name in names]

    rows = []
    # Agents that were graded in the same positions share their constant answer.
    for floors, alike in itertools.groupby(graded, lambda label: cells(label, lambda score: score.floor)):
        rows += [[label, *cells(label, lambda score: score.rate.rate)] for label in alike]
        rows.append(["(constant)", *floors])
    header = ["agent", *(f"{name}\nn={len(sizes[name])}" for name in names)]
    return Table(f"{metric.title}, by {'plies to the end' if by == 'distance' else by}", header, rows)


def policy_notes(run: Run) -> Iterator[str]:
    """Yield what a reader must know before trusting the policy and value tables."""
    for agent in run.agents:
        yield from _coverage(agent, len(run.suite))
    valued = [(agent.agent, agent.value) for agent in run.agents if agent.value]
    for label, grades in valued:
        if sides := grades.reversed_for:
            yield (
                f"With {listed(sides)} to move, {label} values most wins as losses and most losses as wins. "
                "A value is for the side to move: check whose view it takes."
            )
    if not valued:
        return
    has_losses = any(each.value is Value.LOSS for each in run.suite.solutions)
    for agent, moves in zip(run.agents, run.played, strict=True):
        # It takes many distinct values to tell a probability from a constant.
        given = np.unique(moves.predicted_value[~np.isnan(moves.predicted_value)])
        if has_losses and len(given) >= _MANY_VALUES and given[0] >= 0 and given[-1] > 0.5:
            yield f"No value of {agent.agent} is below 0. If it is a chance of winning, return 2 × value − 1."
    if len(run.suite) > 1 and not has_losses:
        yield "No position here is lost, which flatters a value that always says win. Try --sample balanced."


def _coverage(agent: AgentSummary, positions: int) -> Iterator[str]:
    for name, count in agent.graded.items():
        if 0 < count < positions:
            yield (
                f"{agent.agent} gave a usable {name} in only {count:,} of {counted(positions, 'position')}. "
                f"Its {name} figures, and the constant's beside them, are for those alone."
            )
