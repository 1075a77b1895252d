"""The frame of a ternary diagram: sides, grid, ticks and names."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Polygon

from activelearn.arrays import Array
from activelearn.maps.slices.planes import HEIGHT, Triangle
from activelearn.plots.style import BLANK, INK, literal
from activelearn.space import Integer

CORNERS = np.array([[0, 0], [1, 0], [0.5, HEIGHT]])
# For the left, bottom and right side: the slant of its numbers, and its title's slant and arrow.
_SIDES = ((-60, 60, "← {}"), (60, 0, "{} →"), (0, -60, "← {}"))
_TICK, _DIGIT = 5, 0.6  # points; widths of a digit in font sizes


def draw_frame(ax: Axes, plane: Triangle, alone: bool) -> None:
    """Each tick and its number continue their own grid line, so there is one way to read them."""
    ax.set_axis_off()
    ax.add_patch(Polygon(CORNERS, facecolor=BLANK, linewidth=0, zorder=0))
    ax.add_patch(Polygon(CORNERS, fill=False, edgecolor=INK, linewidth=0.9, zorder=4.8))
    font, side_points = (9.0, 330) if alone else (8.0, 175)
    whole = all(isinstance(plane.space.parameters[name], Integer) for name in plane.axes)
    scales = [_ticks(low, plane.side, 10 if alone else 5, whole) for low in plane.lows]
    digits = max(len(text) for scale in scales for text in scale)
    reach = _TICK + 3 + _DIGIT * font * digits
    for index, (name, scale) in enumerate(zip(plane.axes, scales, strict=True)):
        corner, other, start = np.roll(CORNERS, -index, axis=0)
        slant, title_slant, arrow = _SIDES[index]
        shares = np.array(list(scale.values()))[:, None]
        bases, heads = (end + shares * (corner - end) for end in (start, other))
        outward = start - other
        grid = np.stack([bases, heads], axis=1)
        ticks = np.stack([bases, bases + outward * _TICK / side_points], axis=1)
        ax.add_collection(LineCollection(list(grid), colors=INK, alpha=0.2, lw=0.5, zorder=4.7))
        ax.add_collection(LineCollection(list(ticks), colors=INK, lw=0.8, zorder=4.7))
        for text, base in zip(scale, bases, strict=True):
            align = "left" if index == 2 else "right"
            _write(ax, text, base, outward * (_TICK + 3), size=font, rotation=slant, ha=align)
        middle = (start + corner) / 2
        title = arrow.format(literal(plane.space.title(name), 40 if alone else 26))
        away = (middle - other) / HEIGHT * (HEIGHT * reach + 1.7 * font)
        _write(ax, title, middle, away, size=font + 1, rotation=title_slant, ha="center")
        if alone:
            _name_corner(ax, index, literal(name, 16), reach)
    margin = (reach + 2.2 * font) / side_points
    ax.set(
        xlim=(-0.7 * margin, 1 + 0.7 * margin),
        ylim=(-margin, HEIGHT + (0.9 if alone else 0.5) * margin),
        aspect="equal",
    )


def _name_corner(ax: Axes, index: int, name: str, reach: float) -> None:
    offset = np.array(
        [(-0.3 * reach, -reach - 8), (0.3 * reach, -reach - 8), (0, reach + 12)][index]
    )
    _write(ax, name, CORNERS[index], offset, size=10.5, weight="bold", ha="center")


def _ticks(low: float, side: float, most: int, whole: bool) -> dict[str, float]:
    """Round amounts as text, and how far along the side each stands."""
    locator = ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole)
    values = np.asarray(locator.tick_values(low, low + side))
    shares = (values - low) / side
    digits = max(0, -int(np.floor(np.log10(values[1] - values[0]) + 1e-6)))
    return {
        f"{abs(value):.{digits}f}": float(share)
        for value, share in zip(values, shares, strict=True)
        if abs(share - 0.5) <= 0.5 + 1e-6
    }


def _write(ax: Axes, text: str, place: Array, offset: Array, **look: Any) -> None:
    look |= {"va": "center", "rotation_mode": "anchor", "color": INK, "annotation_clip": False}
    ax.annotate(text, tuple(place), tuple(offset), textcoords="offset points", **look)
