"""A large box that no call has entered: where a region could still hide, in the user's units.

A ball's radius means little to a person, and in many dimensions it exceeds every range. A box
can be read off axis by axis, and has a share of the space.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.designs.distances import nearest
from activelearn.maps.map import Map
from activelearn.space import Choice, Parameter

TICKS = 4096  # equally likely values along each axis
STARTS = 12
SAME = 1e-9


@dataclass(frozen=True)
class Gap:
    """A box without a call. A parameter that is not named may have any value.

    Attributes
    ----------
    share : its fraction of the space.
    ranges : the lowest and the highest value, both included, of numeric parameters.
    choices : the values of the others.
    """

    share: float
    ranges: dict[str, tuple[float, float]]
    choices: dict[str, tuple[Any, ...]]


def widest_gap(chart: Map) -> Gap | None:
    """The largest of the boxes around the emptiest places; None if every point was tried."""
    domain = chart.space.domain
    tried = np.vstack([chart.results.points, chart.results.errored])
    tried = tried[domain.contains(tried)]
    if not len(tried):
        return Gap(1.0, {}, {})
    ticks = domain.spread(np.tile(np.linspace(0, 1, TICKS)[:, None], domain.dim)).T
    distances = nearest(domain.features(chart.probes), domain.features(tried))[0]
    starts = [row for row in np.argsort(-distances)[:STARTS] if distances[row] > SAME]
    boxes = [_box_around(chart.probes[row], tried, ticks, domain.ordered) for row in starts]
    best = max(boxes, key=_share, default=None)
    if best is None or not _share(best):
        return None
    gap = Gap(_share(best), {}, {})
    for (name, parameter), axis, kept in zip(
        chart.space.parameters.items(), ticks, best, strict=True
    ):
        if kept.all():
            continue
        if isinstance(parameter, Choice):
            gap.choices[name] = tuple(parameter.from_unit(np.unique(axis[kept])))
        else:
            gap.ranges[name] = _readable(parameter, axis[kept][[0, -1]])
    return gap


def _share(box: Array) -> float:
    return float(box.mean(axis=1).prod())


def _box_around(centre: Array, tried: Array, ticks: Array, ordered: Array) -> Array:
    """Which ticks remain once each call, nearest first, is shut out by the cheapest cut."""
    box = np.ones(ticks.shape, dtype=bool)
    inside = tried[np.argsort(np.linalg.norm(tried - centre, axis=1))]
    while len(inside):
        point = inside[0]
        side = np.sign(np.where(np.abs(centre - point) > SAME, centre - point, 0))
        cuts = box & _clear(ticks.T, point, side, ordered).T & (side != 0)[:, None]
        axis = int((cuts.sum(axis=1) / box.sum(axis=1)).argmax())
        box[axis] = cuts[axis]
        if not box[axis].any():
            break
        inside = inside[_clear(inside, point, side, ordered)[:, axis]]
    return box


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
