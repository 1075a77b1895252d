"""The geometry of one slice: between the unit cube and fractions of a picture's two sides."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from activelearn.arrays import Array
from activelearn.space import Choice, Parameter, Real, Space

HEIGHT = np.sqrt(3) / 2  # of an equilateral triangle with sides of 1
# Chosen for the eye:
_VISIBLE_STEPS = 40  # an axis with no more is drawn in blocks
_OVERHANG = 0.025  # a weighed sample may miss the triangle's edge by this share of its side
_INVERTED = 0.85  # a triangle stands on its tip if its side is then at most this share as long


def position(parameter: Parameter, unit: Array) -> Array:
    """Where unit coordinates lie on the axis. Choices stand at 0, 1, 2 and so on."""
    if isinstance(parameter, Choice):
        return np.asarray(unit * len(parameter.values) - 0.5)
    return np.asarray(parameter.position(unit), dtype=float)


def is_coarse(parameter: Parameter) -> bool:
    """Coarse steps are drawn as blocks. Fine ones would only make the boundary ragged."""
    return isinstance(parameter, Choice) or (parameter.levels or np.inf) <= _VISIBLE_STEPS


def extent(parameter: Parameter) -> tuple[float, float]:
    """The axis's ends in unit coordinates. The first and last steps get whole blocks."""
    if isinstance(parameter, Choice) or not is_coarse(parameter):
        return 0.0, 1.0
    steps = parameter.to_unit(parameter.level(np.arange(parameter.levels or 0)))
    gaps = np.diff(steps) if len(steps) > 1 else np.ones(1)
    return float(-gaps[0] / 2), float(max(steps[-1] + gaps[-1] / 2, 1))


def component(space: Space, name: str) -> Real:
    parameter = space.parameters[name]
    assert isinstance(parameter, Real)
    return parameter


def components(space: Space) -> tuple[str, ...]:
    return tuple(space.mixture.names) if space.mixture else ()


def amounts(space: Space, points: Array, names: tuple[str, ...]) -> Array:
    """Components in the user's units, one column each."""
    columns = [component(space, n).position(points[:, space.names.index(n)]) for n in names]
    return np.reshape(columns, (len(names), len(points))).T


def with_amounts(space: Space, points: Array, values: Mapping[str, Array]) -> Array:
    changed = points.copy()
    for name, column in values.items():
        changed[:, space.names.index(name)] = component(space, name).to_unit(column)
    return changed


def left_for(space: Space, points: Array, names: tuple[str, ...]) -> Array:
    """What the other components leave of the total."""
    assert space.mixture is not None
    others = tuple(name for name in space.mixture.names if name not in names)
    return np.asarray(space.mixture.total - amounts(space, points, others).sum(axis=1))


@dataclass(frozen=True)
class Rectangle:
    space: Space
    axes: tuple[str, ...]  # with one name, the slice is a strip
    anchor: Array  # any point of the slice
    balance: str | None = None  # the component that makes up the mixture's total

    def project(self, points: Array, height: float | Array = 0.5) -> tuple[Array, Array]:
        fractions = [np.full(len(points), height)] * 2
        for side, name in enumerate(self.axes):
            low, high = extent(self.space.parameters[name])
            fractions[side] = (points[:, self.space.names.index(name)] - low) / (high - low)
        return fractions[0], fractions[1]

    def lift(self, x: Array, y: Array) -> Array:
        points = np.tile(self.anchor, (len(x), 1))
        for name, fraction in zip(self.axes, (x, y), strict=False):
            parameter = self.space.parameters[name]
            unit = np.interp(fraction, (0, 1), extent(parameter))
            column = self.space.names.index(name)
            points[:, column] = parameter.snap(unit) if is_coarse(parameter) else unit
        if self.balance is None:
            return points
        rest = left_for(self.space, points, (self.balance,))
        return with_amounts(self.space, points, {self.balance: rest})

    def covers(self, x: Array, y: Array) -> Array:
        return np.asarray(np.maximum(np.abs(x - 0.5), np.abs(y - 0.5)) <= 0.5 + 1e-9)

    def position(self, side: int, fraction: Array) -> Array:
        if side == len(self.axes):
            return fraction
        parameter = self.space.parameters[self.axes[side]]
        return position(parameter, np.interp(fraction, (0, 1), extent(parameter)))


@dataclass(frozen=True)
class Triangle:
    """Three components, richest at the left, the right and the top corner; poorest, if inverted."""

    space: Space
    axes: tuple[str, ...]
    anchor: Array
    reach: Array | None = None  # (2, 3): the least and the most to show, if not the bounds

    @cached_property
    def total(self) -> float:
        return float(left_for(self.space, self.anchor[None], self.axes)[0])

    @cached_property
    def bases(self) -> Array:
        """Each component's amount on the edge that faces its corner.

        Both the lower and the upper bounds enclose a triangle (the L- and U-pseudocomponents of
        mixture designs). This is the smaller, unless the usual one is nearly as small.
        """
        ends = amounts(self.space, np.outer([0, 1], np.ones(self.space.dim)), self.axes)
        lows, highs = ends if self.reach is None else np.clip(self.reach, *ends)
        lows = np.maximum(lows, self.total - (highs.sum() - highs))
        highs = np.minimum(highs, self.total - (lows.sum() - lows))
        smaller = (
            1e-9 * abs(self.total)
            < highs.sum() - self.total
            < _INVERTED * (self.total - lows.sum())
        )
        return np.asarray(highs if smaller else lows)

    @property
    def side(self) -> float:
        """By how much each component changes from its edge to its corner."""
        return self.total - float(self.bases.sum())

    @property
    def inverted(self) -> bool:
        return self.side < 0

    def project(self, points: Array, height: float | Array = 0.5) -> tuple[Array, Array]:
        """A point off the slice keeps the proportions of the three."""
        parts = amounts(self.space, points, self.axes)
        sums = parts.sum(axis=1, keepdims=True)
        _, right, top = (
            (parts * self.total / np.where(sums, sums, np.inf) - self.bases) / self.side
        ).T
        return np.where(sums[:, 0], right + top / 2, -1), top

    def lift(self, x: Array, y: Array) -> Array:
        """Places beside the triangle count as on its edge, so that regions reach that edge."""
        weights = np.maximum(_weights(x, y), 0)
        parts = self.bases[:, None] + self.side * weights / weights.sum(axis=0)
        points = np.tile(self.anchor, (len(x), 1))
        return with_amounts(self.space, points, dict(zip(self.axes, parts, strict=True)))

    def covers(self, x: Array, y: Array, overhang: float = _OVERHANG) -> Array:
        return np.asarray((_weights(x, y) >= -overhang).all(axis=0))

    def position(self, side: int, fraction: Array) -> Array:
        return np.asarray(fraction * HEIGHT if side else fraction)


def _weights(x: Array, y: Array) -> Array:
    return np.array([1 - x - y / 2, x - y / 2, y])


Plane: TypeAlias = Rectangle | Triangle


def passes_bounds(plane: Plane, name: str) -> bool:
    """Whether a component leaves its bounds somewhere in the slice."""
    corners = plane.lift(np.array([0, 1, 0.5, 0, 1]), np.array([0, 0, 1, 1, 1]))
    return bool((np.abs(corners[:, plane.space.names.index(name)] - 0.5) > 0.5 + 1e-9).any())
