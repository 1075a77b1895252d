"""The results that deserve a repeat."""

from typing import NamedTuple

import numpy as np

from activelearn.arrays import one_thread
from activelearn.maps.map import Map

# Sds on the wrong side, had the result been left out. A fit that takes every label as exact has
# shortened its scales to suit this one too, which weakens the case against it. Tried out.
STRONG, STRONG_IF_EXACT = 2.0, 1.0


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
    margins[classifier.alone] = -np.inf
    places = np.unique(points.round(9) + 0.0, axis=0, return_inverse=True)[1].ravel()
    found = []
    for row in np.lexsort((beliefs, margins)).tolist():
        rivals = np.flatnonzero((places == places[row]) & (labels != labels[row])).tolist()
        mapped = None if codes[row] == labels[row] else int(codes[row])
        opposed = bool(margins[row] < -1)
        if mapped is not None or rivals or opposed:
            found.append(Suspect(row, mapped, rivals, opposed))
    return found
