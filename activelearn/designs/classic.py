"""The textbook designs: grids, low-discrepancy sets, Latin hypercubes and farthest points."""

import math
from itertools import count

import numpy as np
from scipy.stats import qmc

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first, nearest, spread_order
from activelearn.designs.holes import corners, scatter


def random(n: int, d: int, rng: np.random.Generator) -> Array:
    return rng.random((n, d))


def sobol(n: int, d: int, rng: np.random.Generator) -> Array:
    # scipy warns unless it is asked for a power of two.
    points: Array = qmc.Sobol(d, rng=rng).random_base2((n - 1).bit_length())
    return points[:n]


def halton(n: int, d: int, rng: np.random.Generator) -> Array:
    points: Array = qmc.Halton(d, rng=rng).random(n)
    return points


def faure(n: int, d: int, rng: np.random.Generator) -> Array:
    """Powers of Pascal's matrix in a prime base, under Matoušek's linear scrambling."""
    base = next(b for b in count(max(d, 2)) if all(b % k for k in range(2, b)))
    places = math.ceil(32 / math.log2(base))
    used = next(m for m in count(1) if base**m >= n)
    digits = np.arange(n)[:, None] // base ** np.arange(used) % base
    pascal = np.array([[math.comb(j, i) % base for j in range(places)] for i in range(places)])
    generator = np.eye(places, dtype=int)
    # Whole numbers, so that sums do not depend on n. NumPy 1 on Windows would give them 32 bits.
    weights = base ** np.arange(places, dtype=np.int64)[::-1]
    points = np.empty((n, d))
    for axis in range(d):
        scramble = np.tril(rng.integers(base, size=(places, places)), -1)
        scramble += np.diag(rng.integers(1, base, places))
        shift = rng.integers(base, size=places)
        points[:, axis] = ((digits @ (scramble @ generator)[:, :used].T + shift) % base) @ weights
        generator = pascal @ generator % base
    return points / float(base**places)


def hammersley(n: int, d: int, rng: np.random.Generator) -> Array:
    even = (np.arange(n)[:, None] + 0.5) / n
    return _ordered(np.hstack([even, halton(n, d - 1, rng)]) if d > 1 else even)


def lhs(n: int, d: int, rng: np.random.Generator) -> Array:
    return _ordered(qmc.LatinHypercube(d, rng=rng).random(n))


def grid(n: int, d: int, rng: np.random.Generator) -> Array:
    return _grid(n, d, 0.0, rng)


def sukharev(n: int, d: int, rng: np.random.Generator) -> Array:
    return _grid(n, d, 0.5, rng)


def farthest(n: int, d: int, rng: np.random.Generator) -> Array:
    """The centre, then always the candidate farthest from the points so far.

    Candidates are drawn afresh whenever the points double, so they do not depend on n.
    """
    points = np.full((1, d), 0.5)
    while len(points) < n:
        stage = max(len(points), 63)
        size = int(np.clip(64 * stage, 8192, 30_000))
        cloud = np.vstack([corners(d, 256, rng), scatter(size, d, rng), rng.random((stage, d))])
        points = _extended(points, cloud, min(stage, n - len(points)))
    return points


def _grid(n: int, d: int, margin: float, rng: np.random.Generator) -> Array:
    """The fullest even grid, with spare points in its gaps. `margin` is in layer spacings."""
    if n == 1:
        return np.full((1, d), 0.5)
    if n < 2**d:  # a whole grid would leave some axes unexplored
        nodes = (corners(d, max(4096, 2 * n), rng) + margin) / (1 + 2 * margin)
        nodes = rng.permutation(nodes)
        return np.asarray(nodes[farthest_first(nodes, n)])
    layers = np.full(d, int(n ** (1 / d) + 1e-9))
    for axis in range(d):
        if layers.prod() // layers[axis] * (layers[axis] + 1) <= n:
            layers[axis] += 1
    nodes = (np.indices(tuple(layers)).reshape(d, -1).T + margin) / (layers - 1 + 2 * margin)
    if spare := n - len(nodes):
        # Halfway between neighbouring layers, so that no spare point leaves the grid's box.
        cells = np.indices(tuple(layers - 1)).reshape(d, -1).T + 0.5
        anywhere = rng.random((max(2048, 2 * spare), d)) * (layers - 1)
        cloud = (np.vstack([rng.permutation(cells), anywhere]) + margin) / (layers - 1 + 2 * margin)
        nodes = _extended(nodes, cloud, spare)
    return spread_order(nodes, rng)


def _extended(points: Array, cloud: Array, more: int) -> Array:
    return np.vstack([points, cloud[farthest_first(cloud, more, nearest(cloud, points)[0])]])


def _ordered(points: Array) -> Array:
    return np.asarray(points[farthest_first(points, len(points))])
