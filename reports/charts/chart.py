"""A chart, and putting it on a figure of its own or on somebody's Axes."""

import contextlib
import functools
import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from ...engine.feedback import log
from .labels import literal, width_of
from .theme import THEMES, Theme, theme_named

Key = list[tuple[Artist, str]]
"""The entries of a legend."""

# In inches. The width is that of a paper's text, where 9-point labels need no scaling.
WIDTH = 5.8
_MARGIN_INCHES = 0.12
_TITLE_LINE_INCHES = 0.22
_NOTE_LINE_INCHES = 0.16
_KEY_LINE_INCHES = 0.18
_DPI = 200
_MOST_INSIDE = 6
"""A longer legend stands beside somebody's Axes, not in it."""

# DejaVu, which Matplotlib ships, has no Chinese, Japanese or Korean.
_FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Hiragino Sans",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
)
# With no date in it, the same results give the same file.
_METADATA: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
IMAGE_FORMATS = tuple(_METADATA)


@dataclass(frozen=True)
class Chart:
    name: str
    """The stem of its files."""
    title: str
    note: str
    """What was measured, and how to read it."""
    draw: Callable[[Axes, Theme], Key]
    height: float = 3.0
    """The height in inches, without the heading and the legend."""
    width: float = WIDTH


def plot(chart: Chart, ax: Axes | None, theme: str | None) -> Axes:
    """Draw on `ax`, or else on a new pyplot figure, which a notebook shows."""
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure()
        compose([chart], theme_named(theme or "light"), figure)
        return figure.axes[0]
    colours = theme_named(theme) if theme else _theme_of(ax)
    if theme:
        ax.set_facecolor(colours.paper)
    _dress(ax, colours)
    ax.set_title(literal(chart.title), loc="left", color=colours.ink)
    if key := chart.draw(ax, colours):
        inside = {"loc": "best", "frameon": True, "facecolor": ax.get_facecolor(), "edgecolor": "none"}
        _legend(ax, key, colours, **inside if len(key) <= _MOST_INSIDE else {"bbox_to_anchor": (1, 1)})
    return ax


def compose(charts: Sequence[Chart], theme: Theme, figure: Figure | None = None) -> Figure:
    """Lay charts out side by side, each under its heading and over its legend."""
    if figure is None:
        figure = Figure()
        FigureCanvasAgg(figure)
    with _own_style():
        figure.set_layout_engine("none")
        figure.set_facecolor(theme.paper)
        axes = figure.subplots(1, len(charts), squeeze=False)[0]
        width, head, foot = sum(chart.width for chart in charts), 0.0, 0.0
        legends = {}
        for number, (chart, ax) in enumerate(zip(charts, axes, strict=True)):
            ax.set_facecolor(theme.paper)
            _dress(ax, theme)
            left = number / len(charts) + _MARGIN_INCHES / width
            _heading(figure, chart, theme, left)
            head = max(head, heading_height(chart))
            if key := chart.draw(ax, theme):
                columns = _key_columns(key, chart.width - 2 * _MARGIN_INCHES)
                legends[left] = _legend(figure, key, theme, ncols=columns)
                foot = max(foot, _MARGIN_INCHES + _KEY_LINE_INCHES * math.ceil(len(key) / columns))
        height = head + max(chart.height for chart in charts) + foot
        figure.set_size_inches(width, height)
        for left, legend in legends.items():
            legend.set_bbox_to_anchor((left, foot / height))
        room = (0, foot / height, 1, 1 - (head + foot) / height)
        ConstrainedLayoutEngine(w_pad=_MARGIN_INCHES, h_pad=0.08, wspace=0, rect=room).execute(figure)
    return figure


def render(figure: Figure, format: str, *, live_text: bool = False, dpi: int = _DPI, **saving: Any) -> bytes:
    """Return a figure from `compose` as a file. With `live_text`, the browser sets an SVG's text."""
    file = io.BytesIO()
    with _own_style({"svg.fonttype": "none" if live_text else "path"}) as missing_glyphs:
        figure.savefig(file, format=format, dpi=dpi, metadata=_METADATA[format], **saving)
    if missing_glyphs and not live_text:
        _warn_of_glyphs()
    return file.getvalue()


@contextlib.contextmanager
def _own_style(extra: dict[str, Any] | None = None) -> Iterator[list[warnings.WarningMessage]]:
    """Use Matplotlib's defaults, whatever the user has set, and collect the warnings of missing glyphs."""
    installed = {font.name for font in fontManager.ttflist}
    style = {
        "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)],
        "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
        "svg.hashsalt": "plymark",
    }
    with (
        matplotlib.style.context(["default", style, extra or {}]),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("ignore")
        warnings.filterwarnings("always", "Glyph .* missing")
        yield caught


@functools.cache
def _warn_of_glyphs() -> None:
    log.warning("No installed font has every character of the labels, so the images show boxes for some.")


def _theme_of(ax: Axes) -> Theme:
    return THEMES["dark" if sum(to_rgb(ax.get_facecolor())) < 1.5 else "light"]


def _dress(ax: Axes, theme: Theme) -> None:
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(theme.muted)
    ax.tick_params(color=theme.muted, labelcolor=theme.ink, labelsize="small", grid_color=theme.rule)
    ax.tick_params(axis="y", length=0)
    ax.set_axisbelow(True)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(color=theme.muted, size="small")


def heading_height(chart: Chart) -> float:
    """Return the height of a chart's title and note, in inches."""
    title, note = _heading_lines(chart)
    return _MARGIN_INCHES + _TITLE_LINE_INCHES * len(title) + _NOTE_LINE_INCHES * len(note)


def _heading_lines(chart: Chart) -> tuple[list[str], list[str]]:
    room = chart.width - 2 * _MARGIN_INCHES
    return textwrap.wrap(chart.title, int(9.5 * room)), textwrap.wrap(chart.note, int(16.5 * room))


def _heading(figure: Figure, chart: Chart, theme: Theme, left: float) -> None:
    down = _MARGIN_INCHES
    title, note = _heading_lines(chart)
    for lines, step, style in (
        (title, _TITLE_LINE_INCHES, {"size": 11, "weight": "bold", "color": theme.ink}),
        (note, _NOTE_LINE_INCHES, {"size": 8, "color": theme.muted}),
    ):
        for line in lines:
            place = figure.transFigure + ScaledTranslation(0, -down - 0.6 * step, figure.dpi_scale_trans)
            figure.text(left, 1, literal(line), transform=place, **style)
            down += step


def _key_columns(key: Key, room: float) -> int:
    """Return the largest number of legend columns that fits."""
    widths = [width_of(label) + 0.45 for _, label in key]
    for columns in range(len(key), 1, -1):
        if sum(column.max() for column in np.array_split(widths, columns)) <= room:
            return columns
    return 1


def _legend(owner: Figure | Axes, key: Key, theme: Theme, **place: Any) -> Legend:
    style: dict[str, Any] = {
        "loc": "upper left",
        "frameon": False,
        "fontsize": "small",
        "labelcolor": theme.ink,
    }
    spacing: dict[str, Any] = {"columnspacing": 1.4, "handletextpad": 0.5, "borderaxespad": 0.1}
    legend = owner.legend([handle for handle, _ in key], ["-"] * len(key), **style | spacing | place)
    # Given at once, a label that starts with an underscore would be dropped.
    for text, (_, label) in zip(legend.get_texts(), key, strict=True):
        text.set_text(literal(label))
    return legend
