"""The whole picture: panels, title, key and caption."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from activelearn.arrays import Array, one_thread
from activelearn.maps import Map
from activelearn.maps.slices.panels import Slices, choose_slices
from activelearn.maps.slices.planes import Triangle, component, components, passes_bounds
from activelearn.plots.canvas import new_figure
from activelearn.plots.layers import REGION_LAYERS, all_marks, draw_candidates
from activelearn.plots.panel import Panel
from activelearn.plots.style import INK, MUTED, literal
from activelearn.space import Choice, Space

_KEY_ROW_INCHES = 0.3
_MOST_RULES = 6
_CAPTION_LETTERS_PER_INCH = 14


def plot_map(
    map_: Map,
    *,
    axes: Sequence[str] | None = None,
    at: Mapping[str, Any] | None = None,
    pending: Array | None = None,
) -> Figure:
    """Draw a map with its boundary and samples.

    Parameters
    ----------
    axes : one, two or three names, optional
        The horizontal and the vertical parameter, or three components of a mixture for the
        left, right and top corner of a triangle. By default, those that matter most.
    at : dict, optional
        Values at which to hold parameters. Of the others, the next one or two change from
        panel to panel, and the rest are held at a value that the caption states.
    pending : array of shape (n, d), optional
        Points that await a result, in unit coordinates.
    """
    slices = choose_slices(map_, axes, at)
    marks = all_marks(map_, np.empty((0, map_.space.dim)) if pending is None else pending)
    nearness = [slices.nearness(group.points) for group in marks]
    shown = sum(int((near > 0).sum()) for near in nearness)
    count = len(slices.cells)
    size = float(np.clip(420 / np.sqrt(1 + shown / count), 8, 46 if count == 1 else 34))
    listed = map_.space.domain.listed if map_.space.has_candidates else None
    candidates = np.empty((0, map_.space.dim)) if listed is None else listed
    nearby = slices.nearness(candidates) > 0

    width, height = _size(slices, len(marks) + len(map_.results.limits) + 1)
    figure = new_figure(width, height)
    rows, columns = slices.shape
    regions: dict[str, Any] = {}
    crowded = False
    for index, ((row, column), values) in enumerate(slices.cells.items()):
        ax = figure.add_subplot(rows, columns, row * columns + column + 1)
        plane = slices.planes[index]
        panel = Panel(ax, plane, alone=count == 1, seeds=slices.section.points)
        panel.frame()
        with one_thread():
            for layer in REGION_LAYERS:
                regions.update(layer(panel, map_))
        panel.trim()
        if nearby[index].any():
            dots = draw_candidates(panel, candidates[nearby[index]])
            regions.update(dots)
            crowded |= not dots
        for place, (group, near) in enumerate(zip(marks, nearness, strict=True)):
            group.draw(panel, near[index], size, height=1 - (place + 1) / (len(marks) + 1))
        lines = _settings(map_.space, values)
        if isinstance(plane, Triangle):
            lines = [", ".join(lines)] if sum(map(len, lines)) < 42 else lines
            if _shares_vary(slices):
                lines.append(f"the three below total {_amount(map_.space, plane.total)}")
        ax.set_title("\n".join(lines), fontsize=9, color=INK)
        if (row + 1, column) in slices.cells:
            ax.set_xlabel("")
            ax.tick_params(labelbottom=False)
        if column:
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)

    if count == 1:
        figure.axes[0].set_title("")
        figure.axes[0].set_title(_title(map_), loc="left", color=INK, fontsize=12, pad=10)
    else:
        figure.suptitle(_title(map_), color=INK, fontsize=12)
    _add_key(figure, [*(group.key() for group in marks), *regions.items()])
    caption = [
        *_held(slices),
        *_rules(slices, regions),
        *_left_out(slices, np.hstack([np.empty((count, 0)), *nearness])),
    ]
    if crowded:
        caption.append("Candidates are not drawn where they are too many.")
    if caption:
        figure.supxlabel(_wrap(caption, width), fontsize=8.5, color=MUTED)
    return figure


def _size(slices: Slices, marks: int) -> tuple[float, float]:
    rows, columns = slices.shape
    key = 1.7 if marks <= 12 else 3.4
    caption = 0.08 * len(slices.fixed)
    if len(slices.axes) == 1:
        return 6.8 + key, 0.8 + caption + max(1.2 * rows, _KEY_ROW_INCHES * (min(marks, 15) + 2))
    if len(slices.axes) == 3:
        if rows * columns == 1:
            return 5.8 + key, 5.9 + caption
        return 0.3 + 3.1 * columns + key, 1.0 + caption + 3.15 * rows
    if rows * columns == 1:
        return 6.5 + key, 5.4 + caption
    side = 3.0 if columns <= 3 else 2.3
    return 0.7 + side * columns + key, 1.3 + caption + 0.87 * side * rows


def _title(map_: Map) -> str:
    count = len(map_.results.points)
    if not count:
        return "No results yet"
    title = f"Map from {count:,} result{'s' * (count != 1)}"
    return title if len(np.unique(map_.results.labels)) > 1 else f"{title}: one outcome so far"


def _settings(space: Space, values: Mapping[str, Any]) -> list[str]:
    return [
        f"{literal(name, 24)} = {literal(space.parameters[name].show(value), 24)}"
        for name, value in values.items()
    ]


def _add_key(figure: Figure, entries: list[tuple[str, Any]]) -> None:
    if not entries:
        return
    fits = int((figure.get_figheight() - 0.3) / _KEY_ROW_INCHES)
    legend = figure.legend(
        [handle for _, handle in entries],
        [""] * len(entries),
        loc="outside right center",
        ncols=-(-len(entries) // fits),
        frameon=False,
        fontsize=9.5,
        handleheight=1.6,
        labelcolor=INK,
    )
    # Set afterwards, because some releases of matplotlib drop a label that starts with "_".
    for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(name)


def _amount(space: Space, value: float) -> str:
    """An amount of mixture, with the unit if all components have the same."""
    assert space.mixture is not None
    first, *others = {component(space, name).unit for name in space.mixture.names}
    return literal(f"{value:.6g} {first if first and not others else ''}")


def _shares_vary(slices: Slices) -> bool:
    return any(name in components(slices.space) for name in slices.varied)


def _held(slices: Slices) -> list[str]:
    phrases = []
    if slices.fixed:
        settings = _settings(slices.space, slices.fixed)
        phrases += ["Held at", *(f"{setting}," for setting in settings[:-1]), f"{settings[-1]}."]
    plane, space = slices.planes[0], slices.space
    if isinstance(plane, Triangle):
        if not _shares_vary(slices):
            phrases.append(f"The three components total {_amount(space, plane.total)}.")
    elif plane.balance and space.mixture:
        total = _amount(space, space.mixture.total)
        phrases.append(f"The rest of the {total} is {literal(plane.balance, 24)}.")
    return phrases


def _rules(slices: Slices, regions: Mapping[str, Any]) -> list[str]:
    if not any(name.startswith("ruled out") for name in regions):
        return []
    space = slices.space
    rules = [literal(rule, 80) for rule in space.constraints]
    for name in slices.moving:
        if any(passes_bounds(plane, name) for plane in slices.planes):
            low, high = component(space, name).low, component(space, name).high
            rules.append(literal(f"{name} from {low:.6g} to {component(space, name).show(high)}"))
    if not rules or len(rules) > _MOST_RULES:
        return []
    return ["Allowed:", *(f"{rule};" for rule in rules[:-1]), f"{rules[-1]}."]


def _left_out(slices: Slices, nearness: Array) -> list[str]:
    phrases = []
    for name, values in slices.varied.items():
        parameter = slices.space.parameters[name]
        if isinstance(parameter, Choice) and len(values) < len(parameter.values):
            phrases.append(f"{len(values)} of {len(parameter.values)} choices of {literal(name)}.")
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


def _wrap(phrases: list[str], inches: float) -> str:
    lines = [phrases[0]]
    for phrase in phrases[1:]:
        if len(lines[-1]) + len(phrase) < inches * _CAPTION_LETTERS_PER_INCH:
            lines[-1] += f" {phrase}"
        else:
            lines.append(phrase)
    return "\n".join(lines)
