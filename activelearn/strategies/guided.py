"""The first calls of a study with a guess: some fill the space, and the rest test its boundary."""

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.distances import nearest
from activelearn.strategies.exploring import farthest, open_places
from activelearn.strategies.view import View

SEED, FILLING = 1.0, 0.5
NEAR = 0.3  # the share of each class's places that counts as near its border; tried out


def split_seed(size: int, dim: int) -> tuple[int, int]:
    """How many points fill the space, and how many follow the guess. The shares were tried out."""
    size = max(round(size * SEED), 2)
    filling = int(size * FILLING)
    return filling, size - filling


def from_guess(view: View, n: int, missing: int, rng: np.random.Generator) -> Array:
    """Up to n points by the guessed boundary, on each side in turn, `missing` of them for the seed.

    After the seed, every other call goes on with this until a second outcome is seen.
    """
    guess, chosen = view._guess, view.points[:0]
    if len(set(view.labels.tolist())) < 2:
        missing = max(missing, (n + len(view.tried) % 2) // 2)
    if guess is None or missing <= 0:
        return chosen
    places = open_places(view, rng, n)
    places = places[view.safe(places)]
    codes, features, sides = guess.codes(places), view.domain.features(places), {}
    if len(set(codes.tolist())) < 2:
        return farthest(view, places, min(n, missing))
    for code in np.unique(codes).tolist():
        own = codes == code
        depths = nearest(features[own], features[~own])[0]
        # A small class is taken whole: its border may be off by as much as its size.
        sides[code] = places[own][np.argsort(depths)[: max(int(NEAR * len(places) / 2), n)]]
    asked = guess.codes(view.tried).tolist()
    for _ in range(min(n, missing)):
        code = min(sides, key=asked.count)
        now = view.with_pending(chosen)
        chosen = np.vstack([chosen, farthest(now, now.fresh(sides[code]), 1)])
        asked.append(code)
    return chosen
