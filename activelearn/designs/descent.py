"""Lower a design's dispersion by moving its points towards its largest holes."""

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.distances import nearest
from activelearn.designs.holes import all_holes, climb, constraint_normals, corners, scatter

# The most points, by dimension, for which listing every hole in every round pays.
LISTED_UP_TO = {2: 20_000, 3: 20_000, 4: 600, 5: 60}
WALKERS = 128


def lists_holes(n: int, d: int) -> bool:
    return n <= LISTED_UP_TO.get(d, 0)


def round_cost(n: int, d: int) -> float:
    """Roughly the microseconds of one round. Effort is planned by this, never by the clock."""
    if lists_holes(n, d):
        return 200 + n * {2: 6, 3: 30, 4: 180, 5: 600}[d]
    return 300 + 20 * d**2 + n * (20 + d)


def descend(
    points: Array,
    rounds: int,
    rng: np.random.Generator,
    *,
    steps: tuple[float, float] = (0.15, 0.01),
    sharpness: tuple[float, float] = (10, 60),
    slack: float | None = None,
) -> tuple[Array, float]:
    """Adam on a soft maximum of the holes' radii. Returns the points and their radius.

    Steps (shares of the radius) and sharpness go geometrically from the first value to the last.
    A blunt maximum rearranges the points, and a sharp one polishes them. With `slack`, each axis
    stays that close to even spacing. Where holes are sampled, the radius is a rough lower bound.
    """
    n, d = points.shape
    listed = lists_holes(n, d)
    best, least = points, np.inf
    drift, power = np.zeros((n, d)), np.zeros((n, 1))
    centres = np.empty((0, d))
    schedule = zip(np.geomspace(*steps, rounds), np.geomspace(*sharpness, rounds), strict=True)
    for count, (step, sharp) in enumerate(schedule, start=1):
        if slack is not None:
            even = evenly_spaced(points)
            points = even + np.clip(points - even, -slack, slack)
        centres, constraints = all_holes(points) if listed else _sample_holes(points, centres, rng)
        offsets = centres - points[constraints.min(axis=1)]
        radii = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        radius = float(radii.max())
        if radius < least or not listed:  # a sampled radius may be low by luck
            best, least = points, radius
        weights = np.exp(sharp * (radii / radius - 1))
        large = weights > 1e-4
        pull = _pull(points, centres[large], constraints[large], weights[large] / weights.sum())
        drift += 0.3 * (pull - drift)
        power += max(0.1, 1 / count) * ((pull**2).sum(axis=1, keepdims=True) - power)
        scale = np.sqrt(power + 0.1 * power.mean()) + 1e-30
        points = np.clip(points + step * radius * drift / scale, 0, 1)
    return best, least


def evenly_spaced(points: Array) -> Array:
    """The Latin hypercube with the same order on each axis."""
    ranks = points.argsort(axis=0, kind="stable").argsort(axis=0)
    return (ranks + 0.5) / len(points)


def _sample_holes(points: Array, known: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Climb from the emptiest of some random places and of the last round's holes."""
    d = points.shape[1]
    places = np.vstack([known[::2], corners(d, 512, rng), scatter(1024, d, rng)])
    return climb(points, places[np.argsort(-nearest(places, points)[0], kind="stable")[:WALKERS]])


def _pull(points: Array, centres: Array, constraints: Array, weights: Array) -> Array:
    """The direction for each point in which the weighted squared radii fall fastest.

    A point's share in a hole is its Lagrange multiplier there: away from the faces, the
    barycentric coordinate of the hole's centre.
    """
    n, d = points.shape
    normals = constraint_normals(points - 0.5)[constraints]
    uphill = np.column_stack([2 * centres - 1, np.ones(len(centres))])
    # The ridge settles ties, where more constraints meet than a vertex needs.
    gram = normals @ normals.transpose(0, 2, 1) + 1e-11 * np.eye(d + 1)
    shares = np.linalg.solve(gram, normals @ uphill[:, :, None])[:, :, 0]
    shares = np.maximum(shares, 0) * (constraints < n)
    shares *= (weights / (shares.sum(axis=1) + 1e-30))[:, None]
    holes, places = np.nonzero(shares)
    rows = constraints[holes, places]
    pull = np.zeros((n, d))
    np.add.at(pull, rows, shares[holes, places, None] * (centres[holes] - points[rows]))
    return pull
