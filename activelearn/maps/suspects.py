"""The results that deserve a repeat."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array, one_thread
from activelearn.maps.map import Map

# Sds on the wrong side, had the result been left out. A fit that takes every label as exact has
# shortened its scales to suit this one too, which weakens the case against it. Tried out.
STRONG, STRONG_IF_EXACT = 2.0, 1.0
NEIGHBOURS = 8  # on the boundary, so many coin tosses all go against a result once in 256


class Suspect(NamedTuple):
    row: int  # in the results
    mapped: int | None  # the class that the map gives its point, if that is another
    rivals: list[int]  # the rows at the same point that have another label
    opposed: bool  # whether the other results speak strongly against it


def suspects(map_: Map) -> list[Suspect]:
    """Those with the most against them come first."""
    points, labels, classifier = map_.results.points, map_.results.labels, map_.classifier
    if len(classifier.present) < 2:
        return []
    codes, margins = map_.codes(points), np.full(len(points), np.inf)
    with one_thread():
        beliefs = classifier.beliefs(points)[np.arange(len(points)), labels]
    # A flexible boundary bends around a wrong label, so the map alone would not show it.
    for fit in classifier.label_fits():
        strong = STRONG_IF_EXACT if fit.hypothesis.exact else STRONG
        np.minimum.at(margins, fit.data.rows, fit.margins / strong)
    margins[np.bincount(labels)[labels] == 1] = np.inf  # without it, there is no boundary
    margins[_alone(map_)] = -np.inf
    places = np.unique(points.round(9) + 0.0, axis=0, return_inverse=True)[1].ravel()
    found = []
    for row in np.lexsort((beliefs, margins)).tolist():
        rivals = np.flatnonzero((places == places[row]) & (labels != labels[row])).tolist()
        mapped = None if codes[row] == labels[row] else int(codes[row])
        opposed = bool(margins[row] < -1)
        if mapped is not None or rivals or opposed:
            found.append(Suspect(row, mapped, rivals, opposed))
    return found


def _alone(map_: Map) -> Array:
    """Whether all of a result's neighbours differ from it. A map may give it an island."""
    domain, labels = map_.space.domain, map_.results.labels
    if len(labels) <= 3 * NEIGHBOURS:  # among so few, neighbours are not near
        return np.zeros(len(labels), dtype=bool)
    weights = np.array(list(map_.importance().values())) + 0.01
    places = domain.features(map_.results.points) * weights[domain.feature_axes]
    rows = KDTree(places).query(places, k=NEIGHBOURS + 1)[1]
    others = rows != np.arange(len(labels))[:, None]
    return np.asarray(~((labels[rows] == labels[:, None]) & others).any(axis=1))
