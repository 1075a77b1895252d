"""Covariance functions: a smooth part with one length scale per axis, and a quadratic trend."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from activelearn.arrays import Array

FAMILIES = ("rbf", "matern52", "matern32")  # smoothest first
BIAS = 0.3  # stands in for an intercept
EXACT = 1e-11  # the least noise variance that double precision bears


@dataclass(frozen=True)
class Kernel:
    """A prior over functions on the unit cube, and the noise of their observations."""

    family: str
    scales: tuple[float, ...]
    trend: float = 1.0  # weight of the quadratic part, against 1 for the smooth part
    noise: float = EXACT  # variance that blurs the function where it is observed
    flip: float = 0.0  # chance that a label is wrong wherever it lies

    @classmethod
    def usual(cls, dim: int, family: str = FAMILIES[0]) -> "Kernel":
        return cls(family, (0.3 * math.sqrt(dim),) * dim)

    @classmethod
    def from_memo(cls, fields: dict[str, Any]) -> "Kernel":
        return replace(cls(**fields), scales=tuple(fields["scales"]))

    @property
    def exact(self) -> bool:
        return self.noise <= EXACT and not self.flip

    @cached_property
    def inverse_scales(self) -> Array:
        return np.reciprocal(self.scales, dtype=float)

    def scaled(self, X: Array) -> Array:
        return np.asarray((X - 0.5) * self.inverse_scales)

    def __call__(self, A: Array, B: Array) -> Array:
        return self._parts(self.scaled(A), self.scaled(B), slopes=False)[0]

    def observed(self, X: Array) -> Array:
        """The covariance of noisy observations at X."""
        matrix = self(X, X)
        matrix.flat[:: len(X) + 1] += self.noise + EXACT / 10 * matrix.diagonal()
        return matrix

    def variance(self, X: Array) -> Array:
        quadratic = (1 + (self.scaled(X) ** 2).sum(axis=1)) ** 2
        return np.asarray((1 + BIAS + self.trend * quadratic) / (1 + self.trend))

    def with_gradient(self, A: Array, B: Array, weights: Array) -> tuple[Array, Array]:
        """The kernel matrix, and the gradient of `kernel(A, B) @ weights` at each row of A."""
        a, b = self.scaled(A), self.scaled(B)
        matrix, slope, linear = self._parts(a, b)
        weighted = weights[:, None] * b
        smooth = a * (slope @ weights)[:, None] - slope @ weighted
        gradient = smooth + self.trend * (linear @ weighted)
        return matrix, gradient * (2 * self.inverse_scales / (1 + self.trend))

    def sensitivity(self, X: Array, outer: Array) -> Array:
        """The gradient of `sum(outer * (K + noise)) / 2` in the logs of scales, trend and noise."""
        u = self.scaled(X)
        matrix, slope, linear = self._parts(u, u)
        slope *= outer
        bent = outer * linear
        smooth = slope.sum(axis=1) @ u**2 - (u * (slope @ u)).sum(axis=0)
        scales = -2 * (smooth + self.trend * (u * (bent @ u)).sum(axis=0)) / (1 + self.trend)
        trend = (np.vdot(bent, linear) - np.vdot(outer, matrix)) * self.trend / (1 + self.trend)
        return np.append(scales, [trend / 2, self.noise * np.trace(outer) / 2])

    def _parts(self, a: Array, b: Array, slopes: bool = True) -> tuple[Array, Array, Array]:
        """The matrix, the smooth part's slope in squared distance, and the trend's root."""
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
        if slopes:
            slope *= factor
        return matrix, slope, linear
