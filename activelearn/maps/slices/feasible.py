"""The feasible space that is left once some parameters are held, and values that leave some."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.maps.slices.planes import amounts, component, left_for, with_amounts
from activelearn.space import Choice, Distributed, Parameter, Space
from activelearn.space.candidates import Candidates

# Chosen for the eye, and for a picture that is quick to draw:
MOST_IN_A_LINE = 6  # panels
_POINTS = 2048  # that stand for the feasible region
_FEW_VALUES = 20  # a list of candidates with no more than these is sliced at its own values


def allowed(space: Space, unit: Array) -> Array:
    """Whether each point keeps the rules exactly. It need not be on a step, or a candidate."""
    domain = space.domain
    inside = domain.contains(unit)
    # A list's own rows get some leeway, which the picture's edges do not.
    return inside & domain.rules.hold(unit) if isinstance(domain, Candidates) else inside


@dataclass(frozen=True)
class Section:
    """Feasible points, all at the held values."""

    space: Space
    points: Array
    held: Mapping[str, Any]

    @classmethod
    def of(cls, space: Space, held: Mapping[str, Any]) -> "Section":
        rng = np.random.default_rng(0)
        section = cls(space, space.domain.cloud(_POINTS, rng), {}).holding(held)
        if len(section.points) >= 20 or (space.has_candidates and len(section.points)):
            return section
        # What goes with the held values may be rare in the region as a whole.
        columns = [each.spread(rng.random(8 * _POINTS)) for each in space.parameters.values()]
        return cls(space, np.vstack([section.points, np.column_stack(columns)]), {}).holding(held)

    def holding(self, values: Mapping[str, Any]) -> "Section":
        space, points, held = self.space, self.points.copy(), {**self.held, **values}
        for name, value in held.items():
            points[:, space.names.index(name)] = space.parameters[name].to_unit([value])[0]
        if space.mixture:
            points = _balanced(space, points, held)
        return Section(space, points[allowed(space, points)], held)

    def column(self, name: str) -> Array:
        return self.points[:, self.space.names.index(name)]

    def values(self, name: str, count: int) -> list[Any]:
        """About `count` round values that share the section evenly; all, if there are few."""
        parameter = self.space.parameters[name]
        found = [v for v in self._spread(name, count) if len(self.holding({name: v}).points)]
        if isinstance(parameter, Choice):
            return (found or list(parameter.values))[:MOST_IN_A_LINE]
        return found or [self._middle_member(name)]

    def _spread(self, name: str, count: int) -> list[Any]:
        parameter = self.space.parameters[name]
        if isinstance(parameter, Choice):
            return list(parameter.values)
        units = (np.arange(count) + 0.5) / count
        if isinstance(parameter, Distributed):  # three panels lie at the median and 2 sds off it
            units = parameter.at_scores(6 * (units - 0.5))
            return list(dict.fromkeys(round_value(parameter, unit, 0.005) for unit in units))
        if self.space.domain.is_box or not len(self.points):
            if count > 1 and parameter.levels and parameter.levels <= count + 1:
                return _exact(
                    parameter, parameter.to_unit(parameter.level(np.arange(parameter.levels)))
                )
            return list(dict.fromkeys(round_value(parameter, unit) for unit in units))
        column = self.column(name)
        distinct = np.unique(column.round(12))
        if count > 1 and len(distinct) <= count + 1:
            return _exact(parameter, distinct)
        units = np.quantile(column, units, method="nearest")
        if len(distinct) <= _FEW_VALUES:
            return _exact(parameter, units)
        slack = 0.04 * float(np.ptp(column))
        return list(dict.fromkeys(round_value(parameter, unit, slack) for unit in units))

    def _middle_member(self, name: str) -> Any:
        column = np.sort(self.column(name)) if len(self.points) else np.array([0.5])
        return _exact(self.space.parameters[name], column[[len(column) // 2]])[0]

    def typical(self, name: str, results: Array) -> Any:
        """The middle of what is left of a range, or the open choice with the most results."""
        parameter = self.space.parameters[name]
        if not isinstance(parameter, Choice):
            return self.values(name, 1)[0]
        column = results[:, self.space.names.index(name)]
        counts = np.bincount(parameter.index(column), minlength=parameter.levels)
        ranked = [parameter.values[index] for index in np.argsort(-counts, kind="stable")]
        return next((v for v in ranked if len(self.holding({name: v}).points)), ranked[0])


def _balanced(space: Space, points: Array, held: Mapping[str, Any]) -> Array:
    """Move the free components towards their lower or upper bounds until they make the total."""
    assert space.mixture is not None
    free = tuple(name for name in space.mixture.names if name not in held)
    if not free:
        return points
    parts = amounts(space, points, free)
    lows, highs = np.array([(component(space, n).low, component(space, n).high) for n in free]).T
    missing = left_for(space, points, ())[:, None]
    play = np.where(missing > 0, highs - parts, parts - lows)
    parts += missing * play / np.maximum(play.sum(axis=1, keepdims=True), 1e-300)
    return with_amounts(space, points, dict(zip(free, parts.T, strict=True)))


def _exact(parameter: Parameter, units: Array) -> list[Any]:
    values = parameter.from_unit(units).tolist()
    return list(dict.fromkeys(float(f"{v:.11g}") if isinstance(v, float) else v for v in values))


def round_value(parameter: Parameter, unit: float, slack: float = 0.03) -> Any:
    """The value at `unit`, or a rounder one very near it."""
    if isinstance(parameter, Choice):
        return parameter.values[int(unit * len(parameter.values))]
    exact = parameter.from_unit(np.array([unit])).tolist()[0]
    if isinstance(exact, float) and parameter.step is None:
        for digits in range(1, 16):
            rounded = float(f"{exact:.{digits}g}")
            if abs(parameter.to_unit(np.array([rounded]))[0] - unit) < slack:
                return rounded
    return exact
