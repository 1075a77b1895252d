"""Algorithm 1 of Gandar, Loosli and Deffuant (2010): near neighbours push each other apart."""

import math
import zlib
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.designs.checks import MAX_ARRANGED, in_cube
from activelearn.designs.classic import halton
from activelearn.designs.distances import spread_order
from activelearn.errors import ActiveLearnError, whole_number

ROUNDS, MAX_ROUNDS = 200, 100_000
MAX_PAIRS = 5_000_000
WORK = 200_000_000  # distances that a design may look at: a few seconds


def spring(
    points: ArrayLike, *, rounds: int = ROUNDS, step: float = 0.2, edge_rule: bool = True
) -> Array:
    """The points, in their order, after pushing each other apart in the unit cube.

    Points nearer than n^(-1/d) repel, and all stay a quarter of that from the faces. `step` is the
    share of the paper's move that is made: at 1, the points oscillate. With `edge_rule`, each
    edge of the cube that holds more than n^(1/d) points, rounded up, sends one to the middle.

    A round depends on its points alone, so k calls of one round equal one call of k rounds.
    Dispersion usually falls, but not in every round. The limit is 20,000 points.
    """
    moved = in_cube(points, MAX_ARRANGED).copy()
    rounds = whole_number("rounds", rounds, 0, MAX_ROUNDS)
    if isinstance(step, bool) or not isinstance(step, Real) or not 0 < float(step) <= 1:
        raise ActiveLearnError(f"step must be a number above 0 and at most 1, not {step!r}.")
    if not isinstance(edge_rule, bool | np.bool_):
        raise ActiveLearnError(f"edge_rule must be True or False, not {edge_rule!r}.")
    n, d = moved.shape
    reach = n ** (-1 / d)
    if n * (n - 1) // 2 > MAX_PAIRS:
        tree = KDTree(moved)
        if (pairs := (tree.count_neighbors(tree, reach) - n) // 2) > MAX_PAIRS:
            raise ActiveLearnError(
                f"points has {pairs:,} pairs nearer than {reach:.3g}; the limit is {MAX_PAIRS:,}. "
                "Scale the points so that they span the unit cube."
            )
    for _ in range(rounds):
        rng = np.random.default_rng(zlib.crc32(moved.tobytes()))
        moved = np.clip(moved + step * _pushes(moved, reach), reach / 4, 1 - reach / 4)
        if edge_rule:
            _thin_edges(moved, reach, rng)
        _part_twins(moved, reach, rng)
    return moved


def spring_design(n: int, d: int, rng: np.random.Generator) -> Array:
    rounds = int(np.clip(WORK // (n * min(n, 4 * 3**d)), 1, ROUNDS))
    return spread_order(spring(halton(n, d, rng), rounds=rounds), rng)


def _pushes(points: Array, reach: float) -> Array:
    first, second = KDTree(points).query_pairs(reach, output_type="ndarray").T
    offsets = points[first] - points[second]
    lengths = np.linalg.norm(offsets, axis=1)
    forces = offsets * np.where(lengths < reach, 1 - lengths / (2 * reach), 0)[:, None]
    n = len(points)
    return np.column_stack([np.bincount(first, f, n) - np.bincount(second, f, n) for f in forces.T])


def _thin_edges(points: Array, reach: float, rng: np.random.Generator) -> None:
    """A point is on an edge when all its other coordinates are held at the margin."""
    d = points.shape[1]
    most = math.ceil(1 / reach - 1e-9)
    high = points >= 1 - reach / 4
    free = ~high & (points > reach / 4)
    near = np.flatnonzero(free.sum(axis=1) <= 1)
    if len(near) <= most:
        return
    for axis in range(d):
        rows = near[~np.delete(free[near], axis, axis=1).any(axis=1)]
        edges = np.delete(high[rows], axis, axis=1) @ 2 ** np.arange(d - 1)
        names, counts = np.unique(edges, return_counts=True)
        for edge in names[counts > most]:
            row = rng.choice(rows[edges == edge])
            points[row] = rng.uniform(0.25, 0.75, d)
            near = near[near != row]


def _part_twins(points: Array, reach: float, rng: np.random.Generator) -> None:
    """Equal points, as corners make them, exert no force on each other and would never part."""
    order = np.lexsort(points.T)
    twins = order[1:][(np.diff(points[order], axis=0) == 0).all(axis=1)]
    inwards = np.where(points[twins] < 0.5, 1, -1)
    points[twins] += inwards * rng.uniform(0.02, 0.2, inwards.shape) * reach
