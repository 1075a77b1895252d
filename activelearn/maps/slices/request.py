"""Checks of the `axes` and `at` that a user asks for."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from activelearn.errors import ActiveLearnError, about, suggest
from activelearn.maps.slices.planes import component
from activelearn.space import Choice, Space


def check_at(space: Space, at: Mapping[str, Any]) -> dict[str, Any]:
    """Everything that is held: by `at`, by the study, or by what they leave of a total."""
    if not isinstance(at, Mapping):
        raise ActiveLearnError(f"`at` must be a dict of parameter names and values, not {at!r}.")
    held = dict(space.fixed)
    for name, given in at.items():
        _check_name(space, name, "at")
        parameter = space.parameters[name]
        with about(f"Parameter {name!r}"):
            value = parameter.check(given)
        if held.setdefault(name, value) != value:
            raise ActiveLearnError(f"{_fixed(space, name)}, not {given}. Take it out of `at`.")
        if name in space.fixed or isinstance(parameter, Choice):
            continue
        if not parameter.low <= value <= parameter.high:
            raise ActiveLearnError(
                f"`at` puts {name} at {given}, outside the study. Choose a value from "
                f"{parameter.show(parameter.low)} to {parameter.show(parameter.high)}."
            )
    return held | _forced(space, held)


def _forced(space: Space, held: Mapping[str, Any]) -> dict[str, float]:
    """The components that have no freedom left."""
    if space.mixture is None:
        return {}
    total = space.mixture.total
    free = {name: component(space, name) for name in space.mixture.names if name not in held}
    used = {name: held[name] for name in space.mixture.names if name in held}
    left, slack = total - sum(used.values()), 1e-9 * abs(total)
    least, most = sum(p.low for p in free.values()), sum(p.high for p in free.values())
    if not least - slack <= left <= most + slack:
        raise ActiveLearnError(
            f"With `at`, {' + '.join(used)} comes to {total - left:g}, but a total of {total:g} "
            + (
                f"needs it from {max(total - most, 0):g} to {total - least:g}. Change a value."
                if free
                else "is needed. Leave one component out of `at`, and it makes up the rest."
            )
        )
    if len(free) == 1:
        return {name: float(np.clip(left, p.low, p.high)) for name, p in free.items()}
    if left <= least + slack or left >= most - slack:
        return {name: p.low if left <= least + slack else p.high for name, p in free.items()}
    return {}


def check_axes(
    space: Space, axes: Sequence[str], at: Mapping[str, Any], held: Mapping[str, Any]
) -> tuple[str, ...]:
    given = tuple(axes) if np.iterable(axes) and not isinstance(axes, str) else (axes,)
    for name in given:
        _check_name(space, name, "axes")
    names = tuple(map(str, given))
    for name in names:
        if name in space.fixed:
            raise ActiveLearnError(f"{_fixed(space, name)}. Take it out of `axes`.")
        if name in at:
            raise ActiveLearnError(f"{name!r} is in both `axes` and `at`. Take it out of one.")
        if name in held:
            raise ActiveLearnError(
                f"{name!r} cannot be an axis: the mixture's total leaves it only {held[name]:g}. "
                "Hold fewer components, or less of them, in `at`."
            )
    parts = [name for name in space.mixture.names if name not in held] if space.mixture else []
    triangle = len(names) == 3 and set(names) <= set(parts)
    if not (triangle or len(names) in (1, 2)) or len(set(names)) < len(names):
        three = f", or three of the components {parts}" if len(parts) > 2 else ""
        raise ActiveLearnError(
            f"`axes` takes one parameter or two different ones{three}, not {list(names)}. "
            "Fix others with `at`."
        )
    if not triangle and set(parts) == set(names):
        raise ActiveLearnError(
            f"{names[0]!r} and {names[1]!r} are one axis, since the mixture's total gives each "
            "from the other. Name one of them in `axes`."
        )
    return names


def _fixed(space: Space, name: str) -> str:
    return f"The study fixes {name!r} at {space.parameters[name].show(space.fixed[name])}"


def _check_name(space: Space, name: object, option: str) -> None:
    if name not in space.names:
        raise ActiveLearnError(
            f"`{option}` names {name!r}, which is not a parameter. {suggest(name, space.names)}"
        )
