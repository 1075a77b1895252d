"""Another study's map, seen from this study's space."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.gp import Modelled, Posterior
from activelearn.gp.guess import Carried, Depth, Side
from activelearn.gp.posterior.conditions import Condition
from activelearn.maps.map import Map
from activelearn.space import Choice, Parameter, Real, Space
from activelearn.space.parameters import is_number

PROBES = 512  # enough for the size of a function
STEP = 1e-6  # of a unit axis, for the slope of a change of scale


class Guess:
    """It is fitted on first use, in its own space.

    A parameter that it lacks is ignored. One that only it has is held at its fixed or `past` value,
    or else in the middle. Beyond its bounds, it says what it says on them.
    """

    def __init__(self, name: str | None, map_: Map, space: Space, past: Mapping[str, Any]) -> None:
        self.name, self.map, self._space = name, map_, space
        theirs, held = map_.space, dict(past) | map_.space.fixed
        self._held = np.array(
            [e.to_unit([held[n]])[0] if n in held else 0.5 for n, e in theirs.parameters.items()]
        )
        # A parameter that it never varied tells nothing, whatever its value is here.
        varied = np.ptp(map_.results.measured, axis=0) > 0
        self._held = np.where(varied, self._held, map_.results.measured[0])
        self._shared = [
            (space.names.index(name), axis, space.parameters[name], each)
            for axis, (name, each) in enumerate(theirs.parameters.items())
            if name in space.names and varied[axis]
        ]
        self.between: Callable[[Any, Any], Depth | None] = cache(self._between)
        self.of_number: Callable[[str], Depth | None] = cache(self._of_number)

    def codes(self, unit: Array) -> Array:
        """Its own classes, at points of this study's unit cube."""
        return self.map.codes(self._placed(unit))

    def values(self, name: str, X: Array) -> Array | None:
        """What rises with its prediction of this number, at this study's features."""
        if (number := self._number(name)) is None or number.regression is None:
            return None
        return number.regression.mode.fit.latents[0].mean(self._carry(X).X)

    @cached_property
    def _posterior(self) -> Posterior | None:
        posterior = self.map.classifier.posterior
        return posterior and posterior.single()

    def _between(self, first: Any, second: Any) -> Depth | None:
        """Its border between these labels; else that round one of them; else its only one."""
        if self._posterior is None:
            return None
        conditions, classes = self._posterior.conditions, self.map.classes
        if self._posterior.classes == 2:
            return self._depth([_side(each) for each in conditions])
        codes = [classes.index(label) for label in (first, second) if label in classes]
        same = [each for each in conditions if {each.inside, each.outside} == set(codes)]
        around = [each for each in conditions if {each.inside, each.outside} & set(codes[:1])]
        return self._depth([_side(e, 1 if e.inside == codes[0] else -1) for e in same or around])

    def _of_number(self, name: str) -> Depth | None:
        """Its number of that name, or its only one; else its border between pass and fail."""
        number = self._number(name)
        if number and number.regression and not number.set_aside:
            fit = number.regression.mode.fit
            return self._depth([(1, fit.hypothesis.region, fit.latents)], centred=True)
        if number and number.conditions:
            return self._depth([_side(each) for each in number.conditions])
        return self.between(*(("above", "below") if name == "value" else ("pass", "fail")))

    def _number(self, name: str) -> Modelled | None:
        names, numbers = list(self.map.results.numbers), self.map.classifier.numbers.numbers
        return (
            numbers[names.index(name)] if name in names else numbers[0] if len(names) == 1 else None
        )

    def _depth(self, sides: list[Side], centred: bool = False) -> Depth | None:
        domain = self._space.domain
        probes = domain.features(domain.wide_sample(PROBES, np.random.default_rng(0)))
        return Depth(sides, self._carry, probes, centred) if sides and self._shared else None

    def _placed(self, unit: Array) -> Array:
        carried = np.tile(self._held, (len(unit), 1))
        for here, there, ours, theirs in self._shared:
            carried[:, there] = _converted(unit[:, here], ours, theirs, self._held[there])
        return carried

    def _carry(self, X: Array) -> Carried:
        ours, theirs = self._space.domain, self.map.space.domain
        unit, free, slopes = ours.from_features(X), np.ones(X.shape, dtype=bool), {}
        for here, there, one, other in self._shared:
            if isinstance(one, Real) and isinstance(other, Real):
                column, row = (
                    ours.feature_axes.searchsorted(here),
                    theirs.feature_axes.searchsorted(there),
                )
                slopes[column, row], free[:, column] = _slope(unit[:, here], one, other)

        def back(gradient: Array) -> Array:
            found = np.zeros(X.shape)
            for (column, row), slope in slopes.items():
                found[:, column] = gradient[:, row] * slope
            return found

        return Carried(theirs.features(self._placed(unit)), back, free)


def _side(condition: Condition, sign: int = 1) -> Side:
    return sign, condition.mode.region, condition.mode.pieces


def _converted(unit: Array, ours: Parameter, theirs: Parameter, otherwise: float) -> Array:
    """From our unit axis to theirs. A choice that they lack is put at `otherwise`."""
    if isinstance(ours, Choice):
        places = [_place(value, theirs, otherwise) for value in ours.values]
        return np.asarray(np.array(places)[ours.index(unit)])
    if isinstance(theirs, Choice):
        return np.full(len(unit), otherwise)
    if ours == theirs:
        return np.asarray(np.clip(unit, 0, 1))
    return theirs.to_unit(np.clip(ours.position(unit), *theirs.position([0, 1])))


def _slope(unit: Array, ours: Real, theirs: Real) -> tuple[Array | float, Array | bool]:
    """Of their unit axis along ours, and whether the value is within their bounds."""
    if ours == theirs:
        return 1.0, np.abs(unit - 0.5) <= 0.5 + STEP
    values, within = ours.position(unit), theirs.position([-STEP, 1 + STEP])
    there = _converted(unit, ours, theirs, 0.5)
    rises = [
        e.position(u + STEP) - e.position(u - STEP) for e, u in ((ours, unit), (theirs, there))
    ]
    return rises[0] / rises[1], (within[0] <= values) & (values <= within[1])


def _place(value: Any, theirs: Parameter, otherwise: float) -> float:
    if isinstance(theirs, Choice):
        return float(theirs.to_unit([value])[0]) if value in theirs.values else otherwise
    ends = theirs.position([0, 1])
    return float(theirs.to_unit([np.clip(value, *ends)])[0]) if is_number(value) else otherwise
