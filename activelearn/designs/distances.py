"""Nearest neighbours, and the farthest-first order."""

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array

BLOCK = 200_000  # entries of a distance table that stay in the cache
TREE_DIM = 10


def nearest(queries: Array, points: Array) -> tuple[Array, Array]:
    """Each query's distance to its nearest point, and that point's row."""
    n, d = points.shape
    if d <= TREE_DIM and n > 8 * 2**d:  # otherwise a tree prunes too little
        distances, rows = KDTree(points).query(queries)
        return distances, rows
    origin = points[0]
    shifted = points - origin
    half_norms = (shifted**2).sum(axis=1) / 2
    rows = np.empty(len(queries), dtype=int)
    step = max(1, BLOCK // len(points))
    for start in range(0, len(queries), step):
        table = (queries[start : start + step] - origin) @ shifted.T
        table -= half_norms
        rows[start : start + step] = table.argmax(axis=1)
    offsets = queries - points[rows]
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets)), rows


def farthest_first(cloud: Array, n: int, gaps: Array | None = None) -> Array:
    """n distinct rows, each the farthest from those before it.

    `gaps` are distances to points placed earlier. Without any, the most central row is first.
    """
    axes = np.ascontiguousarray((cloud - cloud.mean(axis=0)).T)
    norms = (axes**2).sum(axis=0)
    squares = np.full(len(cloud), np.inf) if gaps is None else gaps**2
    row = norms.argmin() if np.isinf(squares[0]) else squares.argmax()
    chosen = np.empty(n, dtype=int)
    for place in range(n):
        chosen[place] = row
        to_row = (-2 * axes[:, row]) @ axes
        to_row += norms
        to_row += norms[row]
        np.minimum(squares, to_row, out=squares)
        squares[row] = -np.inf
        row = squares.argmax()
    return chosen


def spread_order(points: Array, rng: np.random.Generator) -> Array:
    """The points under a random symmetry of the cube, with every prefix well spread."""
    n, d = points.shape
    turned = points[rng.permutation(n)][:, rng.permutation(d)]
    turned = np.where(rng.random(d) < 0.5, 1 - turned, turned)
    ordered: Array = turned[farthest_first(turned, n)]
    return ordered
