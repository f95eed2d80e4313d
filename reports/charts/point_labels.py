"""Labels for the points of a scatter, placed clear of the points and of each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform
from numpy.typing import NDArray

from .labels import literal
from .theme import Theme

# In points. A label beyond the first ring gets a line to its point.
_RINGS, _MARK_RADIUS = (6, 14, 22, 32, 44, 58, 74, 92, 112), 4
_ANGLES = np.radians([90, 135, 180, 0, 315, 45, 270, 225, *range(15, 360, 30)])

Floats = NDArray[np.float64]
Line = tuple[float, float, float, float]
"""From the lower left end to the upper right one."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str
    colour: str


class PointLabels(Artist):
    """They are placed as they are drawn, since only then is the size of the Axes known."""

    def __init__(self, ax: Axes, points: Sequence[Point], lines: Sequence[Line], theme: Theme) -> None:
        """`lines` are upright or level. A label covers one only for want of a better place."""
        super().__init__()
        self._lines = np.array(lines, float).reshape(-1, 2)
        self._ax, self._points = ax, np.array([(point.x, point.y) for point in points])
        self.texts = [
            Text(text=literal(point.label), color=point.colour, size="small", ha="center", va="center")
            for point in points
        ]
        self._leaders = [Line2D([], [], color=theme.muted, linewidth=0.5) for _ in points]
        for part in (*self.texts, *self._leaders):
            part.set(figure=ax.figure, transform=IdentityTransform())
        self.set(zorder=5, in_layout=False)

    def draw(self, renderer: RendererBase) -> None:
        scale = float(np.asarray(renderer.points_to_pixels(1.0)))
        spots = self._ax.transData.transform(self._points)
        # A box is a row of left, bottom, right and top.
        taken = np.hstack([spots - _MARK_RADIUS * scale, spots + _MARK_RADIUS * scale])
        # Short labels go first: they fit beside their points, and long ones can stand off.
        for at in sorted(range(len(spots)), key=lambda at: len(self.texts[at].get_text())):
            text, spot = self.texts[at], spots[at]
            half = np.array(text.get_window_extent(renderer).size) / 2 + (1.5 * scale, 0.5 * scale)
            box, anchor = self._best_place(spot, half, taken, scale)
            text.set_position(tuple((box[:2] + box[2:]) / 2))
            taken = np.vstack([taken, box])
            if np.hypot(*(anchor - spot)) > (_RINGS[0] + 1) * scale:
                along = np.linspace(spot, anchor, 12)
                taken = np.vstack([taken, np.hstack([along - scale, along + scale])])
                self._leaders[at].set_data(*np.transpose([spot, anchor]))
                self._leaders[at].draw(renderer)
            text.draw(renderer)

    def _best_place(self, spot: Floats, half: Floats, taken: Floats, scale: float) -> tuple[Floats, Floats]:
        """The nearest free box, and where it faces its point."""
        ways = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_RINGS), 1))
        reach = np.repeat(_RINGS, len(_ANGLES))
        anchors = spot + ways * reach[:, None] * scale
        centres = anchors + np.clip(2 * ways, -1, 1) * half
        boxes = np.hstack([centres - half, centres + half])
        frame = self._ax.bbox.extents
        outside = (boxes[:, :2] < frame[:2]).any(axis=1) | (boxes[:, 2:] > frame[2:]).any(axis=1)
        paths = np.linspace(spot + ways * 2 * _MARK_RADIUS * scale, anchors, 10)
        crossed = sum(_meets(np.hstack([step, step]), taken) for step in paths) * (reach > _RINGS[0])
        covered = _meets(boxes, self._ax.transData.transform(self._lines).reshape(-1, 4))
        best = np.argmin(reach + 12 * crossed + 15 * covered + 1000 * _meets(boxes, taken) + 10_000 * outside)
        return boxes[best], anchors[best]


def _meets(boxes: Floats, taken: Floats) -> NDArray[np.int64]:
    """How many of `taken` each box overlaps."""
    overlap = (boxes[:, None, :2] < taken[:, 2:]) & (boxes[:, None, 2:] > taken[:, :2])
    return overlap.all(axis=2).sum(axis=1)
