"""Joint draws from the posterior: whole maps that the results allow, to be read at any points."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, solve_triangular

from activelearn.arrays import Array
from activelearn.gp.latent import JITTER, Latent, Moments
from activelearn.gp.posterior import Posterior

SUPPORT = 1024  # points among which pivots are chosen; the cost grows with the cube
RANK = 300  # pivots at most
LEFT = 1e-3  # no more are chosen once this share of each point's variance is left
CELLS = 500_000  # draws times points at a time, which bounds the memory


class _Paths(NamedTuple):
    """The draws of one latent function."""

    pivots: Moments
    factor: Array  # (rank, rank): the lower Cholesky factor of their covariance
    normals: Array  # (draws, rank)
    amplitudes: Array  # (draws, 1)
    scatters: Array  # (draws, 1): normal scores of the noise's sd


class Draws:
    """`count` maps. Each is the same function in every call, and a seed gives the same maps.

    A latent function is drawn exactly at the pivots of a Cholesky factor of low rank (Harbrecht,
    Peters and Schneider, 2012), and elsewhere follows them. What variance they leave is added
    independently at each point, and anew in each call, so every marginal is right. That rest is
    small near `support` (m, d), of which the first `SUPPORT` rows count: give the points whose
    joint behaviour matters. `widen` multiplies each draw's distance from the mean.
    """

    def __init__(
        self, posterior: Posterior, support: Array, count: int, seed: int = 0, widen: float = 1.0
    ) -> None:
        self.widen = widen
        self.posterior, self.support, self.count = posterior, support[:SUPPORT], count
        self._rng = np.random.default_rng(seed)
        slices = [self._rng.permutation(count) for _ in posterior.conditions]
        self._picks = (np.array(slices) + 0.5) / count
        self._paths: dict[Latent, _Paths] = {}

    def chances(self, X: Array) -> Array:
        """(draws, m, classes): the true chance of each class."""
        return np.concatenate([self._chances(part) for part in self._parts(X)], axis=1)

    def labels(self, X: Array) -> Array:
        """(draws, m): the class of the level where that is reached, and else the likeliest."""
        found = []
        for part in self._parts(X):
            chances = self._chances(part)
            if self.posterior.aim:
                code, level = self.posterior.aim
                chances[..., code] = np.where(chances[..., code] >= level, 2, -1)
            found.append(chances.argmax(axis=2).astype(np.int16))
        return np.concatenate(found, axis=1)

    def _parts(self, X: Array) -> list[Array]:
        return np.array_split(X, 1 + len(X) * self.count // CELLS)

    def _chances(self, X: Array) -> Array:
        def sample(piece: Latent, rows: Array) -> tuple[Array, Array]:
            if piece not in self._paths:
                self._paths[piece] = self._draw(piece, len(rows))
            paths, at = self._paths[piece], piece.moments(X)
            shared = piece.covariance(paths.pivots, at)
            loadings = solve_triangular(paths.factor, shared, lower=True, check_finite=False)
            loadings /= at.sd
            explained = np.einsum("ij,ij->j", loadings, loadings)
            loadings /= np.sqrt(np.maximum(explained, 1))  # above 1 only by rounding
            rest = self._rng.standard_normal((len(rows), len(X)), dtype=np.float32)
            scores = paths.normals @ loadings + rest * np.sqrt(np.maximum(1 - explained, 0))
            sd = at.sd * np.sqrt(piece.novelty(at) + 1e-12)  # as in `Latent.settled`
            return at.mean + paths.amplitudes * scores * sd, piece.scatter(X, paths.scatters)

        return self.posterior.sampled(X, sample, self._picks)

    def _draw(self, piece: Latent, count: int) -> _Paths:
        at, rng = piece.moments(self.support), self._rng
        covariance = piece.covariance(at, at)
        np.fill_diagonal(covariance, at.sd**2 + JITTER / 100)  # against rounding, at exact results
        factor, order, rank, _ = lapack.dpstrf(covariance / np.outer(at.sd, at.sd), LEFT, lower=1)
        rank = min(rank, RANK)
        pivots = Moments(*(each[order[:rank] - 1] for each in at))
        amplitudes, freedom = np.ones((count, 1)), piece.freedom
        if np.isfinite(freedom):  # an estimated amplitude makes the process Student's t
            amplitudes = np.sqrt(freedom / rng.chisquare(freedom, (count, 1)))
        return _Paths(
            pivots,
            np.tril(factor[:rank, :rank]) * pivots.sd[:, None],
            rng.standard_normal((count, rank)),
            self.widen * amplitudes,
            rng.standard_normal((count, 1)),
        )
