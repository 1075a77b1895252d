"""What another study believes, as a function that a kernel may lean on.

The truth is taken to be a multiple of the guess plus a discrepancy (Kennedy and O'Hagan, 2000). The
multiple is learned, with its sign, so a guess need not name its sides as the observations do.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.latent import Latent
from activelearn.gp.regions import Region

# From features (m, d) to the guess's own (m, e). With it, a function that carries gradients back.
Passage = Callable[[Array], tuple[Array, Callable[[Array], Array]]]
Side = tuple[int, Region, Sequence[Latent]]  # a region of pieces, or with the sign -1 its outside


class Depth:
    """How deep a point lies within all the `sides`, with a root mean square of 1 over `probes`.

    It is 0 on their border. If that is out of sight, or it is to be `centred`, its mean is 0.
    """

    def __init__(
        self, sides: Sequence[Side], passage: Passage, probes: Array, centred: bool = False
    ) -> None:
        self._sides, self._passage = sides, passage
        self._pieces = [piece for _, _, pieces in sides for piece in pieces]
        means = np.array([piece.mean(passage(probes)[0]) for piece in self._pieces])
        self._units = means.std(axis=1, keepdims=True) + 1e-9  # so that the pieces compare
        depth = self._joined(means / self._units)
        self._offset = depth.mean() if centred or depth.min() * depth.max() > 0 else 0.0
        self._scale = np.sqrt(np.mean((depth - self._offset) ** 2)) + 1e-6
        # Rival hypotheses ask about the same points, one after another.
        self._remembered = lru_cache(maxsize=64)(self._at)

    def __call__(self, X: Array) -> Array:
        return self._remembered(np.asarray(X, dtype=float).tobytes(), X.shape)

    def gradient(self, X: Array) -> Array:
        """(m, d): that of the piece which decides the depth."""
        own, back = self._passage(X)
        found = [piece.mean_and_gradient(own) for piece in self._pieces]
        values = np.array([mean for mean, _ in found]) / self._units
        slopes = np.array([slope for _, slope in found]) / self._units[..., None]
        depth = self._joined(values)
        deciding = np.abs(np.abs(values) - np.abs(depth)).argmin(axis=0), np.arange(len(X))
        signs = np.where(values[deciding] == depth, 1, -1)
        return back(slopes[deciding] * signs[:, None] / self._scale)

    def _at(self, data: bytes, shape: tuple[int, int]) -> Array:
        own = self._passage(np.frombuffer(data).reshape(shape))[0]
        values = np.array([piece.mean(own) for piece in self._pieces]) / self._units
        return np.asarray((self._joined(values) - self._offset) / self._scale)

    def _joined(self, values: Array) -> Array:
        parts = np.split(values, np.cumsum([len(pieces) for _, _, pieces in self._sides])[:-1])
        pairs = zip(self._sides, parts, strict=True)
        return np.asarray(np.min([sign * region.depth(own) for (sign, region, _), own in pairs], 0))
