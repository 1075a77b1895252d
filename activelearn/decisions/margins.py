"""Margins: how far each parameter can move from a point before the map's label changes."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array, one_thread
from activelearn.decisions.conditions import OverConditions, over_conditions
from activelearn.decisions.criterion import Criterion
from activelearn.decisions.focus import Focus
from activelearn.errors import ActiveLearnError
from activelearn.gp import Draws
from activelearn.maps.map import Map
from activelearn.maps.slices.planes import amounts, component, components, with_amounts
from activelearn.maps.slices.request import check_at
from activelearn.space import Distributed, Real, Space
from activelearn.space.settings import split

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

    def __str__(self) -> str:
        lines = [f"At this point the outcome is {self.label}. It changes at:"]
        for name, way, value, low, high, _, end in self.rows:
            change = (
                f"none, as far as {end:g}"
                if math.isnan(value)
                else f"{value:g} ({low:g} to {high:g})"
            )
            lines.append(f"  {name} {way}: {change}")
        return "\n".join(lines + self.remarks)

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {key: None if x != x else x for key, x in row._asdict().items()} for row in self.rows
        ]
        return self._asdict() | {"rows": rows}


def find_margins(map_: Map, params: Mapping[str, Any]) -> Margins:
    with one_thread():
        labels = _labels(map_, params)
        point = check_point(labels.space, labels.settings(params))
        unit = labels.space.encode(point)
        code = int(labels.codes(unit)[0])
        rows = [line.margin(code) for line in _lines(labels, unit[0])]
        return Margins(point, map_.classes[code], rows, labels.remarks(unit, code))


def focus(map_: Map, rng: np.random.Generator, params: Mapping[str, Any]) -> Focus | None:
    """On each line, the places where the first change may lie."""
    if not (posterior := map_.classifier.posterior) or len(map_.classes) < 2:
        return None
    labels = _labels(map_, params)
    unit = labels.space.encode(check_point(labels.space, labels.settings(params)))
    code, found = int(labels.codes(unit)[0]), []
    judge = getattr(labels, "judge", None) or Criterion(
        map_, posterior, map_.classes[code], 0.95, None
    )
    for line in _lines(labels, unit[0]):
        ends = line.start, line.end
        for _ in range(2):
            points = line.points(nodes := line.nodes(*ends, NODES))
            scores = judge.score(points, 0.0) * (1 if judge.code == code else -1)
            reached = np.minimum.accumulate(ndtr(scores))
            odds = -np.diff(reached, prepend=1)  # that the first change lies just before each node
            rows = np.flatnonzero(odds >= odds.max() / 50)
            ends = nodes[max(rows[0] - 1, 0)], nodes[rows[-1]]
        worth = abs(ends[1] - ends[0]) * odds + 1e-300
        found.append((points, worth))
    if not found:
        return None
    points, worth = map(np.concatenate, zip(*found, strict=True))
    return Focus(judge.critical(points, rng), worth / worth.sum())


class _Labels:
    """The map's labels, and the draws', at points that give every parameter."""

    nodes = NODES

    def __init__(self, map_: Map) -> None:
        map_.encode([])  # which refuses if there are no results
        self.map, self.space, self.posterior = map_, map_.space, map_.classifier.posterior
        self.known = map_.results.points

    @cached_property
    def _draws(self) -> Draws:
        assert self.posterior
        return Draws(self.posterior, DRAWS)

    def settings(self, params: Any) -> Any:
        return params

    def codes(self, points: Array) -> Array:
        return self.map.codes(points)

    def differ(self, points: Array, code: int) -> Array:
        """(draws, m): whether the label is another."""
        drawn = self._draws.labels(self.space.domain.features(points))
        return np.asarray(drawn != self.map.classifier.posterior_code(code))

    def remarks(self, unit: Array, code: int) -> list[str]:
        remarks = []
        if len(self.map.classes) < 2:
            remarks.append("It is the only outcome so far, so the map shows no change anywhere.")
        elif (doubt := float(self.differ(unit, code).mean())) > TAIL:
            remarks.append(
                f"The map is only {1 - doubt:.0%} sure of the outcome at the point itself."
            )
        if self._errs(unit):
            remarks.append("Calls near this point gave no answer, so the map only guesses here.")
        return remarks + self._caveats()

    def _errs(self, unit: Array) -> bool:
        return bool(self.map.errs(unit)[0])

    def _caveats(self) -> list[str]:
        return self.map.caveats


class _LabelsOverConditions(_Labels):
    """At settings: one label where its chance over the conditions reaches the level."""

    nodes = NODES // 4

    def __init__(self, judge: OverConditions) -> None:
        super().__init__(judge.map)
        self.judge, self.space, self.known = judge, judge.space, judge.known[:0]

    def settings(self, params: Any) -> Any:
        held = set(self.map.space.names) - set(self.space.names)
        return {name: value for name, value in dict(params).items() if name not in held}

    def codes(self, points: Array) -> Array:
        return self.judge.codes(points)

    def differ(self, points: Array, code: int) -> Array:
        return np.asarray(self.judge.met(points) != (code == self.judge.code))

    def _errs(self, unit: Array) -> bool:
        return bool(self.judge.barred(unit)[0])

    def _caveats(self) -> list[str]:
        return [
            f"These are where it no longer {self.judge.claim}, or starts to.",
            *self.judge.remarks,
        ]


def _labels(map_: Map, params: Any) -> _Labels:
    """Over the conditions, unless the point gives them all."""
    names, given = map_.space.parameters, dict(params) if hasattr(params, "keys") else {}
    held = {name: x for name, x in given.items() if isinstance(names.get(name), Distributed)}
    if len(map_.classes) < 2 or not split(map_.space, held):
        return _Labels(map_)
    if level := map_.results.level:
        return _LabelsOverConditions(over_conditions(map_, level.label, held))
    judge, settings = over_conditions(map_, map_.classes[0], held), given.keys() - held.keys()
    usual = judge.nominal(
        judge.space.encode(check_point(judge.space, {n: given[n] for n in settings}))
    )
    return _LabelsOverConditions(over_conditions(map_, map_.classes[map_.codes(usual)[0]], held))


def _lines(labels: _Labels, point: Array) -> Iterator["_Line"]:
    for name, each in labels.space.parameters.items():
        if isinstance(each, Real) and name not in labels.space.fixed:
            yield from (_Line(labels, point, name, end) for end in (0, 1))


def check_margins_point(space: Space, params: Mapping[str, Any]) -> None:
    held = {n: x for n, x in params.items() if isinstance(space.parameters.get(n), Distributed)}
    parts = split(space, held)
    settings = {name: x for name, x in params.items() if not parts or name not in held}
    check_point(parts.settings if parts else space, settings)


def check_point(space: Space, params: Any) -> dict[str, Any]:
    """An operating point. What the study fixes, or a mixture's total leaves, may be left out."""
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

    def __init__(self, labels: _Labels, point: Array, name: str, end: int) -> None:
        self.labels, self.space, self.point, self.name = labels, labels.space, point, name
        self.axis, self.parameter = self.space.names.index(name), component(self.space, name)
        self.start, self.sign = float(point[self.axis]), 2 * end - 1
        self.end = float(end)
        nodes = self.nodes(self.start, self.end, FINE_NODES)
        if not (kept := self._allowed(nodes)).all():  # a rule ends the line sooner
            last = max(int(kept.argmin()) - 1, 0)
            nodes = self.nodes(nodes[last], nodes[last + 1], FINE_NODES)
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

    def nodes(self, first: float, last: float, count: int, *more: Array) -> Array:
        """In order from `first` to `last`, and on the steps."""
        nodes = self.parameter.snap(np.concatenate([np.linspace(first, last, count), *more]))
        nodes = nodes[(self.sign * (nodes - first) > 0) & (self.sign * (nodes - last) <= 0)]
        return np.asarray(self.sign * np.unique(self.sign * np.append(first, nodes)))

    def margin(self, code: int) -> Margin:
        labels, change, outcome = self.labels, math.nan, math.nan
        nodes = self.nodes(self.start, self.end, 4 * labels.nodes, labels.known[:, self.axis])
        for _ in range(REFINEMENTS + 1):
            codes = labels.codes(self.points(nodes))
            if not (first := int(np.argmax(codes != codes[0]))):
                break
            change, outcome = float(nodes[first]), labels.map.classes[codes[first]]
            nodes = self.nodes(nodes[first - 1], change, labels.nodes)
        near, far = self._interval(code, change) if labels.posterior else (math.nan,) * 2
        return self._in_units(change, near, far, outcome)

    def _interval(self, code: int, change: float) -> tuple[float, float]:
        """The places just before and after the middle 95% of the draws' first changes."""
        labels, count = self.labels, self.labels.nodes
        told, codes = labels.known[:, self.axis], labels.map.results.labels[: len(labels.known)]
        on_line = np.abs(self.points(told) - labels.known).max(axis=1) < ON_LINE
        on_line &= not labels.map.random
        same, other = (told[on_line & ((codes == code) == each)] for each in (True, False))
        # With no result off the line, a change between like results would be a region that nothing
        # hints at. No estimate counts those.
        before = same[self.sign * (same - np.nan_to_num(change, nan=self.end)) <= 0]
        settled = np.max(self.sign * before, initial=-np.inf) if on_line.all() else -np.inf
        nodes = self.nodes(
            self.start, self.end, count, same, other, np.nan_to_num([change], nan=self.end)
        )
        for _ in range(REFINEMENTS + 1):
            wrong = labels.differ(self.points(nodes), code)
            # An exact result leaves no doubt.
            wrong[:, _among(nodes, same) | (self.sign * nodes < settled)] = False
            wrong[:, _among(nodes, other)] = True
            firsts = np.where(wrong.any(axis=1), wrong.argmax(axis=1), len(nodes))
            near, far = np.quantile(firsts, [TAIL, 1 - TAIL], method="nearest").tolist()
            if near == len(nodes):
                return math.nan, math.nan
            ends = float(nodes[max(near - 1, 0)]), float(nodes[min(far, len(nodes) - 1)])
            resolved = abs(nodes[near] - ends[0]) <= abs(ends[1] - ends[0]) / 3
            finer = self.nodes(self.start, self.end, 0, nodes, np.linspace(*ends, count))
            if (far - near > count // 3 and resolved) or len(finer) == len(nodes):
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
