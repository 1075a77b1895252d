"""The points on a panel: results, failed and pending calls, and candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from activelearn.arrays import Array
from activelearn.maps import Map
from activelearn.plots import style
from activelearn.plots.layout import KeyEntry
from activelearn.plots.panel import Panel
from activelearn.wording import show

STRIP_ROWS = 0.66  # the share of a strip's height that holds markers; names stand above them
_TOLD_BY_COLOUR = 7  # classes: as many as Okabe and Ito's palette has colours


@dataclass(frozen=True)
class Marks:
    """Points of the unit cube that share a marker."""

    name: str
    points: Array
    heights: Array  # of each point on a strip, as a fraction
    marker: str = "o"
    face: str = "none"
    edge: str = style.INK
    edge_width: float = 1.2
    ground: Any = "none"
    area: float = 1.0
    tag: str | None = None

    def draw(self, panel: Panel, nearness: Array, size: float) -> None:
        shown = nearness > 0
        if not shown.any():
            return
        points, heights = self.points[shown], self.heights[shown]
        opacity = 0.35 + 0.65 * nearness[shown]
        panel.ax.scatter(
            *panel.place(points, heights),
            s=size * self.area * style.AREAS.get(self.marker, 1) * (0.45 + 0.55 * nearness[shown]),
            marker=self.marker,
            facecolors="none" if self.face == "none" else _faded(self.face, opacity),
            edgecolors=None if self.marker == "x" else _faded(self.edge, opacity),
            linewidths=self.edge_width,
            clip_on=False,
            zorder=5,
        )
        panel.marked = np.vstack([panel.marked, np.transpose(panel.plane.project(points, heights))])

    def key(self, tagged: bool) -> KeyEntry:
        size = 7 * self.area**0.4
        symbol = Line2D([], [], ls="", marker=self.marker, ms=size, mew=self.edge_width)
        symbol.set(markerfacecolor=self.face, markeredgecolor=self.edge)
        name = f"{self.tag} {self.name}" if tagged and self.tag else self.name
        return f"{name} ({len(self.points):,})", (Patch(facecolor=self.ground, lw=0), symbol)


def _faded(colour: str, opacity: Array) -> Any:
    return np.asarray(to_rgba_array([colour] * len(opacity), opacity))


def class_names(map_: Map) -> list[str]:
    """A threshold's two classes are named with its number."""
    if map_.results.met != "above":
        return list(map(str, map_.classes))
    bound = show(map_.results.limits[0].bound)
    return [f"{'above' if label == 'above' else 'at or below'} {bound}" for label in map_.classes]


def tag(map_: Map, code: int) -> str | None:
    """A short stand-in for a class's name, where there are too many to tell by colour."""
    return f"#{code + 1}" if len(map_.classes) > _TOLD_BY_COLOUR else None


def call_marks(map_: Map, unanswered: Array, pending: Array) -> list[Marks]:
    """Every call, in one group. On a strip, each group has a row of its own."""
    results, names = map_.results, class_names(map_)
    groups: list[tuple[str, Array, dict[str, Any]]] = []
    for code, look in enumerate(style.looks(map_.classes)):
        drawn = {"marker": look.marker, "face": look.colour, "edge": look.shade, "edge_width": 0.6}
        # With several limits, what fails has the ground of the limit that it breaks.
        if len(results.limits) < 2 or map_.classes[code] == results.met:
            drawn |= {"ground": look.tint, "tag": tag(map_, code)}
        groups.append((names[code], results.points[results.labels == code], drawn))
    if results.partial and len(results.partial[0]):
        groups.append(("no label", results.partial[0], {"marker": "d", "edge": style.MUTED}))
    if len(unanswered):
        groups.append(("no answer", unanswered, {"marker": "x", "face": style.INK}))
    if len(pending):
        groups.append(("pending", pending, {}))
    heights = STRIP_ROWS * np.linspace(1, 0, len(groups) + 2)[1:-1]
    return [
        Marks(name, points, np.full(len(points), height), **drawn)
        for (name, points, drawn), height in zip(groups, heights, strict=True)
    ]


def suspect_marks(map_: Map, calls: list[Marks], suspects: Sequence[int]) -> list[Marks]:
    """Rings round the results that deserve a repeat."""
    if not (rows := list(suspects)):
        return []
    points, labels = map_.results.measured, map_.results.labels
    groups = np.append(labels, np.full(len(points) - len(labels), len(map_.classes)))
    heights = np.array([calls[group].heights[0] for group in groups[rows]])
    return [Marks("deserves a repeat", points[rows], heights, edge="#b3003b", area=5)]


def draw_candidates(panel: Panel, rows: Array) -> list[KeyEntry]:
    """Faint dots, unless they would be a carpet."""
    places = np.unique(np.column_stack(panel.place(rows, 0.04)), axis=0)
    most = 150 if panel.is_strip else 3000 if panel.alone else 700
    if not 0 < len(places) <= most:
        return []
    look: dict[str, Any] = {"ls": "", "marker": "o", "mew": 0, "color": style.INK, "alpha": 0.3}
    size = 2.6 if len(places) < most / 4 else 1.8
    panel.ax.plot(*places.T, ms=size, zorder=4.9, clip_on=False, **look)
    return [("candidates", Line2D([], [], ms=3, **look))]
