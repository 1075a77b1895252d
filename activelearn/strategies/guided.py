"""Calls that test a guess: on each side of its boundary, and spread along it."""

from collections import Counter

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.distances import nearest
from activelearn.maps.guess import Guess
from activelearn.strategies.exploring import farthest, open_places
from activelearn.strategies.view import View

NEAR = 0.15  # of the space: so much of each class counts as near its border; tried out


def from_guess(view: View, guess: Guess, n: int, missing: int, rng: np.random.Generator) -> Array:
    """Up to n points, for a seed that is `missing` so many.

    After the seed, every other call goes on in this way until a second outcome is seen.
    """
    if len(set(view.labels.tolist())) < 2:
        missing = max(missing, (n + len(view.tried) % 2) // 2)
    n, chosen = min(n, missing), view.points[:0]
    if n <= 0:
        return chosen
    places = open_places(view, rng, n)
    places = places[view.safe(places)]
    codes, features = guess.codes(places), view.domain.features(places)
    if len(classes := np.unique(codes).tolist()) < 2:
        return farthest(view, places, n)
    before = Counter(guess.codes(view.tried).tolist())
    after = before.copy()
    for _ in range(n):
        after[min(classes, key=lambda code: after[code])] += 1
    for code, count in (after - before).items():
        depths = nearest(features[codes == code], features[codes != code])[0]
        near = places[codes == code][np.argsort(depths)[: max(int(NEAR * len(places)), count)]]
        chosen = np.vstack([chosen, farthest(view.with_pending(chosen), near, count)])
    return chosen
