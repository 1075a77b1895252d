"""Repeats in a finite space that has run out, until they show whether outcomes scatter.

One result at each point looks exact whether or not it is, and a level then changes nothing.
"""

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.maps import Map
from activelearn.strategies.view import SAME, View


def repeats(map_: Map, view: View, n: int) -> Array:
    """Up to `n` points that have results, each in proportion to its doubt."""
    results, points = map_.results, view.askable(view.points)
    if not len(points) or not results.level or (results.shown_exact and not map_.random):
        return points[:0]
    features, codes = view.domain.features, map_.codes(points)
    # The model is sure of a label that it takes for exact, so nearness to another stands in.
    doubt = np.ones(len(points))
    for code in np.unique(codes):
        if len(others := view.points[results.labels != code]):
            gaps = KDTree(features(others)).query(features(points[codes == code]))[0]
            doubt[codes == code] = 1 / (gaps**2 + SAME)
    if map_.random:
        doubt = map_.doubt(points) + SAME * doubt / doubt.max()
    calls = KDTree(view.tried).query_ball_point(points, SAME, return_length=True).clip(min=1)
    chosen = []
    for _ in range(n):
        chosen.append(best := int((doubt / calls).argmax()))
        calls[best] += 1
    return points[chosen]
