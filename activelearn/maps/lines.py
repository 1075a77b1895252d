"""A map's boundary on a plane, as ordered lines."""

from collections.abc import Callable

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from activelearn.arrays import Array
from activelearn.maps.boundary import Crossings, bisect, feasible_codes
from activelearn.maps.map import Map

Lift = Callable[[Array], Array]  # from places in the unit square to points of the unit cube
CELLS = 64  # along each side, before any is halved; chosen, as the results mark smaller islands
FEWEST = 4  # points on a line: a closed one needs as many to enclose anything


def trace(map_: Map, lift: Lift, seeds: Array, n: int) -> list[Crossings]:
    """Dense lines, each between one pair of classes. A closed one ends with its first point.

    `seeds` are places that may stand on islands smaller than a cell.
    """

    def classify(places: Array) -> Array:
        return feasible_codes(map_, map_.space.domain, lift(places))

    grid = _survey(classify, seeds, halvings=3 if n <= 400 else 5)
    lines = []
    for code in np.unique(grid[grid >= 0])[:-1]:
        outlines = contour_generator(z=grid == code, line_type="Separate").lines(0.5)
        # Each vertex lies midway between two nodes, of which one is in the class.
        vertices = np.round(2 * np.vstack(outlines)) / 2  # type: ignore[arg-type]
        low, high = np.floor(vertices).astype(int), np.ceil(vertices).astype(int)
        own = (grid[low[:, 1], low[:, 0]] == code)[:, None]
        ends = np.where(own, low, high), np.where(own, high, low)
        near, far = bisect(classify, ends[0] / (len(grid) - 1), ends[1] / (len(grid) - 1), 24)
        breaks = np.cumsum([len(outline) for outline in outlines])[:-1]
        for points, others in zip(
            np.split(lift(near), breaks), np.split(classify(far), breaks), strict=True
        ):
            lines += [
                Crossings(points[run], np.tile([code, others[run[0]]], (len(run), 1)))
                for run in _runs(others, closed=np.array_equal(points[0], points[-1]))
                if others[run[0]] > code  # the other class draws the rest
            ]
    return lines


def thin(lines: list[Crossings], n: int) -> list[Crossings]:
    """About `n` points in all, evenly spaced. Every line keeps its ends."""
    steps = [np.linalg.norm(np.diff(line.points, axis=0), axis=1) for line in lines]
    total = sum(step.sum() for step in steps) or 1
    thinned = []
    for line, step in zip(lines, steps, strict=True):
        along = np.append(0, np.cumsum(step))
        marks = np.linspace(0, along[-1], max(round(n * along[-1] / total), FEWEST))
        rows = np.unique(np.rint(np.interp(marks, along, np.arange(len(along)))).astype(int))
        thinned.append(Crossings(line.points[rows], line.codes[rows]))
    return thinned


def _survey(classify: Callable[[Array], Array], seeds: Array, halvings: int) -> Array:
    """Codes at a grid's nodes, indexed [y, x]. Only those near a change are predicted."""
    grid = np.zeros((CELLS + 1,) * 2, dtype=np.int16)
    doubtful = np.ones(grid.shape, dtype=bool)
    for halving in range(halvings + 1):
        if halving:
            doubtful = ndimage.maximum_filter(grid, 3) != ndimage.minimum_filter(grid, 3)
            columns, rows = np.rint(np.clip(seeds, 0, 1) * (len(grid) - 1)).astype(int).T
            doubtful[rows, columns] = True
            grid, doubtful = (a.repeat(2, 0).repeat(2, 1)[:-1, :-1] for a in (grid, doubtful))
            doubtful = ndimage.maximum_filter(doubtful, 3)
        rows, columns = np.nonzero(doubtful)
        grid[rows, columns] = classify(np.column_stack([columns, rows]) / (len(grid) - 1))
    return grid


def _runs(others: Array, closed: bool) -> list[Array]:
    """The stretches of an outline along which the class on the other side stays the same."""
    runs = np.split(np.arange(len(others)), np.flatnonzero(np.diff(others)) + 1)
    if closed and len(runs) > 1:
        runs[0] = np.append(runs.pop()[:-1], runs[0])
    return runs
