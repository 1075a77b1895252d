"""Components that sum to a total."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest
from activelearn.space.parameters import Parameter, Real, is_number

MOST_COMPONENTS = 8


@dataclass(frozen=True, init=False)
class Mixture:
    """Says that the parameters in `names` always sum to `total`. Each keeps its own bounds."""

    names: tuple[str, ...]
    total: float

    def __init__(self, names: Iterable[str], total: float) -> None:
        listed = () if isinstance(names, str) or not isinstance(names, Iterable) else tuple(names)
        if not 2 <= len(set(listed)) == len(listed) <= MOST_COMPONENTS:
            raise ActiveLearnError(
                f"A mixture takes a list of 2 to {MOST_COMPONENTS} different names, not {names!r}."
            )
        if not is_number(total) or not 0 < total < math.inf:
            raise ActiveLearnError(f"A mixture's total must be a number above 0, not {total!r}.")
        object.__setattr__(self, "names", listed)
        object.__setattr__(self, "total", float(total))

    def __str__(self) -> str:
        return f"{' + '.join(self.names)} = {self.total:g}"


class Simplex:
    """A mixture's arithmetic on unit-cube points. `pinned` holds unit coordinates by axis."""

    def __init__(
        self, mixture: Mixture, parameters: Mapping[str, Parameter], pinned: Mapping[int, float]
    ) -> None:
        self._parts = [_component(name, parameters) for name in mixture.names]
        self.axes = [list(parameters).index(name) for name in mixture.names]
        self.total = mixture.total
        self._origin = np.array([part.low for part in self._parts], dtype=float)
        self._span = np.array([part.high for part in self._parts]) - self._origin
        self._free = np.array([axis not in pinned for axis in self.axes])
        self._low = self._origin + self._span * [pinned.get(axis, 0) for axis in self.axes]
        self._high = self._origin + self._span * [pinned.get(axis, 1) for axis in self.axes]
        # The finest component is rounded last, since it has to take what the others leave.
        self._order = sorted(np.flatnonzero(self._free), key=lambda k: -(self._parts[k].step or 0))
        self.last_axis = self.axes[self._order[-1]] if self._order else None
        least, most = self._low.sum(), self._high.sum()
        if not least - 1e-9 * self.total <= self.total <= most + 1e-9 * self.total:
            raise ActiveLearnError(
                f"The mixture {mixture} cannot be made: within their bounds the components sum "
                f"to between {least:g} and {most:g}. Change the bounds or the total."
            )

    def amounts(self, points: Array) -> Array:
        return np.asarray(self._origin + self._span * points[:, self.axes])

    def miss(self, points: Array) -> Array:
        """How far each sum is from the total, as a share of it."""
        return np.asarray(np.abs(self.amounts(points).sum(axis=1) / self.total - 1))

    def fill(self, uniform: Array, held: Array | None = None) -> Array:
        """Uniform over the mixtures that keep the lower bounds. Upper bounds may be broken.

        Here and below, the coordinates that are marked in `held` stay as they are.
        """
        low, high = self._bounds(uniform, held)
        weights = (1e-12 - np.log1p(-uniform[:, self.axes] * (1 - 1e-12))) * (high > low)
        weights /= weights.sum(axis=1, keepdims=True) + 1e-300
        return self._with(uniform, low + weights * (self.total - low.sum(axis=1, keepdims=True)))

    def complete(self, points: Array) -> Array:
        """The points with the last component set to what the others leave."""
        amounts = self.amounts(points)
        amounts[:, self._order[-1]] += self.total - amounts.sum(axis=1)
        return self._with(points, amounts)

    def project(self, points: Array, held: Array | None = None) -> Array:
        return self._with(points, self._nearest(self.amounts(points), *self._bounds(points, held)))

    def snap(self, points: Array, held: Array | None = None) -> Array:
        """Round one component at a time, and let the others make up for it."""
        low, high = self._bounds(points, held)
        amounts = self._nearest(self.amounts(points), low, high)
        for k in self._order:
            if (part := self._parts[k]).step:
                amounts[:, k] = part.level(np.rint((amounts[:, k] - part.low) / part.step))
                low[:, k] = high[:, k] = amounts[:, k]
                amounts = self._nearest(amounts, low, high)
        return self._with(points, amounts)

    def tangent(self, directions: Array) -> Array:
        """The part of each direction that keeps the sum."""
        normal = np.zeros(directions.shape[1])
        normal[self.axes] = self._span * self._free
        along = normal / (normal @ normal + 1e-300)
        return np.asarray(directions - np.outer(directions @ normal, along))

    def _bounds(self, points: Array, held: Array | None) -> tuple[Array, Array]:
        amounts, stays = self.amounts(points), False if held is None else held[:, self.axes]
        return np.where(stays, amounts, self._low), np.where(stays, amounts, self._high)

    def _nearest(self, amounts: Array, low: Array, high: Array) -> Array:
        """Share out what is missing among the components that have room for it."""
        amounts = np.clip(amounts, low, high)
        for _ in self.axes:
            missing = self.total - amounts.sum(axis=1, keepdims=True)
            if np.abs(missing).max(initial=0) < 1e-14 * self.total:
                break
            room = np.where(missing > 0, amounts < high, amounts > low) * self._span
            amounts = np.clip(
                amounts + missing * room / (room.sum(1, keepdims=True) + 1e-300), low, high
            )
        return np.asarray(amounts)

    def _with(self, points: Array, amounts: Array) -> Array:
        points = np.array(points, dtype=float)
        points[:, self.axes] = (amounts - self._origin) / self._span
        return points


def _component(name: str, parameters: Mapping[str, Parameter]) -> Real:
    if name not in parameters:
        raise ActiveLearnError(
            f"The mixture has {name!r}, which is no parameter. {suggest(name, parameters)}"
        )
    part = parameters[name]
    if not isinstance(part, Real) or part.log:
        raise ActiveLearnError(
            f"The mixture's component {name!r} must be a range of numbers, without log."
        )
    return part
