"""The boundary as a table in the user's units, over the whole space or on slices of it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from activelearn.arrays import Array, one_thread
from activelearn.errors import ActiveLearnError, warn, whole_number
from activelearn.maps import Map
from activelearn.maps.boundary import Crossings, even_crossings, merge_ties, thin, trace
from activelearn.maps.slices.feasible import Section
from activelearn.maps.slices.panels import choose_slices
from activelearn.maps.slices.planes import Plane, Triangle, left_for, with_amounts
from activelearn.maps.slices.request import check_at
from activelearn.space import Choice, Domain, Space
from activelearn.wording import show

MOST_POINTS = 10_000  # chosen, to bound the wait
Part = tuple[Crossings, Mapping[str, Any]]  # with the values that are held there


def boundary_table(
    map_: Map, n: int, axes: Sequence[str] | None, at: Mapping[str, Any] | None
) -> pd.DataFrame:
    n = whole_number("n", n, most=MOST_POINTS)
    table = _boundary(map_, n, axes, at)
    if table.empty:
        warn(f"The boundary table is empty: {_why_empty(map_, axes, at)}")
    return table


def _why_empty(map_: Map, axes: Sequence[str] | None, at: Mapping[str, Any] | None) -> str:
    if not map_.classes:
        return "there are no results yet."
    if len(map_.classes) == 1:
        return f"every result so far is {map_.classes[0]!r}, and a boundary needs two outcomes."
    if not merge_ties(map_).any():
        return "the results cancel each other, so every outcome is as likely everywhere."
    space = map_.space
    if axes is None:
        places = [check_at(space, at or {})]
    else:
        slices = choose_slices(map_, axes, at)
        places = [slices.fixed | panel for panel in slices.panels]
    sections = [Section.of(space, values).points for values in places]
    codes = [set(map_.codes(points).tolist()) for points in sections if len(points)]
    if not codes:
        return "the constraints rule out every point at the held values. Hold others."
    if any(len(each) > 1 for each in codes):
        return (
            "the outcome changes only from one choice to another, or across what is ruled out. "
            "Use predict for the outcome of each."
        )
    labels = " or ".join(repr(map_.classes[code]) for code in sorted(set.union(*codes)))
    if places == [space.fixed]:
        return f"the map says {labels} everywhere. It takes the other results for scatter."
    where = "each of these slices" if len(places) > 1 else f"the slice at {show(dict(places[0]))}"
    return f"the map says {labels} all over {where}. Hold other values, or fewer."


def _boundary(
    map_: Map, n: int, axes: Sequence[str] | None, at: Mapping[str, Any] | None
) -> pd.DataFrame:
    space = map_.space
    held = check_at(space, {} if at is None else at)
    free = [name for name in space.names if name not in held]
    if all(isinstance(space.parameters[name], Choice) for name in free):
        raise ActiveLearnError(
            "A boundary has points only along a numeric parameter, and none is free to vary. "
            "Hold fewer in `at`, or use predict for the outcome of each choice."
        )
    bound_by_total = bool(space.mixture and set(space.mixture.names) & set(free))
    with one_thread():
        if axes is None and not (len(free) - bound_by_total == 2 and _numeric(space, free)):
            return _table(
                map_, [(even_crossings(map_, _holding(space, held), n), held)], lines=False
            )
        slices = replace(choose_slices(map_, axes, at), zoomed=False)
        panels = [slices.fixed | panel for panel in slices.panels]
        if len(slices.axes) == 1 or not _numeric(space, slices.axes):
            each = -(-n // len(panels))
            parts = [
                (even_crossings(map_, _holding(space, values), each), values) for values in panels
            ]
            return _table(map_, parts, lines=False)
        traced = [_lines(map_, plane, n) for plane in slices.planes]
    lines = thin([line for found in traced for line in found], n)
    places = [values for values, found in zip(panels, traced, strict=True) for _ in found]
    return _table(map_, list(zip(lines, places, strict=True)), lines=True)


def _numeric(space: Space, names: Sequence[str]) -> bool:
    return not any(isinstance(space.parameters[name], Choice) for name in names)


def _holding(space: Space, held: Mapping[str, Any]) -> Domain:
    if held == space.fixed:
        return space.domain
    return Space(
        space.parameters | dict(held),
        constraints=space.constraints,
        mixture=space.mixture,
        earlier=space,
    ).domain


def _lines(map_: Map, plane: Plane, n: int) -> list[Crossings]:
    space, results = map_.space, map_.results.points
    columns = [space.names.index(name) for name in plane.axes]

    def lift(places: Array) -> Array:
        if isinstance(plane, Triangle):  # the square's top side shrinks to the top corner
            across, up = places.T
            return plane.lift(up / 2 + across * (1 - up), up)
        points = np.tile(plane.anchor, (len(places), 1))
        points[:, columns] = places  # unlike in a picture, not rounded to steps
        if plane.balance is None:
            return points
        rest = left_for(space, points, (plane.balance,))
        return with_amounts(space, points, {plane.balance: rest})

    seeds = results[:, columns]
    if isinstance(plane, Triangle):
        x, y = plane.project(results)
        seeds = np.column_stack([(x - y / 2) / np.maximum(1 - y, 1e-9), y])
    return trace(map_, lift, seeds, n)


def _table(map_: Map, parts: Sequence[Part], lines: bool) -> pd.DataFrame:
    space, sizes = map_.space, [len(found.points) for found, _ in parts]
    points = np.vstack([np.empty((0, space.dim)), *(found.points for found, _ in parts)])
    codes = np.vstack([np.empty((0, 2), dtype=int), *(found.codes for found, _ in parts)])
    part = np.repeat(np.arange(len(parts)), sizes)

    def title(name: str) -> str:
        taken = name in (each.casefold() for each in space.names)
        return title(f"boundary_{name}") if taken else name

    numbers = np.unique(part, return_inverse=True)[1] + 1  # some lines may be empty
    columns: dict[str, Any] = {title("line"): numbers} if lines else {}
    for (name, parameter), unit in zip(space.parameters.items(), points.T, strict=True):
        if parts and name in parts[0][1]:  # as given, with no rounding from the unit cube
            columns[name] = _typed([held[name] for _, held in parts])[part]
        elif isinstance(parameter, Choice):
            columns[name] = parameter.from_unit(unit)
        else:
            columns[name] = np.clip(parameter.position(unit), parameter.low, parameter.high)
    for name, side in zip(("outcome_a", "outcome_b"), codes.T, strict=True):
        columns[title(name)] = _typed(map_.classes)[side]
    return pd.DataFrame(columns)


def _typed(values: Sequence[Any]) -> Array:
    return np.array(values, dtype=object if len(set(map(type, values))) > 1 else None)
