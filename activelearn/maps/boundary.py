"""Points on a map's boundary, found by bisection on the model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first, nearest
from activelearn.maps.map import Map
from activelearn.space import Domain

RULED_OUT = -1  # in place of a class code
HALVINGS = 36  # 2**-36 is 1e-11 of a range, well under SAME
ROUGH_HALVINGS = 8  # chosen: near enough to pick evenly spread points, which alone are refined
SAME = 1e-7  # chosen: points that are nearer in the unit cube are one
APART = 1000  # so that the nearest point with the same choices is nearer than any with others


class Crossings(NamedTuple):
    points: Array  # (n, d), in unit coordinates
    codes: Array  # (n, 2): the classes that meet there, the lower first


def feasible_codes(map_: Map, domain: Domain, points: Array) -> Array:
    codes, inside = np.full(len(points), RULED_OUT), domain.contains(points)
    codes[inside] = map_.codes(points[inside])
    return codes


def bisect(
    classify: Callable[[Array], Array], near: Array, far: Array, halvings: int = HALVINGS
) -> tuple[Array, Array]:
    """Draw each pair together. `near` keeps its class, and `far` has another."""
    own = classify(near)
    for _ in range(halvings):
        middle = (near + far) / 2
        same = (classify(middle) == own)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return near, far


def scatter(map_: Map, domain: Domain, n: int) -> Crossings:
    """At most `n` evenly spread points within `domain`, which may be a slice of the map's."""

    def classify(points: Array) -> Array:
        return feasible_codes(map_, domain, points)

    def closer(near: Array, far: Array, halvings: int) -> tuple[Array, Array]:
        near, far = bisect(classify, near, far, halvings)
        met = classify(far) != RULED_OUT
        return near[met], far[met]

    # The results find islands that are too small for the cloud.
    cloud = domain.cloud(max(4096, 4 * n), np.random.default_rng(0))
    cloud = np.vstack([cloud, map_.results.points])
    cloud = cloud[domain.contains(cloud)]
    near, far = closer(*_pairs(cloud, classify(cloud), domain.ordered), ROUGH_HALVINGS)
    if len(near):
        rows = farthest_first(domain.features(near), min(n, len(near)))
        near, far = closer(near[rows], far[rows], HALVINGS - ROUGH_HALVINGS)
    # Along one axis, every pair ends at one of a few points.
    rows = np.unique(np.round(near / SAME), axis=0, return_index=True)[1]
    doubles = KDTree(near[rows]).query_pairs(SAME, output_type="ndarray")[:, 1]
    rows = np.delete(rows, doubles)
    return Crossings(near[rows], np.sort([classify(near[rows]), classify(far[rows])], axis=0).T)


def _pairs(cloud: Array, codes: Array, ordered: Array) -> tuple[Array, Array]:
    """Each point with the nearest of another class. No point lies between two choices."""
    places, partners = cloud * np.where(ordered, 1, APART), np.arange(len(cloud))
    for code in np.unique(codes):
        own, others = codes == code, np.flatnonzero(codes != code)
        if len(others):
            partners[own] = others[nearest(places[own], places[others])[1]]
    paired = (codes != codes[partners]) & (cloud == cloud[partners])[:, ~ordered].all(axis=1)
    return cloud[paired], cloud[partners[paired]]
