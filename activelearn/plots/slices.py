"""Which slices of the space a picture shows, and which points belong on each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest
from activelearn.maps import Map
from activelearn.space import Choice, Parameter, Space

_MOST_IN_A_LINE = 6
_REACH = 0.35  # points further from a slice than this, in the unit cube, are not drawn on it


@dataclass(frozen=True)
class Slices:
    space: Space
    axes: tuple[str, ...]
    varied: dict[str, list[Any]]  # the values that change from panel to panel
    fixed: dict[str, Any]
    importance: Mapping[str, float]

    @property
    def panels(self) -> list[dict[str, Any]]:
        """For each panel in reading order, the values of the varied parameters."""
        return [dict(zip(self.varied, row, strict=True)) for row in product(*self.varied.values())]

    @property
    def shape(self) -> tuple[int, int]:
        counts = [len(values) for values in self.varied.values()]
        if len(counts) == 2:
            return counts[0], counts[1]
        count = len(self.panels)
        if len(self.axes) == 1:
            return count, 1
        return (1, count) if count <= 3 else (2, (count + 1) // 2)

    def anchors(self) -> Array:
        """One point in each panel's slice, in unit coordinates."""
        along = {name: _value(self.space.parameters[name], 0.5) for name in self.axes}
        return self.space.encode([along | self.fixed | panel for panel in self.panels])

    def nearness(self, points: Array) -> Array:
        """Shape (panels, points): 1 in the slice, falling to 0, which means not drawn.

        A point is drawn on its nearest panel only, and never under a choice that is not its own.
        """
        names = self.space.names
        across = np.array([name not in self.axes for name in names])
        choice = np.array([isinstance(self.space.parameters[name], Choice) for name in names])
        in_frame = (np.abs(points[:, ~across] - 0.5) <= 0.5 + 1e-9).all(axis=1)
        gaps = np.abs(points[None] - self.anchors()[:, None])
        weights = np.array([self.importance[name] + 0.01 for name in names]) * (across & ~choice)
        distance = np.sqrt(gaps**2 @ weights / (weights.sum() or 1))
        distance[(gaps[:, :, across & choice] > 1e-9).any(axis=2)] = np.inf
        nearest = np.arange(len(distance))[:, None] == distance.argmin(axis=0)
        return np.asarray(np.clip(1 - distance / _REACH, 0, 1) * nearest * in_frame)


def choose_slices(chart: Map, axes: Sequence[str] | None, at: Mapping[str, Any] | None) -> Slices:
    space = chart.space
    fixed = _check_at(space, {} if at is None else at)
    chosen = () if axes is None else _check_axes(space, axes, fixed)
    free = [name for name in space.names if name not in fixed and name not in chosen]
    if not chosen and not free:
        raise ActiveLearnError("`at` fixes every parameter. Leave one or two free to draw.")

    importance = dict.fromkeys(space.names, 0.0)
    if space.dim > 2 and len(chart.classes) > 1:
        importance |= chart.importance()
    free.sort(key=lambda name: -importance[name])
    if not chosen:
        # Among those that matter most, a few choices read better as panels than as an axis.
        leading = sorted(free[:4], key=lambda name: _is_short_list(space.parameters[name]))
        chosen = tuple(name for name in space.names if name in leading[:2])
        free = [name for name in free if name not in chosen]

    spread = free[: len(chosen)][::-1]  # the more important one runs along the rows
    count = 4 if len(spread) == 1 else 3
    varied = {name: _panel_values(space.parameters[name], count) for name in spread}
    fixed |= {name: _typical(chart, name) for name in free if name not in varied}
    in_order = {name: fixed[name] for name in space.names if name in fixed}
    return Slices(space, chosen, varied, in_order, importance)


def _check_name(space: Space, name: object, option: str) -> None:
    if name not in space.names:
        raise ActiveLearnError(
            f"`{option}` names {name!r}, which is not a parameter. {suggest(name, space.names)}"
        )


def _check_axes(space: Space, axes: Sequence[str], at: Mapping[str, Any]) -> tuple[str, ...]:
    names = tuple(axes) if np.iterable(axes) and not isinstance(axes, str) else (axes,)
    for name in names:
        _check_name(space, name, "axes")
        if name in at:
            raise ActiveLearnError(f"{name!r} is in both `axes` and `at`. Take it out of one.")
    if len(names) not in (1, 2) or len(set(names)) < len(names):
        raise ActiveLearnError(
            f"`axes` takes one parameter or two different ones, not {list(names)}. "
            "Fix others with `at`."
        )
    return tuple(map(str, names))


def _check_at(space: Space, at: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(at, Mapping):
        raise ActiveLearnError(f"`at` must be a dict of parameter names and values, not {at!r}.")
    for name in at:
        _check_name(space, name, "at")
    middle = {name: _value(parameter, 0.5) for name, parameter in space.parameters.items()}
    clean = space.check(middle | dict(at))
    for name in at:
        parameter = space.parameters[name]
        if not isinstance(parameter, Choice) and not parameter.low <= clean[name] <= parameter.high:
            raise ActiveLearnError(
                f"`at` puts {name} at {at[name]}, outside the study. Choose a value from "
                f"{parameter.show(parameter.low)} to {parameter.show(parameter.high)}."
            )
    return {name: clean[name] for name in at}


def _is_short_list(parameter: Parameter) -> bool:
    return isinstance(parameter, Choice) and len(parameter.values) <= _MOST_IN_A_LINE


def _value(parameter: Parameter, unit: float) -> Any:
    """The value at `unit`, or a rounder one very near it."""
    if isinstance(parameter, Choice):
        return parameter.values[int(unit * len(parameter.values))]
    exact = parameter.from_unit(np.array([unit])).tolist()[0]
    if isinstance(exact, float) and parameter.step is None:
        for digits in range(1, 16):
            rounded = float(f"{exact:.{digits}g}")
            if abs(parameter.to_unit(np.array([rounded]))[0] - unit) < 0.03:
                return rounded
    return exact


def _panel_values(parameter: Parameter, count: int) -> list[Any]:
    if isinstance(parameter, Choice):
        return list(parameter.values[:_MOST_IN_A_LINE])
    if parameter.levels and parameter.levels <= count + 1:
        return list(
            parameter.from_unit(
                parameter.to_unit(parameter.level(np.arange(parameter.levels)))
            ).tolist()
        )
    units = (np.arange(count) + 0.5) / count
    return list(dict.fromkeys(_value(parameter, unit) for unit in units))


def _typical(chart: Map, name: str) -> Any:
    """The middle of a range, or the choice with the most results."""
    parameter = chart.space.parameters[name]
    if not isinstance(parameter, Choice):
        return _value(parameter, 0.5)
    column = chart.results.points[:, chart.space.names.index(name)]
    counts, _ = np.histogram(column, bins=len(parameter.values), range=(0, 1))
    return parameter.values[int(counts.argmax())]
