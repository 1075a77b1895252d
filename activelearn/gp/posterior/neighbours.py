"""Which of many classes may touch. Only those pairs need a border, and distance parts the rest."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from activelearn.arrays import Array

BORDERS = 3  # for each class: a map in the plane has fewer than this, by Euler's formula
# All tried out.
PROBES = 1024
SHARPNESS = 8  # the odds of a contest go as this power of the ratio of distances
FARTHEST, SLACK = 2.0, 0.05  # in the running are the three nearest classes, and any about as near


@dataclass(frozen=True, eq=False)
class Neighbours:
    X: Array  # (n, d)
    codes: Array  # (n,): the classes 0, 1, ...

    @cached_property
    def _members(self) -> list[Array]:
        return [self.X[self.codes == code] for code in range(self.codes.max() + 1)]

    def _distances(self, X: Array) -> Array:
        return np.sqrt([cdist(each, X, "sqeuclidean").min(axis=0) for each in self._members])

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The pairs that are most often the two nearest classes, at and between the results."""
        rng, count = np.random.default_rng(0), len(self._members)
        first, second = self.X[rng.integers(len(self.X), size=(2, PROBES))]
        probes = np.vstack([self.X[-PROBES:], first + rng.random((PROBES, 1)) * (second - first)])
        nearest = np.sort(np.argsort(self._distances(probes), axis=0)[:2], axis=0)
        contests = Counter(zip(*nearest.tolist(), strict=True))
        return sorted(pair for pair, _ in contests.most_common(BORDERS * count))

    def standing(self, X: Array) -> Array:
        """(classes, m): each class's distance, over that within which it is in the running."""
        distances = self._distances(X) + 1e-12
        nearest, _, third = np.sort(distances, axis=0)[:3]
        return np.asarray(distances / np.maximum(third, FARTHEST * nearest + SLACK))

    def wins(self, standing: Array) -> Array:
        """(classes, m): the chance that each class wins all its contests that have no border."""
        reach, wins = standing**SHARPNESS, np.ones(standing.shape)
        for code, others in enumerate(self._apart):
            wins[code] = (reach[others] / (reach[others] + reach[code])).prod(axis=0)
        return wins

    @cached_property
    def _apart(self) -> Array:
        apart = ~np.eye(len(self._members), dtype=bool)
        for low, high in self.pairs:
            apart[low, high] = apart[high, low] = False
        return apart
