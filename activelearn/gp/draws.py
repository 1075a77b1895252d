"""Joint draws from the posterior: whole maps that the results allow, to be read at any points."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, solve_triangular

from activelearn.arrays import Array
from activelearn.gp.latent import JITTER, Latent, Moments
from activelearn.gp.posterior import Posterior
from activelearn.gp.truncation import decisive_labels, normals_within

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
    joint behaviour matters. `widen` multiplies each draw's distance from the mean. If
    `truncated`, each draw keeps the exact labels, instead of only coming near to doing so.
    """

    def __init__(
        self,
        posterior: Posterior,
        support: Array,
        count: int,
        seed: int = 0,
        widen: float = 1.0,
        truncated: bool = False,
    ) -> None:
        self.posterior, self.support, self.count = posterior, support[:SUPPORT], count
        self.widen, self._labelled = widen, {}
        for condition in posterior.conditions if truncated else ():
            for account in condition.accounts:
                self._labelled.update(decisive_labels(account.fit))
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
            loadings = _loadings(piece, paths.pivots, paths.factor, at)
            left = np.maximum(1 - np.einsum("ij,ij->j", loadings, loadings), 0)
            rest = self._rng.standard_normal((len(rows), len(X)), dtype=np.float32)
            unsettled = piece.novelty(at) + 1e-12  # as in `Latent.settled`
            if piece not in self._labelled:
                loadings *= np.sqrt(unsettled)
            scores = paths.normals @ loadings + rest * np.sqrt(left * unsettled)
            return at.mean + paths.amplitudes * scores * at.sd, piece.scatter(X, paths.scatters)

        return self.posterior.sampled(X, sample, self._picks)

    def _draw(self, piece: Latent, count: int) -> _Paths:
        labelled, rng = self._labelled.get(piece, self.support[:0]), self._rng
        at = piece.moments(np.vstack([labelled, self.support]))
        covariance = piece.covariance(at, at)
        np.fill_diagonal(covariance, at.sd**2 + JITTER / 100)  # against rounding, at exact results
        factor, order, rank, _ = lapack.dpstrf(covariance / np.outer(at.sd, at.sd), LEFT, lower=1)
        rank = min(rank, RANK)
        pivots = Moments(*(each[order[:rank] - 1] for each in at))
        amplitudes, freedom = np.ones((count, 1)), piece.freedom
        if np.isfinite(freedom):  # an estimated amplitude makes the process Student's t
            amplitudes = np.sqrt(freedom / rng.chisquare(freedom, (count, 1)))
        factor = np.tril(factor[:rank, :rank]) * pivots.sd[:, None]
        if len(labelled):
            known = Moments(*(each[: len(labelled)] for each in at))
            walls = (self.widen * np.sign(known.mean) * _loadings(piece, pivots, factor, known)).T
            normals = normals_within(walls, np.abs(known.mean) / known.sd, count, rng)
        else:
            normals = rng.standard_normal((count, rank))
        scatters = rng.standard_normal((count, 1))
        return _Paths(pivots, factor, normals, self.widen * amplitudes, scatters)


def _loadings(piece: Latent, pivots: Moments, factor: Array, at: Moments) -> Array:
    """(rank, m): by how many of its sds each point moves with each of the pivots' normals."""
    shared = piece.covariance(pivots, at)
    loadings = solve_triangular(factor, shared, lower=True, check_finite=False) / at.sd
    lengths = np.linalg.norm(loadings, axis=0)  # above 1 only by rounding
    return np.asarray(loadings / np.maximum(lengths, 1))
