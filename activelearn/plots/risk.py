"""The map over the settings alone, with contours of the risk that the conditions bring."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtri

from activelearn.arrays import Array, one_thread
from activelearn.decisions.conditions import OverConditions, over_conditions
from activelearn.maps import Map
from activelearn.maps.slices.planes import Plane, is_coarse
from activelearn.maps.slices.request import check_at
from activelearn.plots import style
from activelearn.plots.layers import draw_error_region, draw_ruled_out
from activelearn.plots.layout import KeyEntry
from activelearn.plots.panel import Panel
from activelearn.space import Distributed, Real, Window
from activelearn.space.settings import split
from activelearn.space.tolerance import Toleranced
from activelearn.wording import show

# All chosen for the eye. A node costs 128 evaluations of the model, or more.
NODES, NODES_AMONG_PANELS, NODES_ON_A_STRIP, PIXELS = 21, 11, 61, 241
RISKS = (1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 0.5, 0.9)
RISK = "risk"  # the label of a figure of it
FARTHEST = 6.0  # normal scores, beyond which all risks are drawn alike


class SettingsMap(Map):
    """The results at their settings, for choosing slices and drawing. It fits nothing."""

    def __init__(self, judge: OverConditions, varying: Sequence[str], held: dict[str, Any]) -> None:
        self.judge, self.whole, self.varying, self.held = judge, judge.map, varying, held
        self.space, self.classes, results = judge.space, judge.map.classes, judge.map.results
        partial = results.partial and (self.carried(results.partial[0]), results.partial[1])
        points, errored = self.carried(results.points), self.carried(results.errored)
        self.results = replace(results, points=points, errored=errored, partial=partial)

    @classmethod
    def of(
        cls, map_: Map, axes: Sequence[str] | None, at: Any, window: Window | None, point: Any
    ) -> "SettingsMap | None":
        """None if nothing varies, a condition is an axis, or no setting is left to draw."""
        space, held = map_.space, check_at(map_.space, {} if at is None else at)
        named = dict(point).items() if hasattr(point, "keys") else ()
        given = {n: x for n, x in named if isinstance(space.parameters.get(n), Distributed)}
        parts = split(space, check_at(space, given) | {name: held[name] for name in at or ()})
        if not parts or len(map_.classes) < 2 or not map_.classifier.posterior:
            return None
        settings, label = parts.settings, window.label if window else None
        if set(settings.names) <= {*parts.held, *settings.fixed}:
            return None
        if any(name not in settings.names for name in axes or ()):
            return None
        results, shares = map_.results, map_.shares()
        aimed = results.goal.arguments.get("label") if results.goal else None
        wanted = label, results.level and results.level.label, aimed, results.met, "pass"
        label = next(
            (x for x in wanted if x is not None and x in shares),
            max(shares, key=shares.__getitem__),
        )
        return cls(over_conditions(map_, label, parts.given), parts.varying, parts.given)

    def of_settings(self, values: Mapping[str, Any] | None) -> dict[str, Any]:
        conditions = set(self.whole.space.names) - set(self.space.names)
        return {name: x for name, x in dict(values or {}).items() if name not in conditions}

    def carried(self, points: Array) -> Array:
        """From the whole map's unit coordinates."""
        whole, columns = self.whole.space, []
        for name, own in self.space.parameters.items():
            other, unit = whole.parameters[name], points[:, whole.names.index(name)]
            if isinstance(other, Real) and other != own and len(unit):
                unit = own.to_unit(other.position(unit))
            if isinstance(other, Toleranced):  # what was made past an end is drawn at it
                unit = unit.clip(0, 1)
            columns.append(unit)
        return np.column_stack(columns)

    def errs(self, unit: Array) -> Array:
        return self.whole.errs(self.judge.nominal(unit))

    def importance(self) -> dict[str, float]:
        return {n: x for n, x in self.whole.importance().items() if n in self.space.names}

    @property
    def caption(self) -> list[str]:
        axes = self.whole.space.parameters
        causes = [
            name if isinstance(axes[name], Distributed) else f"the tolerance of {name}"
            for name in self.varying
        ]
        causes += ["scatter"] * self.whole.random
        held = ", ".join(f"{name} = {axes[name].show(x)}" for name, x in self.held.items())
        return [
            f"The risk is the chance that the outcome is not {self.judge.label}"
            f"{f', at {held}' * bool(held)}. It counts {', '.join(causes)} and the model's doubt.",
            "Results are drawn at their settings, whatever their conditions were.",
        ]


class RiskPicture:
    """What `plot_map` draws in place of classes. Every panel has the same scale."""

    def __init__(self, view: SettingsMap, planes: Sequence[Plane]) -> None:
        self._view, level = view, view.judge.level
        self._allowed = 1 - level if level else 0.5
        self._risks = [risk for risk in RISKS if risk > self._allowed / 200]
        nodes = NODES if len(planes) == 1 else NODES_AMONG_PANELS
        with one_thread():
            self._fields = {id(plane): self._survey(plane, nodes) for plane in planes}
        self.layers: list[Any] = [self._contours, draw_error_region, draw_ruled_out]

    def _survey(self, plane: Plane, count: int) -> Array:
        """The risk's normal score, [y, x]. It is nearly linear, so few nodes will do."""
        judge, fine = self._view.judge, np.linspace(0, 1, PIXELS)
        count = NODES_ON_A_STRIP if len(plane.axes) == 1 else count
        sides = [self._nodes(plane, side, count) for side in (0, 1)]
        x, y = np.meshgrid(*sides)
        chances = judge.expected(np.clip(plane.lift(x.ravel(), y.ravel()), 0, 1))
        risks = np.delete(chances, judge.own, axis=1).sum(axis=1).reshape(x.shape)
        scores = ndtri(risks.clip(0, 1)).clip(-FARTHEST, FARTHEST)
        for axis, nodes in zip((1, 0), sides, strict=True):
            if len(nodes) == count and nodes[0] == 0:
                scores = PchipInterpolator(nodes, scores, axis=axis)(fine)
            else:
                scores = scores.take(np.abs(fine[:, None] - nodes).argmin(axis=1), axis=axis)
        return np.asarray(scores)

    def _nodes(self, plane: Plane, side: int, count: int) -> Array:
        """A choice, or a few steps, has one in the middle of each band."""
        if side == len(plane.axes):
            return np.array([0.5])
        each = plane.space.parameters[plane.axes[side]]
        if len(plane.axes) < 3 and is_coarse(each) and each.levels:
            return (np.arange(each.levels) + 0.5) / each.levels
        return np.linspace(0, 1, count)

    def _contours(self, panel: Panel, map_: Map) -> list[KeyEntry]:
        scores, fine = self._fields[id(panel.plane)], np.linspace(0, 1, PIXELS)
        x, y = (panel.plane.position(side, fine) for side in (0, 1))
        edges = np.array([-FARTHEST - 1, *ndtri(self._risks), FARTHEST + 1])
        # Cool where the risk is allowed and warm elsewhere, and light enough for markers.
        safe = sum(risk <= self._allowed * (1 + 1e-9) for risk in self._risks)
        colours = [
            *colormaps["GnBu"](np.linspace(0.55, 0.2, safe)),
            *colormaps["OrRd"](np.linspace(0.06, 0.5, len(edges) - 1 - safe)),
        ]
        panel.ax.contourf(x, y, scores, levels=edges, colors=colours, zorder=1)
        ends = [f"{show(100 * risk)}%" for risk in self._risks]
        names = [f"under {ends[0]}", *map(" to ".join, pairwise(ends)), f"over {ends[-1]}"]
        entries: list[KeyEntry] = [
            (f"risk {name}", Patch(facecolor=colour))
            for name, colour in zip(names, colours, strict=True)
        ]
        if scores.min() < (edge := ndtri(self._allowed)) < scores.max():
            look: dict[str, Any] = {"colors": style.INK, "linewidths": 1.2, "linestyles": "-"}
            panel.ax.contour(x, y, scores, levels=[edge], zorder=2, **look)
            words = f"{show(100 * (1 - self._allowed))}% are {self._view.judge.label}"
            entries.append((words, Line2D([], [], color=style.INK, linewidth=1.2)))
        return entries
