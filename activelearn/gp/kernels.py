"""Covariance functions."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.gp.coordinates import Coordinates

# Smoothest first, each with the length scale that fits the same data alike (tried out).
FAMILIES = {"rbf": 1.0, "matern52": 1.6, "matern32": 2.2}
BIAS = 0.3  # the variance of an intercept; tried out
TRENDS = (1e-4, 1e7)  # past these, a change no longer shows


def usual_scale(dim: int, family: str = "rbf") -> float:
    """Distances in the unit cube grow as the root of the dimension. The 0.3 was tried out."""
    return 0.3 * math.sqrt(dim) * FAMILIES[family]


@dataclass(frozen=True)
class Kernel:
    """k(x, x') = (S(|z - z'|) + BIAS + trend (1 + z.z')^2) / (1 + trend), in its coordinates z.

    S is the squared exponential or a Matérn function (R&W eq. 4.9 and 4.17).
    """

    family: str
    coordinates: Coordinates
    trend: float = 1.0

    @classmethod
    def usual(cls, dim: int) -> "Kernel":
        return cls("rbf", Coordinates((usual_scale(dim),) * dim))

    @classmethod
    def from_memo(cls, fields: dict[str, Any]) -> "Kernel":
        return cls(fields["family"], Coordinates.from_memo(fields["coordinates"]), fields["trend"])

    @cached_property
    def theta(self) -> Array:
        """The hyperparameters, (p,): those of the coordinates, and the log of the trend."""
        return np.append(self.coordinates.theta, math.log(self.trend))

    def at(self, theta: Array) -> "Kernel":
        trend = min(max(math.exp(theta[-1]), TRENDS[0]), TRENDS[1])
        return Kernel(self.family, self.coordinates.at(theta[:-1]), trend)

    def in_family(self, family: str) -> "Kernel":
        stretch = FAMILIES[family] / FAMILIES[self.family]
        return Kernel(family, self.coordinates.stretched(stretch), self.trend)

    def __call__(self, A: Array, B: Array) -> Array:
        placed = self.place(A)
        return Gram(placed, placed if B is A else self.place(B)).matrix

    def place(self, X: Array) -> "Placed":
        return Placed(self, X, self.coordinates(X))


@dataclass(frozen=True, eq=False)
class Placed:
    """Points, with their coordinates z under a kernel."""

    kernel: Kernel
    X: Array
    z: Array

    @cached_property
    def moves(self) -> tuple[Array, Array]:
        return self.kernel.coordinates.moves(self.X, self.z)

    @property
    def variance(self) -> Array:
        quadratic, trend = (1 + np.einsum("ij,ij->i", self.z, self.z)) ** 2, self.kernel.trend
        return np.asarray((1 + BIAS + trend * quadratic) / (1 + trend))


class Gram:
    """The `matrix` k(a, b), and its derivatives.

    They all follow from dk/dz = radial z + cross z', for two matrices `radial` and `cross`.
    """

    def __init__(self, a: Placed, b: Placed) -> None:
        self.a, self._b, self._kernel = a, b, a.kernel
        smooth, self._slope, self._factor = _smooth(a.kernel.family, a.z, b.z)
        self._linear = a.z @ b.z.T
        self._linear += 1
        self.matrix: Array = np.square(self._linear)
        self.matrix *= a.kernel.trend
        self.matrix += smooth
        self.matrix += BIAS
        self.matrix *= 1 / (1 + a.kernel.trend)

    @cached_property
    def _derivative(self) -> tuple[Array, Array]:
        trend = self._kernel.trend
        radial = self._slope * (2 * self._factor / (1 + trend))
        cross = self._linear * (2 * trend / (1 + trend))
        cross -= radial
        return radial, cross

    def gradient(self, weights: Array) -> Array:
        """(m, d): of k(x, b) @ weights, at each point x of a."""
        (radial, cross), coordinates = self._derivative, self._kernel.coordinates
        by_z = self.a.z * (radial @ weights)[:, None] + cross @ (weights[:, None] * self._b.z)
        return np.asarray(by_z @ coordinates.matrix * coordinates.stretch(self.a.X))

    def sensitivity(self, weights: Array) -> Array:
        """(m, p): K' @ weights, for K' the matrix's derivative in each of theta."""
        (radial, cross), (along, amount) = self._derivative, self.a.moves
        (along_b, amount_b), trend = self._b.moves, self._kernel.trend
        weighted = weights[:, None] * amount_b
        moved = along * (radial @ weights)[:, None]
        moved += cross @ (weights[:, None] * along_b)
        moved *= amount
        moved += radial @ (weighted * along_b)
        moved += along * (cross @ weighted)
        by_trend = (np.square(self._linear) @ weights - self.matrix @ weights) * trend / (1 + trend)
        return np.column_stack([moved @ self._kernel.coordinates.gather, by_trend])

    def traces(self, outer: Array) -> Array:
        """(p,): sum(outer K'), where a is b and `outer` is symmetric."""
        (radial, cross), (along, amount), trend = self._derivative, self.a.moves, self._kernel.trend
        pulls = along * np.einsum("ij,ij->i", outer, radial)[:, None] + (outer * cross) @ along
        moved = 2 * (amount * pulls).sum(axis=0) @ self._kernel.coordinates.gather
        by_trend = np.vdot(outer, np.square(self._linear)) - np.vdot(outer, self.matrix)
        return np.append(moved, by_trend * trend / (1 + trend))


def _smooth(family: str, a: Array, b: Array) -> tuple[Array, Array, float]:
    """S, `slope` and `factor`, where dS/d|z - z'|^2 = factor * slope."""
    # In place where possible: fresh arrays of this size cost as much as the arithmetic.
    reach = cdist(a, b, "sqeuclidean")
    if family == "rbf":
        reach *= -0.5
        return np.exp(reach, out=reach), reach, -0.5
    reach *= 3 if family == "matern32" else 5
    np.sqrt(reach, out=reach)
    decay = np.negative(reach)
    np.exp(decay, out=decay)
    smooth = reach * decay
    if family == "matern32":
        smooth += decay
        return smooth, decay, -1.5
    decay += smooth
    smooth *= reach
    smooth /= 3
    smooth += decay
    return smooth, decay, -5 / 6
