"""The words around a map: its title, its panels' titles and its caption."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.maps import Map
from activelearn.maps.slices.panels import Slices
from activelearn.maps.slices.planes import Triangle, component, components, passes_bounds
from activelearn.plots import text
from activelearn.space import Choice, Space
from activelearn.wording import counted

_MOST_RULES = 6  # chosen: more would bury the rest of the caption


def title(map_: Map, unanswered: int) -> str:
    count = len(map_.results.measured)
    if not count:
        failed = f": {counted(unanswered, 'call')} gave no answer" if unanswered else ""
        return f"No results yet{failed}"
    words = f"Map from {counted(count, 'result')}"
    return words if len(np.unique(map_.results.labels)) > 1 else f"{words}: one outcome so far"


def panel_titles(slices: Slices, width: float) -> list[str]:
    """The values that change from panel to panel, in lines of `width` ems."""
    settings = [_settings(slices.space, values) for values in slices.panels]
    distinct = list(dict.fromkeys(each for lines in settings for each in lines))
    fitted = dict(zip(distinct, text.fitted(distinct, width, lines=6), strict=True))
    titles = []
    for plane, lines in zip(slices.planes, settings, strict=True):
        line = ", ".join(lines)
        fits = text.extent(line)[0] <= width
        parts = [text.wrapped(line, width)] if fits else [fitted[each] for each in lines]
        if isinstance(plane, Triangle) and _shares_vary(slices):
            total = _amount(slices.space, plane.total)
            parts.append(text.wrapped(f"the three below total {total}", width))
        titles.append("\n".join(parts))
    return titles


def caption(
    map_: Map, slices: Slices, key: Iterable[str], nearness: Array, of_classes: bool
) -> list[str]:
    """Sentences on what the picture cannot show. `nearness` has shape (panels, points)."""
    meaning = [*_specs(map_), *_level(map_)] if of_classes else []
    return [*meaning, *_held(slices), *_rules(slices, key), *_left_out(slices, nearness)]


def _specs(map_: Map) -> list[str]:
    limits = map_.results.limits
    if map_.results.met != "pass" or len(limits) > _MOST_RULES:
        return []
    return [f"To pass: {'; '.join(limit.text for limit in limits)}."]


def _level(map_: Map) -> list[str]:
    if not (level := map_.aim):
        return []
    return [f"Outcomes scatter, and the boundary is where {level.percent} are {level.label}."]


def _settings(space: Space, values: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {space.parameters[name].show(value)}" for name, value in values.items()]


def _amount(space: Space, value: float) -> str:
    """An amount of mixture, with the unit if all components have the same."""
    assert space.mixture is not None
    first, *others = {component(space, name).unit for name in space.mixture.names}
    return f"{value:.6g} {first if first and not others else ''}".strip()


def _shares_vary(slices: Slices) -> bool:
    return any(name in components(slices.space) for name in slices.varied)


def _held(slices: Slices) -> list[str]:
    phrases = []
    alone = len(slices.panels) == 1
    if held := slices.fixed | (slices.panels[0] if alone else {}):
        phrases.append(f"Held at {', '.join(_settings(slices.space, held))}.")
    plane, space = slices.planes[0], slices.space
    if isinstance(plane, Triangle):
        if alone or not _shares_vary(slices):
            phrases.append(f"The three components total {_amount(space, plane.total)}.")
    elif plane.balance and space.mixture:
        total = _amount(space, space.mixture.total)
        phrases.append(f"The rest of the {total} is {plane.balance}.")
    return phrases


def _rules(slices: Slices, key: Iterable[str]) -> list[str]:
    if not any(name.startswith("ruled out") for name in key):
        return []
    space = slices.space
    rules = list(space.constraints)
    for name in slices.moving:
        if any(passes_bounds(plane, name) for plane in slices.planes):
            low, high = component(space, name).low, component(space, name).high
            rules.append(f"{name} from {low:.6g} to {component(space, name).show(high)}")
    if not rules or len(rules) > _MOST_RULES:
        return []
    return [f"Allowed: {'; '.join(rules)}."]


def _left_out(slices: Slices, nearness: Array) -> list[str]:
    phrases = []
    for name, values in slices.varied.items():
        parameter = slices.space.parameters[name]
        if isinstance(parameter, Choice) and len(values) < len(parameter.values):
            phrases.append(f"{len(values)} of {len(parameter.values)} choices of {name}.")
    nearest = nearness.max(axis=0)
    total, shown = len(nearest), np.count_nonzero(nearest)
    faded = ((nearest > 0) & (nearest < 1 - 1e-6)).any()
    sliced = bool(slices.fixed or slices.varied)
    if faded:
        phrases.append("Points fade with their distance from the slice.")
    if faded and len(slices.axes) == 3 and len(components(slices.space)) > 3:
        phrases.append("Each keeps its proportions of the three.")
    if shown < total:
        where = "off the slices shown" if sliced else "beyond the axes"
        phrases.append(f"Points {where}: {total - shown:,} of {total:,}.")
    return phrases
