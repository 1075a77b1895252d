"""A window and an operating point, drawn over a panel of the map."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from activelearn.arrays import Array
from activelearn.decisions.boxes import Boxes
from activelearn.decisions.margins import check_point
from activelearn.errors import ActiveLearnError
from activelearn.maps import Map
from activelearn.maps.slices.panels import Slices, choose_slices
from activelearn.maps.slices.planes import Triangle, is_coarse
from activelearn.plots.layout import KeyEntry
from activelearn.plots.panel import Panel
from activelearn.plots.style import INK
from activelearn.space import Space, Window
from activelearn.space.settings import split

WINDOW = "#4b1d91"  # a violet, darker than any class's ground
STAR: dict[str, Any] = {"marker": "*", "ms": 15, "mfc": "white", "mec": INK, "mew": 1.2, "ls": ""}


def placed(space: Space, point: Any, at: Mapping[str, Any] | None) -> dict[str, Any]:
    """A point that gives only settings stands at the conditions that are held, or their medians."""
    if hasattr(point, "keys") and split(space):
        usual = {space.names[k]: each.median for k, each in space.domain.distributed.items()}
        point = {name: (at or {}).get(name, x) for name, x in usual.items()} | dict(point)
    return check_point(space, point)


def window_on(slices: Slices, window: Window) -> Window | None:
    """Over the names of the slices. One of settings promises nothing along a condition's axis."""
    space, ranges = slices.space, dict(window.ranges)
    if not set(slices.axes) <= set(window.ranges):
        return None
    for axis, each in space.domain.distributed.items():
        ranges.setdefault(space.names[axis], (each.low, each.high))
    centre = placed(space, {n: x for n, x in window.centre.items() if n in space.names}, None)
    ranges = {name: ranges[name] for name in space.names}
    return replace(window, ranges=ranges, centre=centre)


def draw_window(panel: Panel, boxes: Boxes, window: Window) -> list[KeyEntry]:
    """The outline of where the slice passes through it."""
    box, space = boxes.of(window.ranges), boxes.space
    for axis, each in enumerate(space.parameters.values()):
        if not is_coarse(each):  # a side with no width still shows, as a line
            box[:, axis] += np.array([-1, 1]) * max(0.003 - np.ptp(box[:, axis]), 0)
    inside = panel.survey(lambda unit: boxes.holds(box, unit), space.encode(window.centre)) > 0
    if not (inside := inside & panel.visible).any():
        return []
    # The outline closes just within the frame.
    inside[[0, 1, -2, -1]] = inside[:, [0, 1, -2, -1]] = False
    if isinstance(panel.plane, Triangle):
        y, x = (np.linspace(0, 1, count) for count in inside.shape)
        inside &= panel.plane.covers(*np.meshgrid(x, y), overhang=0)
    field = panel.field(inside, everywhere=True)
    if field[2].min() < 0.5 < field[2].max():
        outline = panel.ax.contour(*field, levels=[0.5], colors=WINDOW, linewidths=2, zorder=4.9)
        outline.set_path_effects([withStroke(linewidth=3.5, foreground="white")])
        panel.covered.append((field[2] > 0.02) & (field[2] < 0.98))
    handle = Patch(facecolor="none", edgecolor=WINDOW, linewidth=2)
    return [(f"window of {window.label}", handle)]


def seem_inside(slices: Slices, boxes: Boxes, window: Window, points: Array) -> Array:
    """Shape (panels, points): those outside the window that would be drawn within its outline."""
    box = boxes.of(window.ranges)
    drawn = [boxes.holds(box, plane.lift(*plane.project(points))) for plane in slices.planes]
    return np.asarray(np.array(drawn) & ~boxes.holds(box, points))


def draw_point(panel: Panel, point: Array) -> list[KeyEntry]:
    panel.ax.plot(*panel.place(point, 0.5), **STAR, zorder=9, clip_on=False)
    panel.marked = np.vstack([panel.marked, np.transpose(panel.plane.project(point))])
    return [("operating point", Line2D([], [], **STAR))]


def slices_through(map_: Map, usual: Slices, point: Mapping[str, Any]) -> Slices:
    """The slice over the same axes that passes through the point, if it has any area."""
    moving = (*usual.axes, usual.balance, *map_.space.fixed)
    try:
        return choose_slices(map_, usual.axes, {k: v for k, v in point.items() if k not in moving})
    except ActiveLearnError:  # at a vertex of a mixture
        return usual
