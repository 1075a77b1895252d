"""Look for regions that no call has touched."""

import numpy as np
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first, nearest
from activelearn.strategies.view import View

CLOUD = 1500
HIDDEN = 0.01


def open_places(view: View, rng: np.random.Generator, n: int = 1, reach: float = 0.0) -> Array:
    """Many points that may be asked. Ordered axes `reach` past their ends, or stop short."""
    domain, count = view.domain, max(CLOUD, 4 * n)
    if domain.listed is not None:
        # Enough rows that the fresh ones cannot run out unless the domain does.
        count += len(view.tried) + len(view.retired)
        return view.fresh(rng.permutation(domain.listed)[:count])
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


def hidden_gain(view: View, cloud: Array) -> float:
    """The error that a call in the largest empty ball is expected to remove.

    A region as large as the ball could hide there, with a chance in proportion to that size.
    """
    features, room = view.domain.features(cloud), gaps(view, cloud) * view.safe(cloud)
    deepest = np.argsort(room)[-8:]
    share = (cdist(features[deepest], features) < room[deepest, None]).mean()
    return HIDDEN * float(share) ** 2
