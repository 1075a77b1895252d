"""The Gaussian posterior of one latent function (R&W eq. 3.60 and 3.61)."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.gp.kernels import Gram, Kernel, Placed, gram_of
from activelearn.gp.likelihoods import Noise

JITTER = 1e-11  # the least noise variance that double precision bears; tried out
SURE = 3.5  # sds, beyond which a sign has a doubt of under 0.03%
CHUNK = 24_000  # kernel values at a time, so that they stay in the processor's cache


def chunks(X: Array, width: int) -> list[Array]:
    """The rows, in parts for matrices of this width."""
    rows = max(CHUNK // width, 128)
    return [X[start : start + rows] for start in range(0, max(len(X), 1), rows)]


def novelty(shift: Array, correlation: Array) -> Array:
    """From 0 for an exact label that could only repeat another, to 1 for one that is its own.

    For two latent values u and v, each over its sd, E (u - v)^2 = shift^2 + 2 (1 - correlation),
    and this is 1 - exp(-2 E (u - v)^2). The form and the 2 were tried out.
    """
    return np.asarray(-np.expm1(-2 * (shift**2 + 2 * (1 - np.minimum(correlation, 1)))))


class Moments(NamedTuple):
    """At m points. Their covariance is `kernel - explained @ explained.T + doubt @ doubt.T`."""

    X: Array  # (m, d)
    mean: Array  # (m,)
    sd: Array  # (m,)
    explained: Array  # (m, n)
    doubt: Array  # (m, p): how the mean moves with each independent sd of the hyperparameters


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
    offset: float = 0.0
    amplitude: float = 0.0  # for a number: its warped value, per unit of the latent
    lapses: tuple[float, float] = (0.0, 0.0)  # as in `Labels`
    # Two matrices for which `Moments.doubt` is (K' @ weights) @ first - explained @ second.
    unsure: tuple[Array, Array] | None = None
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
        """About the degrees of freedom with which a number's amplitude and scatter are known."""
        return max(len(self.X) - self.X.shape[1] - 1, 3) if self.numeric else np.inf

    def beyond(self, bound: float, sign: int) -> "Latent":
        """The latent function sign (f - bound)."""
        unsure = self.unsure and (self.unsure[0], sign * self.unsure[1])
        offset = sign * (self.offset - bound)
        return replace(self, weights=sign * self.weights, offset=offset, unsure=unsure, sign=sign)

    def along(self, whole: "Latent", values: Array) -> Array:
        """Its values, given those of the function that it lies `beyond`."""
        return np.asarray(self.sign * (values - whole.offset) + self.offset)

    def scatter(self, points: Array, scores: Array) -> Array:
        """The noise's sd, at these normal scores of our doubt about it. It is never 0."""
        # The log of an sd that is estimated with v degrees of freedom has the variance 1 / 2v.
        spread = np.exp(scores / np.sqrt(2 * self.freedom))
        return np.asarray(np.sqrt(self.noise(points)) * spread + 1e-100)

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

    def settled(self, points: Array) -> tuple[Array, Array]:
        """The mean, and the sd less what `novelty` rules out."""
        key, recent = (points.shape, points.tobytes()), self._recently_settled
        if (both := recent.get(key)) is None:
            found = []
            for gram in self._grams(points):
                moments = self._moments(gram)
                found.append((moments.mean, moments.sd * np.sqrt(self.novelty(moments) + 1e-12)))
            recent.clear()
            recent[key] = both = np.hstack(found)
        return both[0], both[1]

    @cached_property
    def _recently_settled(self) -> dict[Hashable, Array]:
        """Labels, chances and each of a number's limits are asked for at the same points."""
        return {}

    def novelty(self, at: Moments) -> Array:
        """The `novelty` of a label at each point, against the nearest that is known.

        A Gaussian posterior keeps some doubt even at an exact label, where there is none.
        """
        share, rows = np.ones(len(at.X)), np.flatnonzero(np.abs(at.mean) < SURE * at.sd)
        if self.numeric or not self.exact or not len(rows):
            return share
        gram, known = self._gram(at.X[rows]), self._known
        nearest = cdist(gram.a.z, self.placed.z, "sqeuclidean").argmin(axis=1)
        shared = gram.matrix[np.arange(len(rows)), nearest]
        shared -= np.einsum("ij,ij->i", at.explained[rows], known.explained[nearest])
        shared += np.einsum("ij,ij->i", at.doubt[rows], known.doubt[nearest])
        shift = (at.mean / at.sd)[rows] - (known.mean / known.sd)[nearest]
        share[rows] = novelty(shift, shared / (at.sd[rows] * known.sd[nearest]))
        return share

    @cached_property
    def _known(self) -> Moments:
        return self.moments(self.X)

    def _gram(self, points: Array) -> Gram:
        return gram_of(self.kernel.place(points), self.placed)

    def _grams(self, points: Array) -> Iterator[Gram]:
        return map(self._gram, chunks(points, len(self.X)))

    def _mean(self, gram: Gram) -> Array:
        mean = gram.matrix @ self.weights + self.offset
        return np.asarray(mean - self.shift(gram.a.X) if self.clearance else mean)

    def _moments(self, gram: Gram) -> Moments:
        mean, doubt = self._mean(gram), np.zeros((len(gram.matrix), 0))
        moved = gram.sensitivity(self.weights) if self.unsure else doubt
        explained = blas.dtrmm(1.0, self.root, gram.matrix.T, lower=True, overwrite_b=True).T
        if self.unsure:
            doubt = moved @ self.unsure[0] - explained @ self.unsure[1]
        variance = gram.a.variance - np.einsum("ij,ij->i", explained, explained)
        variance = np.maximum(variance, JITTER / 100) + np.einsum("ij,ij->i", doubt, doubt)
        return Moments(gram.a.X, mean, np.sqrt(variance), explained, doubt)
