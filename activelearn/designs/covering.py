"""Choose rows of a cloud that leave none of its rows far away."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from activelearn.arrays import Array, one_thread
from activelearn.designs.checks import as_points
from activelearn.designs.distances import farthest_first, nearest
from activelearn.errors import ActiveLearnError, whole_number

MAX_CHOSEN = 20_000
ROUNDS = 8
WORK = 2_400_000_000  # about a second's arithmetic; past it, a random part stands for the cloud


def cover(
    cloud: ArrayLike, n: int, rng: np.random.Generator, fixed: ArrayLike | None = None
) -> Array:
    """Indices of n distinct rows that, with the `fixed` points, cover the cloud closely.

    Each prefix of the answer is well spread. A row equal to a fixed or a chosen point is taken
    only when no other is left. The limits are 1,000,000 rows and n = 20,000.
    """
    rows = as_points("cloud", cloud)
    n = whole_number("n (the rows to choose from the cloud)", n, 0, min(len(rows), MAX_CHOSEN))
    if n == 0:
        return np.empty(0, dtype=int)
    with one_thread():
        gaps = _gaps(rows, fixed)
        part = _part(rows, gaps, max(_affordable_rows(n, rows.shape[1]), 3 * n), rng)
        rows, gaps = rows[part], gaps[part]
        chosen = _improve(rows, gaps, farthest_first(rows, n, gaps), rng)
        indices: Array = part[chosen[farthest_first(rows[chosen], n, gaps[chosen])]]
    return indices


def _affordable_rows(n: int, d: int) -> int:
    """How many rows can be measured against n points."""
    return WORK // (n * (d + 4))


def _gaps(rows: Array, fixed: ArrayLike | None) -> Array:
    if fixed is None or np.size(fixed) == 0:
        return np.full(len(rows), np.inf)
    placed = as_points("fixed", fixed)
    if placed.shape[1] != rows.shape[1]:
        raise ActiveLearnError(
            f"fixed has {placed.shape[1]} columns and cloud has {rows.shape[1]}. They must agree."
        )
    return nearest(rows, placed)[0]


def _part(rows: Array, gaps: Array, size: int, rng: np.random.Generator) -> Array:
    """Up to `size` rows in random order, with repeats of other points the first to be left out."""
    order = rng.permutation(len(rows))
    if len(rows) <= size:
        return order
    repeat = np.ones(len(rows), dtype=bool)
    repeat[np.unique(rows[order], axis=0, return_index=True)[1]] = False
    return order[np.argsort(repeat | (gaps[order] == 0), kind="stable")[:size]]


def _improve(rows: Array, gaps: Array, chosen: Array, rng: np.random.Generator) -> Array:
    """Lloyd minimax: move each choice to the row nearest the centre of its cell's smallest ball."""
    n = len(chosen)
    best, least = chosen, np.inf
    for _ in range(min(ROUNDS, _affordable_rows(n, rows.shape[1]) // len(rows))):
        distances, cells = nearest(rows, rows[chosen])
        radius = np.minimum(distances, gaps).max()
        if radius <= least:
            best, least = chosen, radius
        members = np.flatnonzero(distances < gaps)
        if radius == 0 or len(members) == 0:
            break
        members = members[: max(4000, 30 * n)]  # the rows are in random order
        cells = cells[members]
        misses = _off_centre(rows[members], cells, n)
        order = np.lexsort((misses, cells))
        occupied, firsts = np.unique(cells[order], return_index=True)
        moved = chosen.copy()
        moved[occupied] = members[order[firsts]]
        if np.array_equal(moved, chosen) or len(np.unique(moved)) < n:
            break
        chosen = moved
    return best


def _off_centre(rows: Array, cells: Array, n: int) -> Array:
    """Squared distances to the centres of the cells' smallest balls, by Lawson's reweighting."""
    weights = np.ones(len(rows))
    means = csc_array((weights, cells, np.arange(len(rows) + 1)), shape=(n, len(rows)))
    for _ in range(8):
        means.data = weights / np.bincount(cells, weights)[cells]
        offsets = rows - (means @ rows).take(cells, axis=0)
        squares: Array = np.einsum("ij,ij->i", offsets, offsets)
        weights = means.data * squares + 1e-300
    return squares
