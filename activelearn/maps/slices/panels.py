"""Which slices of the space a picture shows, and which points belong on each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.maps import Map
from activelearn.maps.slices.feasible import MOST_IN_A_LINE, Section, allowed
from activelearn.maps.slices.planes import (
    Plane,
    Rectangle,
    Triangle,
    amounts,
    component,
    components,
    left_for,
)
from activelearn.maps.slices.request import check_at, check_axes
from activelearn.space import Choice, Parameter, Space

_REACH = 0.35  # chosen: points further from a slice, in the unit cube, are not drawn on it
# Chosen for the eye:
_SLIVER = 0.4  # a mixture that fills less of its triangle is drawn in a rectangle, if that helps
_LEEWAY = 0.1  # of a sample's range, for the tips of the region that the sample misses
_ENOUGH = 200  # points of a sample, for it to show how far a region reaches
Cells = dict[tuple[int, int], dict[str, Any]]


@dataclass(frozen=True)
class Slices:
    space: Space
    axes: tuple[str, ...]
    balance: str | None  # off a triangle, the component that makes up the total
    cells: Cells  # for each panel's row and column, the values that change from panel to panel
    fixed: dict[str, Any]
    importance: Mapping[str, float]
    section: Section
    zoomed: bool = True  # whether triangles close in on what constraints or candidates leave

    @property
    def panels(self) -> list[dict[str, Any]]:
        return list(self.cells.values())

    @property
    def varied(self) -> dict[str, set[Any]]:
        return {name: {panel[name] for panel in self.panels} for name in self.panels[0]}

    @property
    def moving(self) -> tuple[str, ...]:
        """The components that the total moves within a panel."""
        return self.axes if len(self.axes) == 3 else (self.balance,) if self.balance else ()

    @property
    def shape(self) -> tuple[int, int]:
        return 1 + max(row for row, _ in self.cells), 1 + max(column for _, column in self.cells)

    @cached_property
    def planes(self) -> list[Plane]:
        anchors = [_anchor(self.space, self.fixed | panel) for panel in self.panels]
        if len(self.axes) == 3:
            return [
                Triangle(self.space, self.axes, anchor, self._reach(panel))
                for anchor, panel in zip(anchors, self.panels, strict=True)
            ]
        return [Rectangle(self.space, self.axes, anchor, self.balance) for anchor in anchors]

    def _reach(self, panel: Mapping[str, Any]) -> Array | None:
        space = self.space
        if not self.zoomed or not (space.constraints or space.has_candidates):
            return None
        parts = amounts(space, self.section.holding(panel).points, self.axes)
        if len(parts) < (3 if space.has_candidates else _ENOUGH) or not np.ptp(parts, axis=0).any():
            return None
        leeway = _LEEWAY * np.ptp(parts, axis=0).max()
        return np.array([parts.min(axis=0) - leeway, parts.max(axis=0) + leeway])

    @property
    def filled(self) -> float:
        """The share of the panels' area that is not ruled out."""
        x, y = (np.indices((40, 40)).reshape(2, -1) + 0.5) / 40
        shown = [plane.lift(x, y)[plane.covers(x, y)] for plane in self.planes]
        return float(allowed(self.space, np.vstack(shown)).mean())

    def nearness(self, points: Array) -> Array:
        """Shape (panels, points): 1 in the slice, falling to 0, which means not drawn.

        A point is drawn on its nearest panel only, and never under a choice that is not its own.
        """
        names = self.space.names
        across = np.array([name not in (*self.axes, self.balance) for name in names])
        choice = np.array([isinstance(self.space.parameters[name], Choice) for name in names])
        weights = np.array([self.importance[name] + 0.01 for name in names]) * (across & ~choice)
        feasible = self.space.within(points)
        distance = np.empty((len(self.planes), len(points)))
        for row, plane in zip(distance, self.planes, strict=True):
            gaps = np.abs(points - plane.anchor)
            row[:] = np.sqrt(gaps**2 @ weights / (weights.sum() or 1))
            row[(gaps[:, across & choice] > 1e-9).any(axis=1)] = np.inf
            place = plane.project(points)
            row[~plane.covers(*place)] = np.inf
            # From another slice, a feasible point must not look as if it broke a rule.
            moved = np.flatnonzero(feasible & (row > 1e-9) & (row < _REACH))
            row[moved[~self.space.within(plane.lift(*(side[moved] for side in place)))]] = np.inf
        nearest = np.arange(len(distance))[:, None] == distance.argmin(axis=0)
        return np.asarray(np.clip(1 - distance / _REACH, 0, 1) * nearest)


def _anchor(space: Space, values: Mapping[str, Any]) -> Array:
    return np.array(
        [p.to_unit([values[n]])[0] if n in values else 0.5 for n, p in space.parameters.items()]
    )


def choose_slices(map_: Map, axes: Sequence[str] | None, at: Mapping[str, Any] | None) -> Slices:
    slices = _slices(map_, axes, {} if at is None else at)
    if axes is not None or len(slices.axes) < 3 or slices.filled >= _SLIVER:
        return slices
    # No triangle can stretch one component more than another, but a rectangle can.
    rest = _balance(map_.space, list(slices.axes))
    stretched = _slices(map_, [name for name in slices.axes if name != rest], at or {})
    return stretched if stretched.filled > 1.5 * slices.filled else slices


def _slices(map_: Map, axes: Sequence[str] | None, at: Mapping[str, Any]) -> Slices:
    space = map_.space
    held = check_at(space, at)
    chosen = () if axes is None else check_axes(space, axes, at, held)
    free = [name for name in space.names if name not in held and name not in chosen]
    if not chosen and not free:
        raise ActiveLearnError(
            "`at` and the study fix every parameter. Leave one or two free to draw."
        )

    importance = dict.fromkeys(space.names, 0.0)
    if space.dim > 2 and len(map_.classes) > 1:
        importance |= map_.importance()
    free.sort(key=lambda name: -importance[name])
    section = Section.of(space, held)
    parts = [name for name in free if name in components(space)]
    # A mixture gives way to two other parameters that each matter more than all of it.
    blend = sum(importance[name] for name in parts)
    if not chosen and len(parts) > 2 and sum(importance[name] > blend for name in free) < 2:
        chosen = _corners(section, parts)
    balance = _balance(space, parts) if parts and len(chosen) < 3 else None
    free = [name for name in free if name != balance]
    if not chosen:
        # Among those that matter most, a few choices read better as panels than as an axis.
        leading = sorted(free[:4], key=lambda name: _is_short_list(space.parameters[name]))
        chosen = tuple(name for name in space.names if name in leading[:2])
    free = [name for name in free if name not in chosen]

    spread = free[: min(len(chosen), 2)][::-1]  # the more important one runs along the rows
    for name in free[len(spread) :]:
        section = section.holding({name: section.typical(name, map_.results.points)})
    held = dict(section.held)
    if balance and not any(name in (*chosen, *spread) for name in components(space)):
        held[balance] = float(left_for(space, _anchor(space, held)[None], (balance,))[0])
        balance = None
    in_order = {name: held[name] for name in space.names if name in held}
    return Slices(
        space, chosen, balance, _cells(section, chosen, spread), in_order, importance, section
    )


def _corners(section: Section, parts: list[str]) -> tuple[str, ...]:
    """The first three. A solvent always has a corner; additives, which give a sliver, come last."""
    held = amounts(section.space, section.points, tuple(parts))
    if len(held):
        spans = np.ptp(held, axis=0)
        solvent = held.sum(axis=0) > held.sum() / 2
        rank = np.where(solvent, -1, spans < np.sort(spans)[-3] / 2)
        parts = [parts[index] for index in np.argsort(rank, kind="stable")]
    return tuple(name for name in components(section.space) if name in parts[:3])


def _balance(space: Space, parts: list[str]) -> str:
    """The component that can take up the most; of equals, the last."""
    ordered = [name for name in reversed(components(space)) if name in parts]
    return max(ordered, key=lambda name: component(space, name).high - component(space, name).low)


def _cells(section: Section, axes: tuple[str, ...], spread: list[str]) -> Cells:
    def has_area(values: dict[str, Any]) -> bool:
        if len(axes) < 3:
            return True
        plane = Triangle(section.space, axes, _anchor(section.space, {**section.held, **values}))
        return plane.inverted or plane.side > 1e-9 * abs(plane.total) + 1e-300

    if len(spread) == 2:
        down, along = spread
        common, rows = section.values(along, 3), []
        for value in section.values(down, 3):
            left = section.holding({down: value})
            fits = all(len(left.holding({along: each}).points) for each in common)
            row = [
                {down: value, along: each} for each in (common if fits else left.values(along, 3))
            ]
            rows.append(list(filter(has_area, row)))
    else:
        line = [{spread[0]: each} for each in section.values(spread[0], 4)] if spread else [{}]
        line = list(filter(has_area, line))
        width = 1 if len(axes) == 1 else 3 if len(line) <= 3 else (len(line) + 1) // 2
        rows = [line[start : start + width] for start in range(0, len(line), width)]
    if not any(rows):
        raise ActiveLearnError(
            f"The other components leave {list(axes)} no room. Hold them at other values with `at`."
        )
    return {
        (row, column): values
        for row, line in enumerate(filter(None, rows))
        for column, values in enumerate(line)
    }


def _is_short_list(parameter: Parameter) -> bool:
    return isinstance(parameter, Choice) and len(parameter.values) <= MOST_IN_A_LINE
