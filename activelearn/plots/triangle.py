"""The frame of a ternary diagram: sides, grid, ticks and names."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Polygon

from activelearn.arrays import Array
from activelearn.maps.slices.planes import HEIGHT, Triangle
from activelearn.plots import text
from activelearn.plots.scales import axis_title
from activelearn.plots.style import BLANK, INK
from activelearn.space import Integer

CORNERS = np.array([[0, 0], [1, 0], [0.5, HEIGHT]])
# For the left, bottom and right side: the slant of its numbers, and its title's slant and arrow.
_SIDES = ((-60, 60, "← {}"), (60, 0, "{} →"), (0, -60, "← {}"))
_TICK, _DIGIT = 5, 0.6  # points; widths of a digit in font sizes


def draw_frame(ax: Axes, plane: Triangle, alone: bool) -> float:
    """Each tick and its number continue their own grid line, so there is one way to read them.

    The triangle fills the axes. Returns how far its lettering stands above them, in points.
    """
    ax.set_axis_off()
    ax.add_patch(Polygon(CORNERS, facecolor=BLANK, linewidth=0, zorder=0))
    ax.add_patch(Polygon(CORNERS, fill=False, ec=INK, lw=0.9, zorder=4.8, clip_on=False))
    # Half a turn makes each component of an inverted triangle grow in its usual direction.
    turn = -1 if plane.inverted else 1
    ax.set(xlim=(0, 1)[::turn], ylim=(0, HEIGHT)[::turn], aspect="equal")
    font, side_points = 9.0 if alone else 8.0, 72 * ax.bbox.width / ax.figure.dpi
    whole = all(isinstance(plane.space.parameters[name], Integer) for name in plane.axes)
    most = 10 if side_points > 250 else 5
    scales = [_ticks(base, plane.side, most, whole) for base in plane.bases]
    reach = _TICK + 3 + _DIGIT * font * max(len(number) for scale in scales for number in scale)
    headroom = HEIGHT * reach + font / 2
    for index, (name, scale) in enumerate(zip(plane.axes, scales, strict=True)):
        corner, other, start = np.roll(CORNERS, -index, axis=0)
        slant, title_slant, arrow = _SIDES[index]
        shares = np.array(list(scale.values()))[:, None]
        feet, heads = (end + shares * (corner - end) for end in (start, other))
        outward = start - other
        grid = np.stack([feet, heads], axis=1)
        ticks = np.stack([feet, feet + outward * _TICK / side_points], axis=1)
        ax.add_collection(LineCollection(list(grid), colors=INK, alpha=0.15, lw=0.5, zorder=4.7))
        ax.add_collection(LineCollection(list(ticks), colors=INK, lw=0.8, clip_on=False, zorder=5))
        align = "left" if (index == 2) != plane.inverted else "right"
        for number, foot in zip(scale, feet, strict=True):
            offset = turn * outward * (_TICK + 3)
            _write(ax, number, foot, offset, size=font, rotation=slant, ha=align)
        middle = (start + corner) / 2
        title = arrow.format(axis_title(plane.space, name, 0.85 * side_points / (font + 1)))
        height = (font + 1) * text.extent(title)[1]
        away = HEIGHT * reach + font + height / 2
        offset = turn * (middle - other) / HEIGHT * away
        _write(ax, title, middle, offset, size=font + 1, rotation=title_slant, ha="center")
        if plane.inverted and index == 1:
            headroom = away + height / 2
    # Long names stand along the sides only. An inverted triangle has no corner that is richest.
    if alone and not plane.inverted and all(text.extent(name)[0] < 8 for name in plane.axes):
        offsets = [(-0.3 * reach, -reach - 8), (0.3 * reach, -reach - 8), (0, reach + 12)]
        for name, corner, shift in zip(plane.axes, CORNERS, np.array(offsets), strict=True):
            _write(ax, text.wrapped(name, 8), corner, shift, size=11.5, ha="center")
        headroom = reach + 18
    return float(headroom)


def _ticks(base: float, side: float, most: int, whole: bool) -> dict[str, float]:
    """Round amounts as text, and how far along the side each stands."""
    locator = ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
    values = np.asarray(locator.tick_values(*sorted((base, base + side))))
    shares = (values - base) / side
    digits = max(0, -int(np.floor(np.log10(values[1] - values[0]) + 1e-6)))
    return {
        f"{abs(value):.{digits}f}": float(share)
        for value, share in zip(values, shares, strict=True)
        if abs(share - 0.5) <= 0.5 + 1e-6
    }


def _write(ax: Axes, words: str, place: Array, offset: Array, **look: Any) -> None:
    look |= {"va": "center", "rotation_mode": "anchor", "color": INK, "annotation_clip": False}
    ax.annotate(words, tuple(place), tuple(offset), textcoords="offset points", **look)
