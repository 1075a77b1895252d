"""Covariance functions, and the coordinates that they act on."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from activelearn.arrays import Array

# Smoothest first, each with the length scale that fits the same data alike (tried out).
FAMILIES = {"rbf": 1.0, "matern52": 1.6, "matern32": 2.2}
BIAS = 0.3  # the variance of an intercept; tried out
SCALES, TRENDS = (0.02, 500.0), (1e-4, 1e7)  # past these, a change no longer shows


def usual_scale(dim: int, family: str = "rbf") -> float:
    """Distances in the unit cube grow as the root of the dimension. The 0.3 was tried out."""
    return 0.3 * math.sqrt(dim) * FAMILIES[family]


@dataclass(frozen=True)
class Kernel:
    """k(x, x') = (S(|z - z'|) + BIAS + trend (1 + z.z')^2) / (1 + trend), z = (x - 1/2) / scales.

    S is the squared exponential or a Matérn function (R&W eq. 4.9 and 4.17).
    """

    family: str
    scales: tuple[float, ...]
    trend: float = 1.0

    @classmethod
    def usual(cls, dim: int) -> "Kernel":
        return cls("rbf", (usual_scale(dim),) * dim)

    @property
    def theta(self) -> Array:
        """The hyperparameters, (p,): the logs of the scales and of the trend."""
        return np.log([*self.scales, self.trend])

    def at(self, theta: Array) -> "Kernel":
        scales, trend = np.clip(np.exp(theta[:-1]), *SCALES), np.clip(np.exp(theta[-1]), *TRENDS)
        return replace(self, scales=tuple(scales.tolist()), trend=float(trend))

    def in_family(self, family: str) -> "Kernel":
        stretch = FAMILIES[family] / FAMILIES[self.family]
        return replace(self, family=family, scales=tuple(s * stretch for s in self.scales))

    @cached_property
    def inverse_scales(self) -> Array:
        return np.reciprocal(self.scales, dtype=float)

    def coordinates(self, X: Array) -> Array:
        return np.asarray((X - 0.5) * self.inverse_scales)

    def __call__(self, A: Array, B: Array) -> Array:
        return self._parts(self.coordinates(A), self.coordinates(B))[0]

    def variance(self, X: Array) -> Array:
        quadratic = (1 + (self.coordinates(X) ** 2).sum(axis=1)) ** 2
        return np.asarray((1 + BIAS + self.trend * quadratic) / (1 + self.trend))

    def with_gradient(self, A: Array, B: Array, weights: Array) -> tuple[Array, Array]:
        """k(A, B), and the gradient (m, d) of k(x, B) @ weights at each row x of A."""
        a, b = self.coordinates(A), self.coordinates(B)
        matrix, slope, linear, factor = self._parts(a, b)
        weighted = weights[:, None] * b
        smooth = factor * (a * (slope @ weights)[:, None] - slope @ weighted)
        gradient = smooth + self.trend * (linear @ weighted)
        return matrix, gradient * (2 * self.inverse_scales / (1 + self.trend))

    def sensitivity(self, X: Array, weights: Array, outer: Array) -> tuple[Array, Array]:
        """With K' the derivative of k(X, X) in each of theta: K' @ weights, and sum(outer K')."""
        z = self.coordinates(X)
        matrix, slope, linear, factor = self._parts(z, z)
        share, weighted = self.trend / (1 + self.trend), weights[:, None] * z
        squares = z**2 * (slope @ weights)[:, None] - 2 * z * (slope @ weighted)
        squares += slope @ (weighted * z)
        by_scale = -2 * factor * (1 - share) * squares - 4 * share * z * (linear @ weighted)
        slope *= outer
        spread = slope.sum(axis=1) @ z**2 - (z * (slope @ z)).sum(axis=0)
        bent = (z * ((outer * linear) @ z)).sum(axis=0)
        by_trend = np.square(linear, out=linear)
        by_trend -= matrix
        sums = -4 * (factor * (1 - share) * spread + share * bent)
        return (
            np.column_stack([by_scale, share * (by_trend @ weights)]),
            np.append(sums, share * np.vdot(outer, by_trend)),
        )

    def _parts(self, a: Array, b: Array) -> tuple[Array, Array, Array, float]:
        """The matrix, `slope`, 1 + z.z' and `factor`, where dS/d|z - z'|^2 = factor * slope."""
        # In place where possible: fresh arrays of this size cost as much as the arithmetic.
        slope = cdist(a, b, "sqeuclidean")
        if self.family == "rbf":
            slope *= -0.5
            smooth, factor = np.exp(slope, out=slope), -0.5
        else:
            rough = self.family == "matern32"
            slope *= 3 if rough else 5
            reach = np.sqrt(slope, out=slope)
            decay = np.negative(reach)
            np.exp(decay, out=decay)
            smooth = reach * decay
            if rough:
                smooth += decay
                slope, factor = decay, -1.5
            else:
                decay += smooth
                smooth *= reach
                smooth /= 3
                smooth += decay
                slope, factor = decay, -5 / 6
        linear = a @ b.T
        linear += 1
        matrix = np.square(linear)
        matrix *= self.trend
        matrix += smooth
        matrix += BIAS
        matrix *= 1 / (1 + self.trend)
        return matrix, slope, linear, factor
