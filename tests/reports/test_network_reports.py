"""What reports say of networks. A share of a batch's time is never ranked against a move timed alone."""

import re
import time

import numpy as np
import pytest
from matplotlib.figure import Figure

from plymark.bench import run
from plymark.bench.commands.run.ranking import cheapest, twins
from plymark.reports import plot_calibration, plot_curve, plot_quality_by_cost
from plymark.reports.run.curve_charts import asked_curve
from plymark.reports.run.policy_charts import calibration
from plymark.reports.run.section import comparison_section, run_section
from plymark.reports.run.sentences import _pace


class Net:
    def __init__(self, value=0.0):
        self.value = value

    def choose_batch(self, positions):
        return [{"move": position.moves()[0], "value": self.value} for position in positions]


def slow(position):
    time.sleep(0.001)
    return position.moves()[0]


def study(agents, **options):
    return run("shift-three", agents, jobs=1, in_process=True, **{"positions": 30} | options)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def axes():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def mixed():
    return study([Net(), slow])


def test_random_play_has_one_figure_in_a_report():
    def even(position, epoch):
        return {"policy": {move: 1 / len(position.moves()) for move in position.moves()}}

    result = study(even, sweep={"epoch": [1, 2, 3]}, positions=1001)
    figures = re.findall(
        r"(?:would be optimal|averages|policy scores) ([\d.]+)%", repr(run_section(result, ""))
    )
    assert len(figures) > 2 and set(figures) == {f"{100 * result.suite.random_rate:.2f}"}


def test_the_quickest_is_named_only_among_agents_timed_alike(mixed):
    assert cheapest(mixed, [0, 1]) is None
    assert cheapest(study([Net(), slow], batch=1), [0, 1]) == 0
    assert ["share of a batch" in _pace(agent) for agent in mixed.agents] == [True, False]


def test_each_kind_of_time_has_its_own_front(mixed):
    ax = plot_quality_by_cost(mixed, axes())
    assert legend(ax) == ["front of moves timed alone", "front of shares of a batch"]
    starts = [line.get_xdata()[0] for line in ax.lines if line.get_linewidth() == 4]
    assert starts[0] == mixed.agents[1].ms.mean > starts[1]
    assert "share of a batch" in plot_quality_by_cost(study(Net()), axes()).get_xlabel()


def test_before_and_after_marks_a_share(mixed):
    section = comparison_section(study([Net(), slow], batch=1), mixed, ["a", "b"])
    assert [cell.endswith("*") for cell in section.tables[0].rows[0][-2:]] == [False, True]
    assert "share of a batch" in section.findings[-1].text


def test_a_curve_by_stage_is_the_bots_and_not_its_baselines():
    result = study([Net(), "perfect"], positions=60)
    ax = plot_curve([result, result], axes(), by="stage")
    drawn = [line.get_ydata()[0] for line in ax.lines]
    assert drawn == [share.rate for share in result.agents[0].by_stage.values()] and min(drawn) < 1


def test_models_that_differ_only_in_their_values_are_not_one_agent():
    assert twins(study({"a": Net(0.1), "b": Net(0.2), "c": Net(0.1)})) == [[0, 2], [1]]


def test_no_line_of_calibration_leads_to_a_lone_position():
    class Outlier(Net):
        def choose_batch(self, positions):
            first, *rest = super().choose_batch(positions)
            return [first | {"value": 1}, *rest]

    ax = plot_calibration(study(Outlier()), axes())
    assert list(ax.lines[0].get_xdata()) == [0] and np.ptp(ax.collections[1].get_offsets()[:, 0]) == 1


def test_a_chart_says_when_some_values_were_not_graded():
    class Unbounded(Net):
        def choose_batch(self, positions):
            return [each | {"value": at / 10} for at, each in enumerate(super().choose_batch(positions))]

    whole, partial = study({"net": Net()}), study({"net": Unbounded()})
    charts = [asked_curve([whole, partial], None, "value_error", by) for by in (None, "stage")]
    assert all("as few as 11." in chart.note for chart in (*charts, calibration(partial)))
    others = asked_curve([whole, partial], None, "optimal", None), calibration(whole)
    assert not any("usable" in chart.note for chart in others)
