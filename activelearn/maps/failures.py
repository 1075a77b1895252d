"""Where calls give no answer."""

from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.space import Domain

CLUSTER = 3  # fewer neighbouring errors than this may be bad luck; tried out
ERRORS_REACH = 3.0  # a cluster may reach to where an answer is so many times nearer; chosen
NEIGHBOURS = 6  # as many as a point has in the plane, on average


class Failures:
    def __init__(self, domain: Domain, answered: Array, errored: Array) -> None:
        self._domain = domain
        self._answered, self._errored = domain.features(answered), domain.features(errored)

    @cached_property
    def clustered(self) -> Array:
        """For each error, whether it joins others with no answered call between them."""
        errors, count = self._errored, len(self._errored)
        if count < CLUSTER:
            return np.zeros(count, dtype=bool)
        lengths, others = KDTree(errors).query(errors, k=min(NEIGHBOURS + 1, count))
        reach = cdist(errors, self._answered)
        between = [np.maximum(reach, reach[each]).min(axis=1, initial=np.inf) for each in others.T]
        starts, ranks = np.nonzero(np.transpose(between) >= lengths)
        links = coo_array((np.ones(len(starts)), (starts, others[starts, ranks])), (count, count))
        groups = connected_components(links, directed=False)[1]
        return np.asarray(np.bincount(groups)[groups] >= CLUSTER)

    def region(self, points: Array) -> Array:
        """Whether the call nearest to each point is one of a cluster of errors."""
        if not self.clustered.any():
            return np.zeros(len(points), dtype=bool)
        to_answer, to_error, nearest = self._distances(points)
        return np.asarray((to_error < to_answer) & self.clustered[nearest])

    def suspected(self, points: Array, reach: float) -> Array:
        """Whether the nearest call is an error, or a cluster lies within `reach` times as far."""
        if not len(self._errored):
            return np.zeros(len(points), dtype=bool)
        to_answer, to_error, nearest = self._distances(points)
        return np.asarray(to_error < np.where(self.clustered[nearest], reach, 1) * to_answer)

    def safe(self, points: Array, clearance: float = 1.0) -> Array:
        """Whether each point is `clearance` times nearer to an answered call than to an error."""
        if not len(self._errored):
            return np.ones(len(points), dtype=bool)
        to_answer, to_error, _ = self._distances(points)
        return np.asarray(to_error > clearance * to_answer)

    def _distances(self, points: Array) -> tuple[Array, Array, Array]:
        X = self._domain.features(points)
        to_error, nearest = KDTree(self._errored).query(X)
        return KDTree(self._answered).query(X)[0], to_error, nearest
