"""How good a study's map is, and how evenly its points lie."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import qmc

from activelearn.arrays import Array
from activelearn.decisions.error import estimated_error
from activelearn.designs import dispersion
from activelearn.designs.distances import nearest
from activelearn.designs.holes import climb, corners, scatter
from activelearn.maps import Map

EXACT_DIM, PROBES, CLIMBERS, CHUNK = 3, 4096, 48, 2**14


class Truth:
    """Test points in the unit cube, with the code of each one's true class."""

    def __init__(self, points: Array, labels: Array) -> None:
        codes, classes = pd.factorize(labels)
        self.points, self.codes = points, codes
        self.classes: list[Any] = classes.tolist()

    def score(self, map_: Map, count: int | None) -> dict[str, float]:
        """The measures of one checkpoint, on the first `count` test points."""
        points = self.points[:count]
        # A class that the test points miss gets a code of its own, which is never right.
        known = {label: code for code, label in enumerate(self.classes)}
        recode = np.array([known.setdefault(label, len(known)) for label in map_.classes])
        guesses = [map_.codes(points[at : at + CHUNK]) for at in range(0, len(points), CHUNK)]
        error = estimated_error(map_)
        asked, estimate = map_.results.points, error.share if error else None
        covering = quick_dispersion(asked) if map_.space.domain.is_cube else map_.dispersion()
        return {
            **errors(self.codes[:count], recode[np.concatenate(guesses)]),
            "dispersion": math.nan if covering is None else covering,
            "discrepancy": float(qmc.discrepancy(asked.clip(0, 1), method="L2-star")),
            "estimated_error": math.nan if estimate is None else estimate,
        }


def errors(true: Array, guessed: Array) -> dict[str, float]:
    """Of two arrays of class codes. Counted here, as scikit-learn's checks outlast the sums."""
    size = max(true.max(), guessed.max()) + 1
    sizes, claimed = np.bincount(true, minlength=size), np.bincount(guessed, minlength=size)
    hits = np.bincount(true[true == guessed], minlength=size)
    real, seen = sizes > 0, sizes + claimed > 0
    return {
        "error": float(np.mean(true != guessed)),
        "balanced_error": float(1 - np.mean(hits[real] / sizes[real])),
        "macro_f1": float(np.mean(2 * hits[seen] / (sizes + claimed)[seen])),
    }


def quick_dispersion(points: Array) -> float:
    """Exact up to 3 dimensions. Above, the best of a few climbs, which is a lower bound."""
    dim = points.shape[1]
    if dim <= EXACT_DIM:
        return dispersion(points)
    rng = np.random.default_rng(0)
    places = np.vstack([corners(dim, PROBES, rng), scatter(PROBES, dim, rng)])
    starts = places[np.argsort(-nearest(places, points)[0])[:CLIMBERS]]
    return float(nearest(np.vstack([starts, climb(points, starts)[0]]), points)[0].max())
