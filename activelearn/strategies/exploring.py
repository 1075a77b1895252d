"""Look for regions that no call has touched."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first, nearest
from activelearn.space import Domain
from activelearn.strategies.view import View

# All tried out.
CLOUD = 1500  # places to choose from
HIDDEN = 0.3  # regions to expect, for each factor of e in their size
SMALLEST = 0.015  # of the space: none is hunted that is smaller than this, or than one call's share
CLOSING = 0.35  # of the budget: a region found this late could no longer be mapped
FORESEEN = 0.9  # of those regions: a guess that is trusted would have shown them
WITH_ISLANDS = 3  # times as many are expected, once the map has separate regions of one class
DEEPEST = 48  # the places, farthest from any call, whose worth is counted


def open_places(view: View, rng: np.random.Generator, n: int = 1, reach: float = 0.0) -> Array:
    """Many points that may be asked. Ordered axes `reach` past their ends, or stop short."""
    domain, count = view.domain, max(CLOUD, 4 * n)
    if domain.listed is not None:
        # Enough rows that the fresh ones cannot run out unless the domain does.
        count += len(view.tried) + len(view.retired)
        rows = rng.choice(len(domain.listed), min(count, len(domain.listed)), replace=False)
        return view.fresh(domain.listed[rows])
    cloud = domain.wide_sample(count, rng)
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
        if len(corners := _worst_cases(view)[:n]):
            return np.vstack([corners, explore(view.with_pending(corners), n - len(corners), rng)])
        reach = 1.0  # an outcome that is still unseen most often lies at an extreme
    else:
        # Half of a ball on a face lies outside, so a call there rules out half as much.
        reach = -min(0.3 * len(view.tried) ** (-1 / view.domain.dim), 0.1)
    places = open_places(view, rng, n, reach)
    safe = places[view.safe(places)]
    return farthest(view, safe if len(safe) >= max(n, len(places) // 10) else places, n)


def _worst_cases(view: View) -> Array:
    """All that scatters low at once, and all high, if not yet tried: no random point comes near."""
    domain = view.domain
    if not domain.distributed:
        return view.points[:0]
    design = np.full((2, domain.dim), 0.5)
    design[:, list(domain.distributed)] = [[0], [1]]
    corners = domain.spread(domain.widened(design))
    return view.fresh(corners) if len(corners) else corners


class Exploration:
    """What a call is worth for the regions that it may reveal.

    Hidden regions are taken to be balls at random places, with HIDDEN dv / v of them for each
    volume v, which favours no size. One at a place is still unseen if it is smaller than the
    empty ball there, of volume V. So the volume expected to be hidden is HIDDEN times the mean of
    V over the space, and a call is worth what it takes off that. The posterior knows nothing of
    such regions: it explains the results that there are.
    """

    def __init__(self, view: View, cloud: Array) -> None:
        self._view, self._cloud = view, cloud
        self._features = view.domain.features(cloud)
        self._clearance = gaps(view, cloud) * view.safe(cloud)

    def best(self, gain: float) -> Array:
        """The place that is worth most, if that is more than `gain`; else no place."""
        view, none = self._view, self._cloud[:0]
        if 0 < view.remaining <= CLOSING * (len(view.tried) + view.remaining):
            return none
        if posterior := view.model.posterior:
            gain /= 1 - FORESEEN * posterior.trust
        hidden = self._volume(self._clearance)
        if HIDDEN * WITH_ISLANDS * hidden.max() ** 2 <= gain:
            return none
        deepest = np.argsort(self._clearance)[-DEEPEST * 4 :: 4][::-1]
        reach = cdist(self._features[deepest], self._features)
        rows, near = np.nonzero(reach < self._clearance)
        found = np.bincount(rows, hidden[near] - self._volume(reach[rows, near]), len(deepest))
        worth = HIDDEN * found.max() / len(hidden)
        if worth > gain or (worth * WITH_ISLANDS > gain and self._has_islands):
            return self._cloud[deepest[[found.argmax()]]]
        return none

    def _volume(self, radii: Array) -> Array:
        """The share of the space in a ball of each radius, past the smallest that counts."""
        view = self._view
        known = _distances(view.domain)
        least = max(SMALLEST, 1 / (len(view.tried) + view.remaining))
        return np.maximum(np.interp(radii, known, np.linspace(0, 1, len(known))) - least, 0)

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
def _distances(domain: Domain) -> Array:
    """Even quantiles of the distance between two random points."""
    features = domain.features(domain.wide_sample(512, np.random.default_rng(0)))
    return np.asarray(np.quantile(pdist(features), np.linspace(0, 1, 1001)))


@lru_cache(maxsize=4)
def _mesh(domain: Domain) -> tuple[Array, Array]:
    """Even points, and each one's neighbours, itself included."""
    cloud = domain.cloud(768, np.random.default_rng(0))
    features, ranks = domain.features(cloud), np.arange(min(2 * domain.dim + 5, len(cloud))) + 1
    return cloud, KDTree(features).query(features, k=ranks)[1]
