"""What is drawn on a panel, from the bottom up, and its key."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy import ndimage

from activelearn.arrays import Array
from activelearn.maps import Map
from activelearn.plots import style
from activelearn.plots.panel import Panel

KeyEntry = tuple[str, Any]  # text, and a legend handle
DOUBTFUL = 0.05  # the chance of a wrong label from which a point is in the uncertain band


@dataclass(frozen=True)
class Marks:
    """Points of the unit cube that share a marker."""

    name: str
    points: Array
    marker: str
    face: str
    edge: str
    edge_width: float
    ground: Any = "none"

    def draw(self, panel: Panel, nearness: Array, size: float, height: float) -> None:
        shown = nearness > 0
        if not shown.any():
            return
        opacity = 0.35 + 0.65 * nearness[shown]
        panel.ax.scatter(
            *panel.place(self.points[shown], height),
            s=size * style.AREAS.get(self.marker, 1) * (0.45 + 0.55 * nearness[shown]),
            marker=self.marker,
            facecolors="none" if self.face == "none" else _faded(self.face, opacity),
            edgecolors=None if self.marker == "x" else _faded(self.edge, opacity),
            linewidths=self.edge_width,
            clip_on=False,
            zorder=5,
        )

    def key(self) -> KeyEntry:
        symbol = Line2D([], [], ls="", marker=self.marker, ms=7, mew=self.edge_width)
        symbol.set(markerfacecolor=self.face, markeredgecolor=self.edge)
        handle = (Patch(facecolor=self.ground, linewidth=0), symbol)
        return f"{self.name} ({len(self.points):,})", handle


def _faded(colour: str, opacity: Array) -> list[tuple[float, float, float, float]]:
    rgb = to_rgb(colour)
    return [(*rgb, alpha) for alpha in opacity]


def all_marks(map_: Map, pending: Array) -> list[Marks]:
    results = map_.results
    marks = [
        Marks(
            style.literal(label, 32),
            results.points[results.labels == code],
            style.marker(code),
            face=style.colour(code),
            edge=style.shade(code),
            edge_width=0.6,
            ground=style.tint(code),
        )
        for code, label in enumerate(results.classes)
    ]
    if len(results.errored):
        marks.append(Marks("no answer", results.errored, "x", style.INK, style.INK, 1.3))
    if len(pending):
        marks.append(Marks("pending", pending, "o", "none", style.INK, 1.2))
    return marks


def draw_classes(panel: Panel, map_: Map) -> list[KeyEntry]:
    if not len(map_.results.points):
        return []
    grid = panel.survey(map_.codes, map_.results.points)
    codes = np.unique(grid[panel.visible])
    for code in codes:
        field = panel.field(grid == code)
        panel.ax.contourf(*field, levels=[0.5, 2], colors=[style.tint(code)], zorder=1)
        if len(codes) > 1 and field[2].max() > 0.5:
            panel.ax.contour(*field, levels=[0.5], colors=style.INK, linewidths=1, zorder=2)
    return [("boundary", Line2D([], [], color=style.INK, linewidth=1.2))] if len(codes) > 1 else []


def draw_limits(panel: Panel, map_: Map) -> list[KeyEntry]:
    """Where the specs are not met, the limit that is most clearly broken."""
    results = map_.results
    if len(results.limits) < 2 or not len(results.points):
        return []
    fails = np.array([label != results.met for label in map_.classes])
    grid = panel.survey(
        lambda unit: np.where(fails[map_.codes(unit)], map_.limiting(unit), -1), results.points
    )
    entries = []
    for index in np.unique(grid[(grid >= 0) & panel.visible]):
        colour, text = style.limit_tint(index), style.literal(results.limits[index].text, 32)
        panel.ax.contourf(*panel.field(grid == index), levels=[0.5, 2], colors=[colour], zorder=1.2)
        entries.append((f"breaks {text}", Patch(facecolor=colour, linewidth=0)))
        _name_region(panel, (grid == index) & panel.visible, f"breaks\n{text}")
    return entries


def _name_region(panel: Panel, inside: Array, text: str) -> None:
    """Pale colours are hard to tell apart, so a region with room enough bears its name."""
    coarse = inside[::4, ::4]
    ends = [panel.plane.position(side, np.array([0.0, 1.0])) for side in (0, 1)]
    pixels = np.ptp(panel.ax.transData.transform(np.transpose(ends)), axis=0)
    width, height = pixels / panel.ax.figure.dpi
    # In units of the text's own half-height and half-width, in inches.
    cell = (
        height / coarse.shape[0] / 0.16,
        width / coarse.shape[1] / (0.035 * max(len(text) - 7, 6)),
    )
    clearance = ndimage.distance_transform_edt(np.pad(coarse, 1), sampling=cell)[1:-1, 1:-1]
    if len(panel.plane.axes) > 1 and clearance.max() > 1.4:
        y, x = (
            np.array(np.unravel_index(clearance.argmax(), clearance.shape)) + 0.5
        ) / clearance.shape
        x, y = float(panel.plane.position(0, x)), float(panel.plane.position(1, y))
        panel.ax.text(x, y, text, fontsize=8.5, color=style.INK, zorder=6, ha="center", va="center")


def draw_doubt(panel: Panel, map_: Map) -> list[KeyEntry]:
    if len(np.unique(map_.results.labels)) < 2:
        return []
    # With the class in the survey, it follows a band that is thinner than its cells.
    grid = panel.survey(
        lambda unit: 2 * map_.codes(unit) + (map_.doubt(unit) > DOUBTFUL), map_.results.points
    )
    if not (inside := grid % 2 == 1)[panel.visible].any():
        return []
    look: dict[str, Any] = {"alpha": 0.17, "zorder": 1.5}
    panel.ax.contourf(*panel.field(inside), levels=[0.5, 2], colors=style.INK, **look)
    # On a class's ground, as in the picture, it cannot be taken for what is ruled out.
    ground = Patch(facecolor=style.tint(0), linewidth=0)
    handle = (ground, Patch(facecolor=style.INK, linewidth=0, **look))
    return [(f"under {1 - DOUBTFUL:.0%} sure", handle)]


def draw_error_region(panel: Panel, map_: Map) -> list[KeyEntry]:
    if not len(map_.results.errored):
        return []
    inside = panel.survey(map_.errs, map_.results.errored) > 0
    if not inside[panel.visible].any():
        return []
    field = panel.field(inside)
    panel.ax.contourf(*field, levels=[0.5, 2], colors="white", alpha=0.7, zorder=3)
    hatched = panel.ax.contourf(*field, levels=[0.5, 2], colors="none", hatches=[style.HATCH])
    hatched.set(edgecolor=style.HATCH_INK, linewidth=0, zorder=4)
    handle = Patch(facecolor="white", edgecolor=style.HATCH_INK, hatch=style.HATCH, linewidth=0)
    return [("calls give no answer", handle)]


def draw_ruled_out(panel: Panel, map_: Map) -> list[KeyEntry]:
    if panel.feasible.all():
        return []
    field = panel.field(~panel.feasible, everywhere=True)
    panel.ax.contourf(*field, levels=[0.5, 2], colors=style.RULED_OUT, zorder=4.5)
    if field[2].min() < 0.5 < field[2].max():
        panel.ax.contour(*field, levels=[0.5], colors=style.MUTED, linewidths=0.6, zorder=4.6)
    cause = "bounds" if not map_.space.constraints else "constraints"
    name = "ruled out" if map_.space.constraints and map_.space.mixture else f"ruled out by {cause}"
    return [(name, Patch(facecolor=style.RULED_OUT, edgecolor=style.MUTED, linewidth=0.6))]


def draw_candidates(panel: Panel, rows: Array) -> list[KeyEntry]:
    """Faint dots, unless they would be a carpet."""
    places = np.unique(np.column_stack(panel.place(rows, 0.04)), axis=0)
    most = 150 if len(panel.plane.axes) == 1 else 3000 if panel.alone else 700
    if not 0 < len(places) <= most:
        return []
    look: dict[str, Any] = {"ls": "", "marker": "o", "mew": 0, "color": style.INK, "alpha": 0.3}
    size = 2.6 if len(places) < most / 4 else 1.8
    panel.ax.plot(*places.T, ms=size, zorder=4.9, clip_on=False, **look)
    return [("candidates", Line2D([], [], ms=3, **look))]


REGION_LAYERS = (draw_classes, draw_limits, draw_doubt, draw_error_region, draw_ruled_out)
