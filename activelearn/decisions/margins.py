"""Margins: how far each parameter can move from a point before the map's label changes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from activelearn.arrays import Array, one_thread
from activelearn.errors import ActiveLearnError
from activelearn.gp import Draws
from activelearn.maps.map import Map
from activelearn.maps.slices.planes import amounts, component, components, with_amounts
from activelearn.maps.slices.request import check_at
from activelearn.space import Real

NODES = 49  # along a line, and again across the interval each time that it is refined
FINE_NODES = 1025  # on which the end of a line is sought, twice
REFINEMENTS = 4  # at most, each about tenfold
DRAWS = 800  # so that 20 lie in each tail
TAIL = 0.025
ON_LINE = 1e-9  # a result that is nearer to the line lies on it


class Margin(NamedTuple):
    """`value` is NaN where the map's label holds to the end, and so is the interval's far end."""

    parameter: str
    direction: str
    value: float
    low: float
    high: float
    outcome: Any
    end: float  # as far as the parameter can go


class Margins(NamedTuple):
    point: dict[str, Any]
    label: Any
    rows: list[Margin]
    remarks: list[str]


def find_margins(map_: Map, params: Mapping[str, Any]) -> Margins:
    space, point = map_.space, check_point(map_, params)
    unit = map_.encode(point)
    with one_thread():
        code, rows = int(map_.codes(unit)[0]), []
        posterior = map_.classifier.posterior
        draws = Draws(posterior, DRAWS) if posterior else None
        for name, each in space.parameters.items():
            if isinstance(each, Real) and name not in space.fixed:
                rows += [_Line(map_, unit[0], name, end).margin(code, draws) for end in (0, 1)]
    remarks = []
    if len(map_.classes) < 2:
        remarks.append("It is the only outcome so far, so the map shows no change anywhere.")
    elif (doubt := float(map_.doubt(unit)[0])) > TAIL:
        remarks.append(f"The map is only {1 - doubt:.0%} sure of the outcome at the point itself.")
    if map_.errs(unit)[0]:
        remarks.append("Calls near this point gave no answer, so the map only guesses here.")
    remarks += map_.caveats
    return Margins(point, map_.classes[code], rows, remarks)


def check_point(map_: Map, params: Any) -> dict[str, Any]:
    """An operating point. What the study fixes, or a mixture's total leaves, may be left out."""
    space = map_.space
    if not hasattr(params, "keys"):
        space.check(params)
    given = space.fixed | dict(params)
    if sum(name not in given for name in components(space)) == 1:
        given = check_at(space, given)
    point = space.check(given)
    if misfits := space.misfits(point):
        raise ActiveLearnError(f"The operating point is outside the study. {' '.join(misfits)}")
    return point


class _Line:
    """From a point towards one `end` of an axis. Places on it are that axis's unit coordinates."""

    def __init__(self, map_: Map, point: Array, name: str, end: int) -> None:
        self.map, self.space, self.point, self.name = map_, map_.space, point, name
        self.axis, self.parameter = self.space.names.index(name), component(self.space, name)
        self.start, self.sign = float(point[self.axis]), 2 * end - 1
        self.end = float(end)
        nodes = self._nodes(self.start, self.end, FINE_NODES)
        if not (kept := self._allowed(nodes)).all():  # a rule ends the line sooner
            last = max(int(kept.argmin()) - 1, 0)
            nodes = self._nodes(nodes[last], nodes[last + 1], FINE_NODES)
            nodes = nodes[: max(int(self._allowed(nodes).argmin()), 1)]
        self.end = float(nodes[-1])

    def points(self, places: Array) -> Array:
        """The other free components of a mixture make up the total, in their own proportions."""
        space, points = self.space, np.tile(self.point, (len(places), 1))
        points[:, self.axis] = places
        if self.name not in components(space):
            return points
        others = tuple(n for n in components(space) if n not in (self.name, *space.fixed))
        had = amounts(space, self.point[None], others)[0]
        moved = self.parameter.position(places) - self.parameter.position(self.start)
        weights = had if had.sum() > 0 else np.ones(len(others))
        columns = had[:, None] - np.outer(weights / (weights.sum() or 1), moved)
        return with_amounts(space, points, dict(zip(others, columns, strict=True)))

    def _allowed(self, places: Array) -> Array:
        domain, points = self.space.domain, self.points(places)
        # A point that was weighed by hand keeps the rules only nearly, and so does its line.
        exact = domain.contains(self.point[None])[0]
        return domain.contains(points) if exact else self.space.within(points)

    def _nodes(self, first: float, last: float, count: int, *more: Array) -> Array:
        """In order from `first` to `last`, and on the steps."""
        nodes = self.parameter.snap(np.concatenate([np.linspace(first, last, count), *more]))
        nodes = nodes[(self.sign * (nodes - first) > 0) & (self.sign * (nodes - last) <= 0)]
        return np.asarray(self.sign * np.unique(self.sign * np.append(first, nodes)))

    def margin(self, code: int, draws: Draws | None) -> Margin:
        told = self.map.results.points[:, self.axis]
        change, outcome = math.nan, math.nan
        nodes = self._nodes(self.start, self.end, 4 * NODES, told)
        for _ in range(REFINEMENTS + 1):
            codes = self.map.codes(self.points(nodes))
            if not (first := int(np.argmax(codes != code))):
                break
            change, outcome = float(nodes[first]), self.map.classes[codes[first]]
            nodes = self._nodes(nodes[first - 1], change, NODES)
        near, far = self._interval(code, change, draws) if draws else (math.nan,) * 2
        return self._in_units(change, near, far, outcome)

    def _interval(self, code: int, change: float, draws: Draws) -> tuple[float, float]:
        """The places just before and after the middle 95% of the draws' first changes."""
        classifier, results = self.map.classifier, self.map.results
        told = results.points[:, self.axis]
        on_line = np.abs(self.points(told) - results.points).max(axis=1) < ON_LINE
        on_line &= not draws.posterior.noisy
        same, other = (told[on_line & ((results.labels == code) == each)] for each in (True, False))
        # With no result off the line, a change between like results would be a region that nothing
        # hints at. No estimate counts those.
        before = same[self.sign * (same - np.nan_to_num(change, nan=self.end)) <= 0]
        settled = np.max(self.sign * before, initial=-np.inf) if on_line.all() else -np.inf
        nodes = self._nodes(
            self.start, self.end, NODES, same, other, np.nan_to_num([change], nan=self.end)
        )
        for _ in range(REFINEMENTS + 1):
            X = self.space.domain.features(self.points(nodes))
            wrong = draws.labels(X) != classifier.posterior_code(code)
            # An exact result leaves no doubt.
            wrong[:, _among(nodes, same) | (self.sign * nodes < settled)] = False
            wrong[:, _among(nodes, other)] = True
            firsts = np.where(wrong.any(axis=1), wrong.argmax(axis=1), len(nodes))
            near, far = np.quantile(firsts, [TAIL, 1 - TAIL], method="nearest").tolist()
            if near == len(nodes):
                return math.nan, math.nan
            ends = float(nodes[max(near - 1, 0)]), float(nodes[min(far, len(nodes) - 1)])
            finer = self._nodes(self.start, self.end, 0, nodes, np.linspace(*ends, NODES))
            if far - near > NODES // 3 or len(finer) == len(nodes):
                break
            nodes = finer
        return (float(nodes[near]), ends[1]) if self.parameter.step else ends

    def _in_units(self, change: float, near: float, far: float, outcome: Any) -> Margin:
        """With two digits of the interval's width, rounded outwards."""
        if math.isnan(change):
            far = math.nan
        else:  # the map's own change belongs in the interval, even if the draws are another model's
            ends = self.sign * np.array([change, near, self.end if math.isnan(far) else far])
            near, far = self.sign * np.nanmin(ends), self.sign * np.nanmax(ends)
        each = self.parameter
        found = each.position(np.array([change, near, far, self.end]))
        width = abs(found[1] - np.nan_to_num(found[2], nan=found[3]))
        if width > 0 and not each.step:
            size = 10.0 ** (math.floor(math.log10(min(width, found[1] if each.log else width))) - 1)
            outwards = np.ceil(found[1:3] / size * [-self.sign, self.sign] - 1e-6)
            found[:3] = (
                np.append(np.round(found[0] / size), outwards * [-self.sign, self.sign]) * size
            )
            found[:3] = np.clip(found[:3], *sorted(each.position([self.start, self.end])))
        value, near, far, end = (float(f"{x:.14g}") + 0.0 for x in found)
        low, high = (near, far)[:: self.sign]
        return Margin(self.name, "up" if self.sign > 0 else "down", value, low, high, outcome, end)


def _among(nodes: Array, places: Array) -> Array:
    return np.asarray((np.abs(nodes[:, None] - places) < 1e-13).any(axis=1))
