"""What another study believes, as a function that a kernel may lean on.

The truth is taken to be a multiple of the guess plus a discrepancy (Kennedy and O'Hagan, 2000). The
multiple is learned, with its sign, so a guess need not name its sides as the observations do.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from activelearn.arrays import Array
from activelearn.gp.inference.latent import Latent, chunks
from activelearn.gp.model.regions import Region

# All tried out.
SHIFT = 0.03  # of the unit cube: the sd of the guess's displacement along each axis
UNEVEN = 0.2  # the variance by which the multiple varies, for a guess that was fitted to labels
BLUR = 0.05  # of a piece's sd: within this of an edge, the slopes of its pieces are blended
STEP = 1e-4  # of the unit cube, for a difference of slopes

Side = tuple[int, Region, Sequence[Latent]]  # a region of pieces, or with the sign -1 its outside


class Carried(NamedTuple):
    """Features (m, d), as the guess sees them."""

    X: Array  # (m, e): its own features, kept within its bounds
    back: Callable[[Array], Array]  # takes gradients (m, e) there to gradients (m, d) here
    free: Array  # (m, d): whether a feature is within its bounds


class Depth:
    """g: how deep a point lies within all the `sides`, with a root mean square of 1 over `probes`.

    It is 0 on their border. If that is out of sight, or it is to be `centred`, its mean is 0.
    Its basis is g and its slopes, since g(x + s) = g(x) + s . dg/dx for a small displacement s.
    """

    def __init__(
        self,
        sides: Sequence[Side],
        carry: Callable[[Array], Carried],
        probes: Array,
        centred: bool = False,
    ) -> None:
        self._sides, self._carry = sides, carry
        self._pieces = [piece for _, _, pieces in sides for piece in pieces]
        self._signs = np.array([[sign] for sign, _, pieces in sides for _ in pieces])
        # Labels fix only where their function is 0, and not how steep it is there.
        self.unevenness = 0.0 if all(piece.numeric for piece in self._pieces) else UNEVEN
        means = np.array([piece.mean(carry(probes).X) for piece in self._pieces])
        self._units = means.std(axis=1, keepdims=True) + 1e-9  # so that the pieces compare
        depth = self._joined(means / self._units)
        self._offset = depth.mean() if centred or depth.min() * depth.max() > 0 else 0.0
        self._scale = np.sqrt(np.mean((depth - self._offset) ** 2)) + 1e-6
        # Rival hypotheses ask about the same points, one after another.
        self._remembered = lru_cache(maxsize=64)(self._of_bytes)

    def basis(self, X: Array) -> Array:
        return self._remembered(np.asarray(X, dtype=float).tobytes(), X.shape)

    def gradient(self, X: Array, weights: Array) -> Array:
        slopes, length = self.basis(X)[:, 1:], np.linalg.norm(weights[1:])
        found = slopes * (weights[0] / SHIFT)
        if length:  # the Hessian is symmetric, so one difference gives its product with them
            found += (self._at(X + weights[1:] * (STEP / length))[:, 1:] - slopes) * (length / STEP)
        return np.asarray(found * self._carry(X).free)

    def _of_bytes(self, data: bytes, shape: tuple[int, int]) -> Array:
        return self._at(np.frombuffer(data).reshape(shape))

    def _at(self, X: Array) -> Array:
        carried, values, slopes = self._carry(X), [], []
        for piece in self._pieces:
            found = [piece.mean_and_gradient(part) for part in chunks(carried.X, len(piece.X))]
            values.append(np.concatenate([mean for mean, _ in found]))
            slopes.append(np.vstack([slope for _, slope in found]))
        depth = self._joined(own := values / self._units)
        deciding = softmax(-np.abs(self._signs * own - depth) / BLUR, axis=0)
        slope = np.einsum("km,kme->me", deciding * self._signs / self._units, slopes)
        basis = np.column_stack([depth - self._offset, SHIFT * carried.back(slope)])
        return np.asarray(basis / self._scale)

    def _joined(self, values: Array) -> Array:
        parts = np.split(values, np.cumsum([len(pieces) for _, _, pieces in self._sides])[:-1])
        pairs = zip(self._sides, parts, strict=True)
        return np.asarray(np.min([sign * region.depth(own) for (sign, region, _), own in pairs], 0))
