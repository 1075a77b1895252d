"""A map's boundary, found by bisection on the model: as even points, or as lines on a plane."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from contourpy import contour_generator
from scipy import ndimage
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first, nearest
from activelearn.errors import warn
from activelearn.maps.map import Map
from activelearn.space import Domain

RULED_OUT = -1  # in place of a class code
HALVINGS = 36  # 2**-36 is 1e-11 of a range, well under SAME
ROUGH_HALVINGS = 8  # chosen: near enough to pick evenly spread points, which alone are refined
SAME = 1e-7  # chosen: points that are nearer in the unit cube are one
APART = 1000  # so that the nearest point with the same choices is nearer than any with others
Lift = Callable[[Array], Array]  # from places in the unit square to points of the unit cube
CELLS = 64  # along each side, before any is halved; chosen, as the results mark smaller islands
FEWEST = 4  # points on a line: a closed one needs as many to enclose anything
LINES = 25  # kept however few points are asked for; chosen, for a few on each panel
TIED = 1e-9  # chosen: probabilities that are nearer differ by rounding


class Crossings(NamedTuple):
    points: Array  # (n, d), in unit coordinates
    codes: Array  # (n, 2): the classes that meet there, the lower first


def feasible_codes(map_: Map, domain: Domain) -> Callable[[Array], Array]:
    """Gives each point its class, taking classes that the map cannot tell apart as one."""
    merged = merge_ties(map_)

    def classify(points: Array) -> Array:
        codes, inside = np.full(len(points), RULED_OUT), domain.contains(points)
        codes[inside] = merged[map_.codes(points[inside])]
        return codes

    return classify


def merge_ties(map_: Map) -> Array:
    """Each class's code, shared by those equally likely everywhere: only rounding parts them."""
    merged = np.arange(max(len(map_.classes), 1))
    if len(merged) == 1:
        return merged
    chances = map_.probabilities(np.vstack([map_.probes[:256], map_.results.points]))
    leading = np.flatnonzero((chances > chances.max(axis=1, keepdims=True) - TIED).any(axis=0))
    for first, second in combinations(leading, 2):
        if np.abs(chances[:, first] - chances[:, second]).max() < TIED:
            merged[second] = merged[first]
    return merged


def bisect(
    classify: Callable[[Array], Array], near: Array, far: Array, halvings: int = HALVINGS
) -> tuple[Array, Array]:
    """Draw each pair together. `near` keeps its class, and `far` has another."""
    own = classify(near)
    for _ in range(halvings):
        middle = (near + far) / 2
        same = (classify(middle) == own)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return near, far


def even_crossings(map_: Map, domain: Domain, n: int) -> Crossings:
    """At most `n` evenly spread points within `domain`, which may be a slice of the map's."""
    classify = feasible_codes(map_, domain)

    def closer(near: Array, far: Array, halvings: int) -> tuple[Array, Array]:
        near, far = bisect(classify, near, far, halvings)
        met = classify(far) != RULED_OUT
        return near[met], far[met]

    # The results find islands that are too small for the cloud.
    cloud = (domain.wide_sample if domain.distributed else domain.cloud)(
        max(4096, 4 * n), np.random.default_rng(0)
    )
    cloud = np.vstack([cloud, map_.results.points])
    cloud = cloud[domain.contains(cloud)]
    near, far = closer(*_pairs(cloud, classify(cloud), domain.ordered), ROUGH_HALVINGS)
    if len(near):
        rows = farthest_first(domain.features(near), min(n, len(near)))
        near, far = closer(near[rows], far[rows], HALVINGS - ROUGH_HALVINGS)
    # Along one axis, every pair ends at one of a few points.
    rows = np.unique(np.round(near / SAME), axis=0, return_index=True)[1]
    doubles = KDTree(near[rows]).query_pairs(SAME, output_type="ndarray")[:, 1]
    rows = np.delete(rows, doubles)
    return Crossings(near[rows], np.sort([classify(near[rows]), classify(far[rows])], axis=0).T)


def _pairs(cloud: Array, codes: Array, ordered: Array) -> tuple[Array, Array]:
    """Each point with the nearest of another class. No point lies between two choices."""
    places, partners = cloud * np.where(ordered, 1, APART), np.arange(len(cloud))
    for code in np.unique(codes):
        own, others = codes == code, np.flatnonzero(codes != code)
        if len(others):
            partners[own] = others[nearest(places[own], places[others])[1]]
    paired = (codes != codes[partners]) & (cloud == cloud[partners])[:, ~ordered].all(axis=1)
    return cloud[paired], cloud[partners[paired]]


def trace(map_: Map, lift: Lift, seeds: Array, n: int) -> list[Crossings]:
    """Dense lines, each between one pair of classes. A closed one ends with its first point.

    `seeds` are places that may stand on islands smaller than a cell.
    """
    codes_at = feasible_codes(map_, map_.space.domain)

    def classify(places: Array) -> Array:
        return codes_at(lift(places))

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
    """About `n` points in all, evenly spaced. A line keeps its ends, or is left empty."""
    steps = [np.linalg.norm(np.diff(line.points, axis=0), axis=1) for line in lines]
    lengths = np.array([step.sum() for step in steps])
    longest = np.argsort(-lengths)[: max(n // FEWEST, LINES)]
    if len(longest) < len(lines):
        warn(
            f"The boundary is in {len(lines):,} pieces, and the table has the {len(longest):,} "
            "longest. Ask for more points to get more of them."
        )
    total = lengths[longest].sum() or 1
    thinned = [Crossings(line.points[:0], line.codes[:0]) for line in lines]
    for index in longest:
        line, along = lines[index], np.append(0, np.cumsum(steps[index]))
        marks = np.linspace(0, along[-1], max(round(n * along[-1] / total), FEWEST))
        rows = np.unique(np.rint(np.interp(marks, along, np.arange(len(along)))).astype(int))
        thinned[index] = Crossings(line.points[rows], line.codes[rows])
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
