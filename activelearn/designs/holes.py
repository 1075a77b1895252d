"""The holes of a point set: vertices of its Voronoi cells, cut off at the cube's faces.

With the origin at the cube's centre, the squared distance from y to the nearest point q is
|y|² + t, where t is the largest number with t + 2 q·y <= |q|² for every q. These inequalities and
the cube's faces bound a polytope in (y, t). A convex function is largest at a vertex, so the
largest empty ball is centred at one. Unlike mirroring the points in the faces, this adds only
2 d constraints, and holds for points outside the cube.
"""

import numpy as np
from scipy.spatial import ConvexHull

from activelearn.arrays import Array
from activelearn.designs.distances import BLOCK


def all_holes(points: Array) -> tuple[Array, Array]:
    """Every vertex, and the d + 1 constraints that meet there.

    Constraints below n are points; n + k and n + d + k are the two faces of axis k.
    """
    n, d = points.shape
    centred = points - 0.5
    norms = (centred**2).sum(axis=1)
    height = 1 + np.sqrt(norms.min())
    slack = norms - norms.min() + height
    # The vertices of a polytope are the facets of its polar. A floor far below closes it.
    polar = np.zeros((n + 2 * d + 1, d + 1))
    polar[:n, :d] = 2 * centred / slack[:, None]
    polar[:n, d] = height / slack
    polar[n:-1, :d] = 2 * np.vstack([np.eye(d), -np.eye(d)])
    polar[-1, d] = -1 / d
    # QJ shakes the input by about 1e-11, alike on every run, which breaks the ties of grids.
    hull = ConvexHull(polar, qhull_options="QJ")
    above_floor = hull.simplices.max(axis=1) < n + 2 * d
    planes = hull.equations[above_floor]
    return np.clip(0.5 - planes[:, :d] / planes[:, -1:], 0, 1), hull.simplices[above_floor]


def climb(points: Array, starts: Array, sides: Array | float = 1.0) -> tuple[Array, Array]:
    """From each start, walk away from the nearest points until a vertex stops the walk.

    Returns the vertices and their constraints, as `all_holes` does. `sides` makes the cube a box.
    """
    half = np.broadcast_to(sides, points.shape[1]) / 2
    step = max(16, BLOCK // len(points))
    walks = [
        _climb(points - half, starts[first : first + step] - half, half)
        for first in range(0, len(starts), step)
    ]
    places, constraints = map(np.vstack, zip(*walks, strict=True))
    return np.clip(places + half, 0, sides), constraints


def constraint_normals(centred: Array) -> Array:
    """The gradient in (y, t) of each constraint: the points, then the faces."""
    n, d = centred.shape
    normals = np.zeros((n + 2 * d, d + 1))
    normals[:n, :d], normals[:n, d] = 2 * centred, 1
    normals[n:, :d] = np.vstack([np.eye(d), -np.eye(d)])
    return normals


def _climb(points: Array, starts: Array, half: Array) -> tuple[Array, Array]:
    (m, d), n = starts.shape, len(points)
    normals = constraint_normals(points)
    bounds = np.concatenate([(points**2).sum(axis=1), half, half])
    slack = bounds - starts @ normals[:, :d].T
    met = slack[:, :n].argmin(axis=1)
    walkers = np.arange(m)
    slack[:, :n] -= slack[walkers, met][:, None]
    places, constraints = starts.copy(), [met]
    basis = np.zeros((m, d, d + 1))  # orthonormal, and spans the constraints met so far
    for count in range(d):
        basis[:, count] = _unit_across(normals[met], basis[:, :count])
        uphill = np.column_stack([2 * places, np.ones(m)])
        heading = _unit_across(uphill, basis[:, : count + 1])
        rates = heading @ normals.T
        np.maximum(slack, 1e-14, out=slack)
        urgency = (rates - 1e-9) / slack  # the margin rules out constraints that run alongside
        met = urgency.argmax(axis=1)
        constraints.append(met)
        rate = rates[walkers, met]
        length = np.divide(slack[walkers, met], rate, out=np.zeros(m), where=rate > 1e-9)
        places += length[:, None] * heading[:, :d]
        rates *= length[:, None]
        slack -= rates
    return places, np.column_stack(constraints)


def _unit_across(vectors: Array, basis: Array) -> Array:
    """The direction of each vector's part at right angles to its basis; zero if it has none."""
    rest = vectors - np.einsum("mk,mkj->mj", np.einsum("mkj,mj->mk", basis, vectors), basis)
    length = np.linalg.norm(rest, axis=1, keepdims=True)
    unit: Array = rest / np.where(length > 1e-10, length, np.inf)
    return unit


def corners(d: int, most: int, rng: np.random.Generator) -> Array:
    """All the cube's corners, or `most` random ones if there are more."""
    codes = np.arange(2**d) if 2**d <= most else rng.choice(2**d, most, replace=False)
    bits: Array = (codes[:, None] >> np.arange(d)) & 1
    return bits.astype(float)


def scatter(m: int, d: int, rng: np.random.Generator) -> Array:
    """Random places to seek holes from. Many lie on faces, where holes are deepest."""
    overhang = rng.random((m, 1)) ** 2 * d / 4
    places: Array = np.clip(0.5 + (rng.random((m, d)) - 0.5) * (1 + 2 * overhang), 0, 1)
    return places
