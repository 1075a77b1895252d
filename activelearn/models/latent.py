"""A Gaussian process after its observations. Its sign tells two sides apart."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.models.kernels import EXACT, Kernel

NEAR = 0.4  # length scales
CHUNK = 256  # rows at a time, so that the kernel matrix stays in the processor's cache


def inverse_root(matrix: Array) -> Array:
    """The inverse of the lower Cholesky factor. `matrix` is overwritten."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


def chunks(X: Array) -> list[Array]:
    return [X[start : start + CHUNK] for start in range(0, max(len(X), 1), CHUNK)]


def novelty(shift: Array, correlation: Array) -> Array:
    """From 0 for a label that could only repeat another, to 1 for one that is its own."""
    return np.asarray(-np.expm1(-2 * (shift**2 + 2 * (1 - np.minimum(correlation, 1)))))


@dataclass(frozen=True)
class Latent:
    """Mean `k(x, X) @ weights + offset`, and variance `k(x, x) - |root @ k(X, x)|^2`."""

    kernel: Kernel
    X: Array
    weights: Array
    root: Array  # lower triangular
    offset: float = 0.0
    numeric: bool = False  # whether a call reveals its value, and not only its sign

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
        """Mean, sd, and the rows V for which the covariance is `kernel - V @ V.T`."""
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
        return mean, np.sqrt(np.maximum(variance, EXACT / 100)), explained

    def unsettled(self, points: Array) -> Array:
        """How much of the doubt at each point is real.

        A Gaussian posterior keeps some doubt even at an exact label, where there is none.
        """
        share = np.ones(len(points))
        if self.numeric or not self.kernel.exact or not len(points):
            return share
        reach = cdist(self.kernel.scaled(points), self.kernel.scaled(self.X))
        rows = np.flatnonzero(reach.min(axis=1) < NEAR)
        known, which = np.unique(reach[rows].argmin(axis=1), return_inverse=True)
        mean, sd, explained = self.moments(np.vstack([points[rows], self.X[known]]))
        own, other = np.arange(len(rows)), len(rows) + which
        shared = self.kernel(points[rows], self.X[known])[own, which]
        shared -= np.einsum("ij,ij->i", explained[own], explained[other])
        margins = mean / sd
        share[rows] = novelty(margins[own] - margins[other], shared / (sd[own] * sd[other]))
        return share
