"""The rivals of dispersion: separation and star discrepancy."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.designs.checks import MAX_ARRANGED, MAX_POINTS, in_cube
from activelearn.designs.distances import TREE_DIM
from activelearn.errors import ActiveLearnError

MAX_COUNTED = 100_000  # in the plane, the work grows as the square of the points
WORK = 4_000_000  # coordinates times the boxes that are improved side by side


def separation(points: ArrayLike, walls: bool = False) -> float:
    """The least distance between two points in the unit cube. Larger is better.

    With `walls`, a point's distance to the nearest face counts too. The limit is 1,000,000
    points, or 20,000 above 10 dimensions.
    """
    checked = in_cube(points, MAX_POINTS)
    if checked.shape[1] > TREE_DIM:
        in_cube(checked, MAX_ARRANGED)
    if len(checked) == 1 and not walls:
        raise ActiveLearnError("points has one row. Separation needs two, or walls=True.")
    if len(np.unique(checked, axis=0)) < len(checked):
        return 0.0
    tree = KDTree(checked)
    # A few points' neighbours bound the answer, which prunes the search for all the others.
    bound = tree.query(checked[:256], k=2)[0][:, 1].min()
    least = min(bound, tree.query(checked, k=2, distance_upper_bound=bound)[0][:, 1].min())
    return float(min(least, checked.min(), 1 - checked.max()) if walls else least)


def star_discrepancy(points: ArrayLike) -> float:
    """The largest gap between a box's volume and its share of the points, over boxes [0, y).

    Exact in 1 and 2 dimensions. Above that it is a lower bound: the gap of the worst box that a
    repeatable search finds. The limit is 100,000 points.
    """
    checked = in_cube(points, MAX_COUNTED)
    n, d = checked.shape
    if d == 1:
        return float(0.5 / n + np.abs(np.sort(checked[:, 0]) - (np.arange(n) + 0.5) / n).max())
    if d == 2:
        return _sweep(checked)
    return max(_search(checked, closed) for closed in (False, True))


def _sweep(points: Array) -> float:
    """Widen the box point by point, and try every height that a point inside it has.

    Ties need no care: the last of equal values gives a closed box's count, the first an open one's.
    """
    n = len(points)
    shares = np.arange(n + 1) / n
    heights = np.ones(n + 1)  # sorted: those of the points inside, then 1
    worst = 0.0
    for inside, (x, y) in enumerate(points[points[:, 0].argsort()]):
        worst = max(worst, (x * heights[: inside + 1] - shares[: inside + 1]).max())
        place = heights[:inside].searchsorted(y)
        heights[place + 1 : inside + 1] = heights[place:inside]
        heights[place] = y
        worst = max(worst, (shares[1 : inside + 2] - x * heights[: inside + 1]).max())
    return float(max(worst, (heights - shares).max()))


def _search(points: Array, closed: bool) -> float:
    """Improve random boxes, shake the best, and repeat. Closed ones hold too many, open too few."""
    n, d = points.shape
    rng = np.random.default_rng(0)
    count = int(np.clip(WORK // (4 * n * d), 4, 256))
    orders = points.argsort(axis=0).T
    boxes = rng.random((count, d)) ** (rng.uniform(0.3, 3, (count, 1)) / d)
    worst = 0.0
    for _ in range(4):
        gaps = _improve(points, orders, boxes, closed, rng)
        worst = max(worst, float(gaps.max()))
        distinct = np.unique(-gaps, return_index=True)[1]
        parents = boxes[rng.choice(distinct[: 1 + count // 4], count)]
        boxes = np.clip(parents + rng.normal(0, 0.3, (count, d)) * rng.random((count, 1)), 0.01, 1)
    return worst


def _improve(
    points: Array, orders: Array, boxes: Array, closed: bool, rng: np.random.Generator
) -> Array:
    """Move each side of each box in turn to its best place. Returns the boxes' gaps."""
    n, d = points.shape
    beyond = np.greater if closed else np.greater_equal
    misses = np.zeros((len(boxes), n), dtype=np.int8)  # the axes on which a point is outside
    for axis in range(d):
        misses += beyond(points[:, axis], boxes[:, axis, None])
    for axis in np.tile(rng.permutation(d), 3):
        values, order = points[:, axis], orders[axis]
        misses -= beyond(values, boxes[:, axis, None])
        sides = np.append(values[order], 1)
        counts = np.zeros((len(boxes), n + 1))
        np.cumsum(misses[:, order] == 0, axis=1, out=counts[:, 1:])
        held = counts[:, values[order].searchsorted(sides, "right" if closed else "left")] / n
        volumes = np.delete(boxes, axis, axis=1).prod(axis=1, keepdims=True) * sides
        gaps = held - volumes if closed else volumes - held
        boxes[:, axis] = sides[gaps.argmax(axis=1)]
        misses += beyond(values, boxes[:, axis, None])
    return np.asarray(gaps.max(axis=1))
