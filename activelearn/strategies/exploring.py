"""Look for regions that no call has touched."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first, nearest
from activelearn.space import Domain
from activelearn.strategies.view import View

# All tried out.
CLOUD = 1500  # places to choose from
HIDDEN = 0.02  # the chance that a ball hides a region, over its share of the space
CLOSING = 0.25  # of the budget: a region found this late could no longer be mapped
LAST_RESORT = 1e-3  # the share of its worth that exploring keeps by then
WITH_ISLANDS = 9  # times that chance


def open_places(view: View, rng: np.random.Generator, n: int = 1, reach: float = 0.0) -> Array:
    """Many points that may be asked. Ordered axes `reach` past their ends, or stop short."""
    domain, count = view.domain, max(CLOUD, 4 * n)
    if domain.listed is not None:
        # Enough rows that the fresh ones cannot run out unless the domain does.
        count += len(view.tried) + len(view.retired)
        rows = rng.choice(len(domain.listed), min(count, len(domain.listed)), replace=False)
        return view.fresh(domain.listed[rows])
    cloud = domain.sample(count, rng)
    if reach < 0:
        moved = np.clip(cloud, -reach, 1 + reach)
    else:
        moved = cloud + rng.random((count, 1)) ** 4 * reach * (2 * cloud - 1)
    places = view.fresh(np.where(domain.ordered, moved, cloud))
    return places if len(places) >= count // 4 else view.fresh(cloud)


def gaps(view: View, places: Array, metric: Array | float = 1.0) -> Array:
    """The distance from each place to the nearest point that was tried."""
    if not len(view.tried) or not len(places):
        return np.full(len(places), np.inf)
    features = view.domain.features
    return nearest(features(places) * metric, features(view.tried) * metric)[0]


def farthest(view: View, places: Array, n: int, metric: Array | float = 1.0) -> Array:
    """Up to n of the places, each the farthest from all that was tried or chosen before."""
    if not len(places) or n < 1:
        return places[:0]
    features = view.domain.features(places) * metric
    return places[farthest_first(features, min(n, len(places)), gaps(view, places, metric))]


def explore(view: View, n: int, rng: np.random.Generator) -> Array:
    """The centres of the largest empty balls."""
    if len(set(view.labels.tolist())) < 2:
        reach = 1.0  # an outcome that is still unseen most often lies at an extreme
    else:
        # Half of a ball on a face lies outside, so a call there rules out half as much.
        reach = -min(0.3 * len(view.tried) ** (-1 / view.domain.dim), 0.1)
    places = open_places(view, rng, n, reach)
    safe = places[view.safe(places)]
    return farthest(view, safe if len(safe) >= max(n, len(places) // 10) else places, n)


class Exploration:
    """What a call in the largest empty ball may be worth.

    A region as large as the ball could hide there, with a chance in proportion to that size. The
    chance is greater in a space that has already shown separate regions of one class.
    """

    def __init__(self, view: View, cloud: Array) -> None:
        self._view = view
        self._features = view.domain.features(cloud)
        self._clearance = gaps(view, cloud) * view.safe(cloud)

    def beats(self, gain: float) -> bool:
        deepest = np.argsort(self._clearance)[-8:]
        inside = cdist(self._features[deepest], self._features) < self._clearance[deepest, None]
        share = float(inside.mean())
        worth = HIDDEN * share**2
        if 0 < self._view.remaining <= CLOSING * (len(self._view.tried) + self._view.remaining):
            return worth * LAST_RESORT >= gain
        if not worth < gain < worth * WITH_ISLANDS:
            return worth >= gain
        return self._has_islands

    def expect(self, point: Array) -> None:
        reach = cdist(self._view.domain.features(point), self._features).min(axis=0, initial=np.inf)
        self._clearance = np.minimum(self._clearance, reach)

    @cached_property
    def _has_islands(self) -> bool:
        """Whether the map has more regions than classes."""
        cloud, others = _mesh(self._view.domain)
        codes = self._view.model.predict(cloud)
        starts, columns = np.nonzero(codes[others] == codes[:, None])
        links = coo_array((np.ones(len(starts)), (starts, others[starts, columns])))
        sizes = np.bincount(connected_components(links, directed=False)[1])
        return bool(np.count_nonzero(sizes > 2) > len(set(codes.tolist())))


@lru_cache(maxsize=4)
def _mesh(domain: Domain) -> tuple[Array, Array]:
    """Even points, and each one's neighbours, itself included."""
    cloud = domain.cloud(768, np.random.default_rng(0))
    features, ranks = domain.features(cloud), np.arange(min(2 * domain.dim + 5, len(cloud))) + 1
    return cloud, KDTree(features).query(features, k=ranks)[1]
