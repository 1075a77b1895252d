"""The Gaussian posterior of one latent function (R&W eq. 3.60 and 3.61)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.gp.kernels import Kernel
from activelearn.gp.likelihoods import Noise

JITTER = 1e-11  # the least noise variance that double precision bears; tried out
NEAR = 0.4  # length scales, beyond which `novelty` is about 1
CHUNK = 256  # rows at a time, so that the kernel matrix stays in the processor's cache


def chunks(X: Array) -> list[Array]:
    return [X[start : start + CHUNK] for start in range(0, max(len(X), 1), CHUNK)]


def novelty(shift: Array, correlation: Array) -> Array:
    """From 0 for an exact label that could only repeat another, to 1 for one that is its own.

    For two latent values u and v, each over its sd, E (u - v)^2 = shift^2 + 2 (1 - correlation),
    and this is 1 - exp(-2 E (u - v)^2). The form and the 2 were tried out.
    """
    return np.asarray(-np.expm1(-2 * (shift**2 + 2 * (1 - np.minimum(correlation, 1)))))


@dataclass(frozen=True, eq=False)
class Latent:
    """Mean `k(x, X) @ weights + offset`, and variance `k(x, x) - |root @ k(X, x)|^2`."""

    kernel: Kernel
    noise: Noise
    X: Array  # (n, d)
    weights: Array  # (n,)
    root: Array  # (n, n), lower triangular
    offset: float = 0.0
    numeric: bool = False  # whether a call reveals its value, and not only its sign
    flip: float = 0.0  # the chance that a call reveals the wrong sign

    @property
    def exact(self) -> bool:
        return not self.noise.variance and not self.flip

    def mean(self, points: Array) -> Array:
        parts = [self.kernel(part, self.X) @ self.weights for part in chunks(points)]
        return np.asarray(np.concatenate(parts) + self.offset)

    def mean_and_gradient(self, points: Array) -> tuple[Array, Array]:
        matrix, gradient = self.kernel.with_gradient(points, self.X, self.weights)
        return matrix @ self.weights + self.offset, gradient

    def mean_and_sd(self, points: Array) -> tuple[Array, Array]:
        means, sds = zip(*(self.moments(part)[:2] for part in chunks(points)), strict=True)
        return np.concatenate(means), np.concatenate(sds)

    def moments(self, points: Array) -> tuple[Array, Array, Array]:
        """Mean, sd, and the rows V (m, n) for which the covariance is `kernel - V @ V.T`."""
        return self._moments(points, self.kernel(points, self.X))

    def survey(self, points: Array, moves: Array) -> tuple[Array, Array, Array]:
        """Mean, sd, and the mean's steepness along the columns of `moves`."""
        found = []
        for part in chunks(points):
            matrix, gradient = self.kernel.with_gradient(part, self.X, self.weights)
            slope = np.linalg.norm(gradient @ moves, axis=1)
            found.append((*self._moments(part, matrix)[:2], slope))
        mean, sd, slope = np.hstack(found)
        return mean, sd, slope

    def _moments(self, points: Array, matrix: Array) -> tuple[Array, Array, Array]:
        mean = matrix @ self.weights + self.offset
        explained = blas.dtrmm(1.0, self.root, matrix.T, lower=True, overwrite_b=True).T
        variance = self.kernel.variance(points) - np.einsum("ij,ij->i", explained, explained)
        return mean, np.sqrt(np.maximum(variance, JITTER / 100)), explained

    def novelty(self, points: Array) -> Array:
        """The `novelty` of a label at each point, against the nearest that is known.

        A Gaussian posterior keeps some doubt even at an exact label, where there is none.
        """
        share = np.ones(len(points))
        if self.numeric or not self.exact or not len(points):
            return share
        reach = cdist(self.kernel.coordinates(points), self.kernel.coordinates(self.X))
        rows = np.flatnonzero(reach.min(axis=1) < NEAR)
        known, which = np.unique(reach[rows].argmin(axis=1), return_inverse=True)
        mean, sd, explained = self.moments(np.vstack([points[rows], self.X[known]]))
        own, other = np.arange(len(rows)), len(rows) + which
        shared = self.kernel(points[rows], self.X[known])[own, which]
        shared -= np.einsum("ij,ij->i", explained[own], explained[other])
        scores = mean / sd
        share[rows] = novelty(scores[own] - scores[other], shared / (sd[own] * sd[other]))
        return share
