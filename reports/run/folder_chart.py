"""The one picture that a run leaves in its folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...bench.commands.run.results import Run
from ..charts.chart import compose, render
from ..charts.theme import THEMES
from .agent_charts import latency_by_agent, strength_by_agent
from .curve_charts import latency_curve, layouts, metric_curve, stage_curve

FILE_NAME = "chart.png"
# Every run pays for this picture, and it is for a screen. The report draws those for print.
_QUICKLY: dict[str, Any] = {"dpi": 150, "pil_kwargs": {"compress_level": 2}}


def save_run_chart(run: Run, folder: Path) -> Path:
    """Save quality and latency side by side, against an option that varies or else agent by agent.

    Where two options vary, the charts show quality against each.
    """
    first, second, *_ = *layouts(run), None, None
    if first is None:
        pair = strength_by_agent(run), latency_by_agent(run)
    elif second:
        pair = metric_curve(first), metric_curve(second)
    else:
        # Checkpoints all take the same time.
        by_stage = None if first.axis.is_numeric else stage_curve(first)
        pair = metric_curve(first), by_stage or latency_curve(first)
    charts = [replace(chart, width=5.4) for chart in pair if chart]
    path = folder / FILE_NAME
    path.write_bytes(render(compose(charts, THEMES["light"]), "png", **_QUICKLY))
    return path
