"""Where the outcome changes along one parameter."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.maps.boundary import RULED_OUT, bisect, feasible_codes
from activelearn.maps.map import Map
from activelearn.maps.slices.panels import choose_slices
from activelearn.maps.slices.planes import Plane, components
from activelearn.space import Real

_NODES = 1025  # chosen; the results are nodes too, and mark any narrower region
_DIGITS = 3  # of the range; chosen. A value has more only to stay between its two results.


@dataclass(frozen=True)
class Change:
    """Going up along `parameter`, the map's outcome turns from `before` to `after` at `value`.

    If the parameter is `stepped`, that is the first step with the new outcome. `low` and `high`
    are the values of the nearest results on either side, if there are any.
    """

    parameter: str
    unit: str | None
    value: float
    stepped: bool
    before: Any
    after: Any
    low: float | None
    high: float | None

    def __str__(self) -> str:
        unit = f" {self.unit}" if self.unit else ""
        sign = "=" if self.stepped else "of about"
        words = (
            f"The outcome changes from {self.before} to {self.after} at {self.parameter} {sign} "
            f"{self.value:.12g}{unit}"
        )
        if self.low is None or self.high is None:
            return f"{words}, beyond the last result."
        return f"{words}. The nearest results are at {self.low:.12g} and {self.high:.12g}{unit}."


def changes(map_: Map) -> tuple[Change, ...]:
    """Empty unless the space is a line: one free parameter, or a mixture of two."""
    space = map_.space
    free = set(space.names) - set(space.fixed)
    if len(free) - bool(free & set(components(space))) != 1 or len(map_.classes) < 2:
        return ()
    (plane,) = choose_slices(map_, None, None).planes
    return tuple(change for _, change in changes_along(map_, plane))


def changes_along(map_: Map, strip: Plane) -> list[tuple[float, Change]]:
    """Each change on a slice with one axis, in order, after its place as a fraction of the axis."""
    space, (name,) = map_.space, strip.axes
    parameter, column = space.parameters[name], space.names.index(name)
    if not isinstance(parameter, Real) or len(map_.classes) < 2:
        return []
    codes_at = feasible_codes(map_, space.domain)

    def classify(fractions: Array) -> Array:
        points = strip.lift(fractions.ravel(), fractions.ravel())
        points[:, column] = parameter.snap(points[:, column])
        return codes_at(points)

    told = np.clip(strip.project(map_.results.points)[0], 0, 1)
    nodes = np.unique(np.append(np.linspace(0, 1, _NODES), told))
    starts = np.flatnonzero(np.diff(classify(nodes)))
    if not len(starts):
        return []
    near, far = bisect(classify, nodes[starts, None], nodes[starts + 1, None])
    values = parameter.from_unit(strip.lift(far[:, 0], far[:, 0])[:, column]).tolist()
    results = parameter.position(map_.results.points[:, column])
    stepped, found = parameter.step is not None, []
    for place, value, *codes in zip(far[:, 0], values, classify(near), classify(far), strict=True):
        if RULED_OUT in codes:
            continue
        sides = results[told < place], results[told >= place]
        low = float(sides[0].max()) if len(sides[0]) else None
        high = float(sides[1].min()) if len(sides[1]) else None
        scale = value if parameter.log else parameter.high - parameter.low
        decimals = _DIGITS - 1 - int(np.floor(np.log10(scale)))
        if low is not None and high is not None and high > low:
            decimals = max(decimals, 1 - int(np.floor(np.log10(high - low))))
        value, low, high = (_rounded(each, decimals, stepped) for each in (value, low, high))
        before, after = (map_.classes[code] for code in codes)
        change = Change(name, parameter.unit, value, stepped, before, after, low, high)
        found.append((float(place), change))
    return found


def _rounded(value: float | None, decimals: int, exact: bool) -> Any:
    if value is None:
        return None
    return float(f"{value:.12g}") if exact else round(value, decimals) + 0.0
