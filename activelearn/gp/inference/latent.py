"""The Gaussian posterior of one latent function (R&W eq. 3.60 and 3.61)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from activelearn.arrays import Array
from activelearn.gp.model.kernels import Gram, Kernel, Placed, gram_of
from activelearn.gp.model.likelihoods import Noise

JITTER = 1e-11  # the least noise variance that double precision bears; tried out
CHUNK = 24_000  # kernel values at a time, so that they stay in the processor's cache


def chunks(X: Array, width: int) -> list[Array]:
    """The rows, in parts for matrices of this width."""
    rows = max(CHUNK // width, 128)
    return [X[start : start + rows] for start in range(0, max(len(X), 1), rows)]


def normal_scores(t: Array, freedom: float) -> Array:
    """Those with the tails that Student's t has here, to about 0.02 (Wallace, 1959)."""
    if np.isinf(freedom):
        return t
    squared = freedom * np.log1p(np.minimum(np.abs(t), 1e100) ** 2 / freedom)
    return np.asarray(np.sign(t) * np.sqrt(squared) * (8 * freedom + 1) / (8 * freedom + 3))


def t_scores(z: Array, freedom: float) -> Array:
    """The inverse of `normal_scores`."""
    squared = (z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2
    return np.asarray(np.sign(z) * np.sqrt(freedom * np.expm1(squared / freedom)))


class Moments(NamedTuple):
    """At m points. Their covariance is `kernel - explained @ explained.T + doubt @ doubt.T`."""

    X: Array  # (m, d)
    mean: Array  # (m,)
    sd: Array  # (m,)
    explained: Array  # (m, n)
    doubt: Array  # (m, p): how the mean moves with each independent sd of the hyperparameters

    def take(self, rows: list[int]) -> "Moments":
        return Moments(*(each[rows] for each in self))


@dataclass(frozen=True, eq=False)
class Latent:
    """Mean `k(x, X) @ weights + offset`, and variance `k(x, x) - |root @ k(X, x)|^2`.

    Doubt about the hyperparameters adds g^T C g to the variance, for C their covariance and g the
    mean's gradient in them (as in Garnett, Osborne and Hennig, 2014).
    """

    kernel: Kernel
    noise: Noise
    X: Array  # (n, d)
    weights: Array  # (n,)
    root: Array  # (n, n), lower triangular
    site_variances: Array  # (n,): what `root` has on its diagonal, besides the noise
    offset: float = 0.0
    amplitude: float = 0.0  # for a number: its warped value, per unit of the latent
    lapses: tuple[float, float] = (0.0, 0.0)  # as in `Labels`
    members: Array | None = None  # (n, blocks), as in `Data`, if the noise has a shift
    # Two matrices for which `Moments.doubt` is (K' @ weights) @ first - explained @ second.
    linearised: tuple[Array, Array] | None = None
    pockets: tuple[tuple[Array, float, float], ...] = ()  # of the mean: centre, radius and height
    sign: int = 1  # as given to `beyond`
    clearance: float = 0.0  # sds of the noise that are taken off the mean, to aim at a level

    @property
    def numeric(self) -> bool:
        """Whether a call reveals its value, and not only its sign."""
        return self.amplitude > 0

    @property
    def exact(self) -> bool:
        return not self.noise.variance and not any(self.lapses)

    @property
    def freedom(self) -> float:
        """With its amplitude integrated out, a number is Student's t (Shah et al., 2014)."""
        return max(int(np.sum(self.site_variances == 0)) - 1, 3) if self.numeric else np.inf

    def beyond(self, bound: float, sign: int) -> "Latent":
        """The latent function sign (f - bound)."""
        return replace(
            self,
            weights=sign * self.weights,
            offset=sign * (self.offset - bound),
            linearised=self.linearised and (self.linearised[0], sign * self.linearised[1]),
            pockets=tuple((centre, radius, sign * rise) for centre, radius, rise in self.pockets),
            sign=sign,
        )

    def along(self, whole: "Latent", values: Array) -> Array:
        """Its values, given those of the function that it lies `beyond`."""
        return np.asarray(self.sign * (values - whole.offset) + self.offset)

    def shift(self, points: Array) -> Array:
        """What `clearance` takes off the mean."""
        return np.asarray(self.clearance * np.sqrt(self.noise(points)))

    @cached_property
    def placed(self) -> Placed:
        return self.kernel.place(self.X)

    def mean(self, points: Array) -> Array:
        return np.concatenate([self._mean(gram) for gram in self._grams(points)])

    def mean_and_gradient(self, points: Array) -> tuple[Array, Array]:
        gram = self._gram(points)
        return self._mean(gram), gram.gradient(self.weights)

    def mean_and_sd(self, points: Array) -> tuple[Array, Array]:
        mean, sd = np.hstack([self._moments(gram)[1:3] for gram in self._grams(points)])
        return mean, sd

    def moments(self, points: Array) -> Moments:
        return self._moments(self._gram(points))

    def covariance(self, a: Moments, b: Moments) -> Array:
        shared = self.kernel(a.X, b.X) - a.explained @ b.explained.T
        return np.asarray(shared + a.doubt @ b.doubt.T)

    def survey(self, points: Array, moves: Array) -> Array:
        """(3, m): mean, sd, and the mean's steepness along the columns of `moves`."""
        found = []
        for gram in self._grams(points):
            slope = np.linalg.norm(gram.gradient(self.weights) @ moves, axis=1)
            found.append((*self._moments(gram)[1:3], slope))
        return np.hstack(found)

    def scores(self, points: Array, blur: float = 0.0, observed: bool = False) -> Array:
        """(m, columns of weights): mean over sd, were its zero unsure by a distance `blur` too."""
        found, weights = [], self.weights.reshape(len(self.X), -1).mean(axis=1)
        for gram in self._grams(points):
            slope = np.linalg.norm(gram.gradient(weights), axis=1) if blur else 0.0
            at = self._moments(gram)
            variance = at.sd**2 + (blur * slope) ** 2 + observed * self.noise(at.X)
            found.append(at.mean.reshape(len(at.X), -1) / np.sqrt(variance)[:, None])
        return normal_scores(np.vstack(found), self.freedom)

    def _gram(self, points: Array) -> Gram:
        return gram_of(self.kernel.place(points), self.placed)

    def _grams(self, points: Array) -> Iterator[Gram]:
        return map(self._gram, chunks(points, len(self.X)))

    def _mean(self, gram: Gram) -> Array:
        mean = gram.matrix @ self.weights + self.offset
        for centre, radius, height in self.pockets:
            mean += (
                height * np.maximum(1 - ((gram.a.X - centre) ** 2).sum(axis=1) / radius**2, 0) ** 2
            )
        return np.asarray(mean - self.shift(gram.a.X) if self.clearance else mean)

    def _moments(self, gram: Gram) -> Moments:
        mean, doubt = self._mean(gram), np.zeros((len(gram.matrix), 0))
        moved = gram.sensitivity(self.weights) if self.linearised else doubt
        explained = blas.dtrmm(1.0, self.root, gram.matrix.T, lower=True, overwrite_b=True).T
        if self.linearised:
            doubt = moved @ self.linearised[0] - explained @ self.linearised[1]
        variance = gram.a.variance - np.einsum("ij,ij->i", explained, explained)
        variance = np.maximum(variance, JITTER / 100) + np.einsum("ij,ij->i", doubt, doubt)
        return Moments(gram.a.X, mean, np.sqrt(variance), explained, doubt)
