"""Dispersion: the radius of the largest ball that is centred in the cube and holds no point."""

import numpy as np
from numpy.typing import ArrayLike

from activelearn.arrays import Array, one_thread
from activelearn.designs.checks import MAX_DIM, as_points
from activelearn.designs.distances import TREE_DIM, nearest
from activelearn.designs.holes import all_holes, climb, corners, scatter
from activelearn.errors import ActiveLearnError

# The most points, by dimension, for which every Voronoi vertex is listed.
EXACT_UP_TO = {2: 100_000, 3: 30_000, 4: 10_000, 5: 300, 6: 60}


def is_exact(n: int, d: int) -> bool:
    """Whether the dispersion of n distinct points is exact, and not a lower bound."""
    return d == 1 or n <= EXACT_UP_TO.get(d, 0)


def dispersion(points: ArrayLike) -> float:
    """The farthest that any place in the unit cube lies from its nearest point (Euclidean).

    Exact, to about 1e-8, on one axis and for up to 100,000 points in 2 dimensions, 30,000 in 3,
    10,000 in 4, 300 in 5 and 60 in 6. Otherwise it is a lower bound: the radius of the largest
    empty ball that a repeatable search finds, by climbing to Voronoi vertices from the corners
    and from random places. Checked against every vertex in 5 to 10 dimensions, it is usually
    exact, and has been 3% low on a minimax design, whose holes are all much alike.

    Points may lie outside the cube. The limits are 1,000,000 points and 20 dimensions.
    """
    return largest_empty_ball(points)[1]


def largest_empty_ball(points: ArrayLike) -> tuple[Array, float]:
    """The centre and the radius of the ball that `dispersion` measures."""
    checked = as_points("points", points)
    n, d = checked.shape
    if n == 0:
        raise ActiveLearnError("points is empty. Dispersion needs at least one point.")
    if d > MAX_DIM:
        raise ActiveLearnError(
            f"points has {d:,} columns; the limit is {MAX_DIM}. Each row must be one point."
        )
    distinct = np.unique(checked, axis=0)
    with one_thread():
        if d == 1:
            middles = (distinct[1:] + distinct[:-1]) / 2
            centres = np.vstack([[[0.0], [1.0]], np.clip(middles, 0, 1)])
        elif is_exact(len(distinct), d):
            centres = all_holes(distinct)[0]
        else:
            centres = search_holes(distinct)
        radii = nearest(centres, distinct)[0]
    return centres[radii.argmax()].copy(), float(radii.max())


def search_holes(points: Array) -> Array:
    """Centres of large empty balls: climb, shake the best of them, and climb again."""
    n, d = points.shape
    rng = np.random.default_rng(0)
    walkers = int(np.clip(4_000_000 // (n * d), 8, 500))
    probes = 30 * walkers if d > TREE_DIM else min(max(30 * walkers, 4 * n), 50_000)
    found = np.vstack([_empty_corners(points, walkers, rng), scatter(probes, d, rng)])
    for _ in range(6):
        best, radius = _emptiest(found, points, walkers)
        parents = best[(len(best) * rng.random(walkers) ** 2).astype(int)]
        shaken = parents + rng.normal(0, 0.3 * radius / np.sqrt(d), parents.shape)
        flipped = np.where(rng.random(parents.shape) < 1 / d, 1 - shaken, shaken)
        starts = np.vstack([best[: walkers // 2], np.clip(flipped, 0, 1)])
        found = np.vstack([best, climb(points, starts)[0]])
    return found


def _empty_corners(points: Array, count: int, rng: np.random.Generator) -> Array:
    """All corners if they are few, or else the emptiest that a beam search along edges meets."""
    d = points.shape[1]
    found = corners(d, 64 * count, rng)
    if len(found) < 2**d:
        for _ in range(d // 2):
            best = _emptiest(found, points, count)[0]
            neighbours = np.abs(best[:, None] - np.eye(d)).reshape(-1, d)
            found = np.vstack([best, neighbours])
    return found


def _emptiest(places: Array, points: Array, count: int) -> tuple[Array, float]:
    """The places farthest from the points, one for each distance, and the largest distance."""
    radii = nearest(places, points)[0]
    distinct = np.unique(-radii.round(12), return_index=True)[1]
    return places[distinct[:count]], float(radii.max())
