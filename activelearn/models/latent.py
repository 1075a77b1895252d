"""A Gaussian process after its observations. Its sign tells two sides apart."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from activelearn.arrays import Array
from activelearn.models.kernels import EXACT, Kernel

CHUNK = 512  # rows at a time, so that the kernel matrix stays in the processor's cache


def inverse_root(matrix: Array) -> Array:
    """The inverse of the lower Cholesky factor. `matrix` is overwritten."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])


def chunks(X: Array) -> list[Array]:
    return [X[start : start + CHUNK] for start in range(0, max(len(X), 1), CHUNK)]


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
        matrix = self.kernel(points, self.X)
        mean = matrix @ self.weights + self.offset
        explained = blas.dtrmm(1.0, self.root, matrix.T, lower=True, overwrite_b=True).T
        variance = self.kernel.variance(points) - np.einsum("ij,ij->i", explained, explained)
        return mean, np.sqrt(np.maximum(variance, EXACT / 100)), explained
