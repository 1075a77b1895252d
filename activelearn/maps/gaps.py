"""A large box that no call has entered: where a region could still hide, in the user's units.

A ball's radius means little to a person, and in many dimensions it exceeds every range. A box
can be read off axis by axis, and has a share of the space.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first, nearest
from activelearn.maps.map import Map
from activelearn.space import Choice, Parameter, Space

STARTS = 24  # empty places round which boxes are tried; tried out
SAME = 1e-9
COUNTED = 32_768  # feasible points on which a share is counted
MARGIN = 0.03  # of an axis's feasible span: how far a region may reach past its probes
Cut = tuple[int, Array, Array]  # an axis, the call that is shut out, and the side that stays


@dataclass(frozen=True)
class Gap:
    """The feasible points of a box, none of them called.

    A parameter that is not named may have any value that the rules allow.

    Attributes
    ----------
    share : their fraction of the feasible region.
    ranges : the lowest and the highest value, both included, of numeric parameters.
    choices : the values of the others.
    """

    share: float
    ranges: dict[str, tuple[float, float]]
    choices: dict[str, tuple[Any, ...]]


def widest_gap(map_: Map) -> Gap | None:
    """The largest of the boxes around the emptiest places; None if every point was tried."""
    domain = map_.space.domain
    tried = np.vstack([map_.results.points, map_.results.errored])
    tried = tried[map_.space.within(tried)]
    if not len(tried):
        return _with_fixed(map_.space, Gap(1.0, {}, {}))
    distances = nearest(domain.features(map_.probes), domain.features(tried))[0]
    # The emptiest places may all lie in one sharp corner, which holds little. So spread the starts.
    rows = farthest_first(domain.features(map_.probes), min(STARTS, len(distances)), distances)
    starts = map_.probes[[row for row in rows if distances[row] > SAME]]
    if not len(starts):
        return None
    boxes = [_cuts_around(start, tried, map_.probes, domain.ordered) for start in starts]
    cuts = max(boxes, key=lambda box: int(_kept(map_.probes, box, domain.ordered).sum()))
    return _described(map_.space, cuts, starts)


def _with_fixed(space: Space, gap: Gap) -> Gap:
    """Fixed parameters are named, since calls may have been made at their other values."""
    for name, value in space.fixed.items():
        if isinstance(space.parameters[name], Choice):
            gap.choices[name] = (value,)
        else:
            gap.ranges[name] = (value, value)
    return gap


def _described(space: Space, cuts: list[Cut], starts: Array) -> Gap:
    """The box, shrunk to where its feasible points lie."""
    domain = space.domain
    # Fresh points, because the box was chosen for holding many of the probes.
    cloud = domain.listed
    if cloud is None:
        cloud = np.vstack([domain.cloud(COUNTED, np.random.default_rng(1)), starts])
    inside = cloud[_kept(cloud, cuts, domain.ordered)]
    gap, counted = Gap(0.0, {}, {}), np.ones(len(cloud), dtype=bool)
    for axis, (name, parameter) in enumerate(space.parameters.items()):
        column, whole = inside[:, axis], cloud[:, axis]
        own = [(point[axis], side[axis]) for cut, point, side in cuts if cut == axis]
        if isinstance(parameter, Choice):
            if own or not np.isin(whole, column).all():
                gap.choices[name] = tuple(parameter.from_unit(np.unique(column)))
                counted &= np.isin(whole, column)
            continue
        margin = 0 if parameter.step or space.has_candidates else MARGIN * np.ptp(whole)
        low = max(column.min() - margin, 0, *(at + SAME for at, side in own if side > 0))
        high = min(column.max() + margin, 1, *(at - SAME for at, side in own if side < 0))
        near = 2 * MARGIN * np.ptp(whole)
        if not own and low <= whole.min() + near and high >= whole.max() - near:
            continue
        if space.has_candidates:
            first, last = space.decode(inside[[column.argmin(), column.argmax()]])
            gap.ranges[name] = first[name], last[name]
        else:
            gap.ranges[name] = _readable(parameter, np.array([low, high]))
        low, high = parameter.to_unit(gap.ranges[name])
        counted &= (whole >= low - SAME) & (whole <= high + SAME)
    return _with_fixed(space, Gap(float(counted.mean()), gap.ranges, gap.choices))


def _cuts_around(centre: Array, tried: Array, cloud: Array, ordered: Array) -> list[Cut]:
    """Each call, nearest first, is shut out by the cut that loses the least of the cloud."""
    cuts, axes = [], cloud.T.copy()  # numpy is many times quicker along long rows
    inside = tried[np.argsort(np.linalg.norm(tried - centre, axis=1))]
    while len(inside):
        point = inside[0]
        side = np.sign(np.where(np.abs(centre - point) > SAME, centre - point, 0))
        clear = _clear(axes.T, point, side, ordered) & (side != 0)
        axis = int(clear.sum(axis=0).argmax())
        cuts.append((axis, point, side))
        if not clear[:, axis].any():
            break
        axes = axes.compress(clear[:, axis], axis=1)
        inside = inside[_clear(inside, point, side, ordered)[:, axis]]
    return cuts


def _kept(points: Array, cuts: list[Cut], ordered: Array) -> Array:
    kept = np.ones(len(points), dtype=bool)
    for axis, point, side in cuts:
        kept &= _clear(points[:, axis], point[axis], side[axis], ordered[axis])
    return kept


def _clear(values: Array, point: Array, side: Array, ordered: Array) -> Array:
    """Axis by axis, whether values lie on that side of the point, or are another choice."""
    offsets = values - point
    return np.asarray(np.where(ordered, offsets * side, np.abs(offsets)) > SAME)


def _readable(parameter: Parameter, ends: Array) -> tuple[float, float]:
    """The ends in the user's units, rounded inwards so that the box stays empty."""
    assert not isinstance(parameter, Choice)
    low, high = parameter.from_unit(ends).tolist()
    if parameter.step is not None or low == high:
        return low, high

    def rounded(value: float, inwards: int) -> float:
        if value in (parameter.low, parameter.high):
            return value
        scale = min(high - low, value) if parameter.log else high - low
        digits = -math.floor(math.log10(scale / 30))
        return float(round(inwards * math.ceil(inwards * value * 10**digits) / 10**digits, digits))

    return rounded(low, 1), rounded(high, -1)
