"""Low-dispersion points on the fitted boundary, after Gandar, Loosli and Deffuant (2010).

It needs only `predict`, so it serves any classifier and any number of classes.
"""

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.distances import nearest
from activelearn.maps.boundary import bisect
from activelearn.strategies.exploring import explore, farthest, gaps
from activelearn.strategies.view import View

# All tried out.
CLOUD, PAIRS, HALVINGS = 1200, 300, 10
EXPLORE_EVERY = 10
RESOLVED = 1e-7  # a boundary point this near a result has nothing more to tell


def boundary_points(view: View, rng: np.random.Generator, pairs: int = PAIRS) -> Array:
    """Pair near points of different predicted classes, and bisect each pair on the model."""
    domain, model = view.domain, view.model
    # Stretched a little, so that some points lie on the faces, where boundaries end.
    cloud = domain.wide_sample(max(CLOUD, 2 * pairs), rng)
    stretched = domain.snap(1.06 * cloud - 0.03)
    cloud = np.where(domain.contains(stretched)[:, None], stretched, cloud)
    cloud = np.vstack([cloud, view.points[domain.contains(view.points)][-CLOUD:]])
    codes, features = model.predict(cloud), domain.features(cloud) * model.metric
    if len(set(codes.tolist())) < 2:
        return cloud[:0]
    lengths, partners = np.empty(len(cloud)), np.empty(len(cloud), dtype=int)
    for code in np.unique(codes):
        own, others = codes == code, np.flatnonzero(codes != code)
        lengths[own], found = nearest(features[own], features[others])
        partners[own] = others[found]
    starts = np.argsort(lengths * rng.exponential(size=len(cloud)))[:pairs]
    pair = cloud[starts], cloud[partners[starts]]
    near, far = bisect(lambda points: model.predict(domain.snap(points)), *pair, HALVINGS)
    # With steps, the boundary runs between two points, and either may be new.
    return (near + far) / 2 if domain.is_cube else np.vstack([near, far])


def on_boundary(view: View, n: int, rng: np.random.Generator) -> Array:
    """Up to n boundary points, each the farthest from all that was tried."""
    places = view.fresh(boundary_points(view, rng, max(PAIRS, 3 * n)))
    places = places[view.safe(places) & (gaps(view, places) > RESOLVED)]
    metric = view.model.metric
    chosen = farthest(view, places, n, metric)
    # Where the boundary is a single point, as in one dimension, a batch must not pile up on it.
    features = view.domain.features(chosen) * metric
    apart = [
        nearest(features[i : i + 1], features[:i])[0][0] if i else np.inf
        for i in range(len(chosen))
    ]
    return chosen[np.array(apart) > 0.05 * gaps(view, chosen, metric)]


def spread(view: View, n: int, rng: np.random.Generator) -> Array:
    """Boundary points, with every tenth call in the largest empty ball."""
    done = len(view.tried)
    explorers = (done + n) // EXPLORE_EVERY - done // EXPLORE_EVERY
    chosen = view.points[:0]
    if n > explorers and len(set(view.labels.tolist())) > 1:
        chosen = on_boundary(view, n - explorers, rng)
    if len(chosen) < n:
        chosen = np.vstack([chosen, explore(view.with_pending(chosen), n - len(chosen), rng)])
    return chosen
