"""A region that is bounded by one or more smooth pieces, fitted to labels.

A point is inside if every piece is positive there. So an inside point informs every piece, and
an outside point only the piece that owns it.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.models.kernels import Kernel
from activelearn.models.propagation import Fit, propagate
from activelearn.models.tuning import merit

INSIDE, UNASSIGNED = -1, -2
Memo = dict[str, Any]


def fingerprints(X: Array, signs: Array | float = 0.0) -> Array:
    """A number per observation, by which it is known again among more or fewer others."""
    return np.asarray((X * np.sqrt(np.arange(X.shape[1]) + np.pi)).sum(axis=1) + 100 * signs)


def find(keys: Array, known: list[float]) -> Array:
    """Where each key stands among the known ones, or -1."""
    places = {key: place for place, key in enumerate(known)}
    return np.array([places.get(key, -1) for key in keys.tolist()], dtype=int)


@dataclass(frozen=True)
class Pieces:
    X: Array
    signs: Array  # +1 or -1
    inside: int  # the sign of the points that are inside
    owners: Array  # for each point, INSIDE or the index of its piece
    fits: tuple[Fit, ...]

    @classmethod
    def smooth(cls, X: Array, signs: Array) -> "Pieces":
        """One untuned piece."""
        fit = propagate(Kernel.usual(X.shape[1]), X, signs)
        return cls(X, signs, 1, np.where(signs > 0, INSIDE, 0), (fit,))

    @classmethod
    def resume(cls, memo: Memo, X: Array, signs: Array, tolerance: float = 0.2) -> "Pieces":
        """Fit remembered pieces to these points, starting from where they stood."""
        places = find(fingerprints(X, signs), memo["keys"])
        owners = np.where(places >= 0, np.array(memo["owners"])[places], UNASSIGNED)
        owners[signs == memo["inside"]] = INSIDE
        bare = cls(X, signs, memo["inside"], owners, ())
        kernels = [Kernel.from_memo(fields) for fields in memo["kernels"]]
        sites = np.reshape(memo["sites"], (len(kernels), -1, 2))[:, places] * (places >= 0)[:, None]

        def fit_all(rounds: int) -> tuple[Fit, ...]:
            return tuple(
                propagate(kernel, *bare.data(k), sites[k, bare.rows(k)], tolerance, rounds)
                for k, kernel in enumerate(kernels)
            )

        new = owners == UNASSIGNED
        if len(kernels) > 1 and new.any():
            owners[new] = replace(bare, fits=fit_all(1)).scores(X[new]).argmin(axis=0)
        owners[owners == UNASSIGNED] = 0
        return replace(bare, fits=fit_all(60))

    def memo(self) -> Memo:
        return {
            "keys": fingerprints(self.X, self.signs).tolist(),
            "inside": self.inside,
            "owners": self.owners.tolist(),
            "kernels": [asdict(fit.kernel) for fit in self.fits],
            "sites": np.ravel([self.sites(k) for k in range(len(self.fits))]).tolist(),
            "evidence": self.evidence,
        }

    def rows(self, piece: int) -> Array:
        return np.asarray((self.owners == INSIDE) | (self.owners == piece))

    def data(self, piece: int) -> tuple[Array, Array]:
        rows = self.rows(piece)
        return self.X[rows], self.signs[rows] * self.inside

    def sites(self, piece: int) -> Array:
        """The piece's sites, with zeros for the points that it does not see."""
        sites = np.zeros((len(self.X), 2))
        sites[self.rows(piece)] = self.fits[piece].sites
        return sites

    def scores(self, points: Array) -> Array:
        """(pieces, points): by how many sds each piece is positive."""
        return np.array([np.divide(*fit.latent.mean_and_sd(points)) for fit in self.fits])

    def margins_at(self, X: Array, signs: Array) -> Array:
        """By how many sds each observation lies on its own side, were it left out of the fit."""
        own = np.full(len(self.X), np.inf)
        for k, fit in enumerate(self.fits):
            own[self.rows(k)] = np.minimum(own[self.rows(k)], fit.margins)
        places = find(fingerprints(X, signs), fingerprints(self.X, self.signs).tolist())
        return np.where(places >= 0, own[places], self.scores(X).min(axis=0) * self.inside * signs)

    @property
    def exact(self) -> bool:
        return all(fit.kernel.exact for fit in self.fits)

    @property
    def evidence(self) -> float:
        return sum(fit.evidence for fit in self.fits)

    @property
    def merit(self) -> float:
        return sum(map(merit, self.fits))
