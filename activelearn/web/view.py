"""The view of the map that Across, Up and Hold ask for: slices, or the prediction at one point."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from activelearn.decisions.margins import check_point
from activelearn.errors import ActiveLearnError
from activelearn.log import Label
from activelearn.maps import Map
from activelearn.maps.slices.panels import choose_slices
from activelearn.maps.slices.request import check_at, check_axes
from activelearn.report.decisions import Holds
from activelearn.web.fields import Form, Mistakes, Reader, capitalised, encode

AXES = ("x", "y", "z")
STRIPS = "outcome"  # the value of Up for no second axis; no parameter may have this name


@dataclass(frozen=True)
class View:
    axes: list[str] | None = None
    holds: Holds = field(default_factory=Holds)
    remarks: list[str] = field(default_factory=list)


def is_view_field(name: str) -> bool:
    return name in (*AXES, "window") or name.startswith("at.")


def chosen_label(form: Form, map_: Map) -> Label | None:
    """The outcome whose window was chosen, if one was and it is still on the map."""
    return next((each for each in map_.classes if encode(each) == form.get("window")), None)


def read_view(form: Form, map_: Map) -> View:
    space = map_.space
    chosen = {axis: form[axis] for axis in AXES if form.get(axis) not in (None, "", STRIPS)}
    names = list(chosen.values())
    if twice := [axis for i, axis in enumerate(chosen) if chosen[axis] in names[:i]]:
        raise Mistakes({axis: f"{chosen[axis]} is an axis already." for axis in twice})
    with Reader(form) as reader:
        at = reader.values("at", space, ranges=True)
    unheld = [name for name in names if name in at and not isinstance(at[name], tuple)]
    remarks = [
        f"{name} is an axis, so it is not held. Choose another to hold it." for name in unheld
    ]
    with in_the_pages_words():
        holds = Holds.of(space, {name: x for name, x in at.items() if name not in unheld})
        if holds.point and not chosen:
            check_point(map_.space, holds.point)
            return View(holds=holds)
        at = holds.at if holds.point else holds.sliced
        held = check_at(space, at)
        axes = None
        if chosen or form.get("y") == STRIPS:
            axes = _completed(chosen, 1 if form.get("y") == STRIPS else 2, map_, at, held)
        if axes or at:
            choose_slices(map_, axes, at)  # it raises here, where a picture could only break
    if axes and len(axes) == 1 and "y" in chosen:
        remarks.append(f"No other parameter is free to be an axis, so {axes[0]} runs across.")
    return View(axes, holds, remarks)


def _completed(
    chosen: dict[str, str], sides: int, map_: Map, at: dict[str, Any], held: dict[str, Any]
) -> list[str]:
    """The axes, with the parameters that matter most for those left on automatic."""
    blanks = [axis for axis in AXES[:sides] if axis not in chosen]
    others = [name for name in map_.space.names if name not in (*held, *chosen.values())]
    if blanks and len(others) > 1 and len(map_.classes) > 1:
        others.sort(key=map_.importance().__getitem__, reverse=True)
    for names in permutations(others, len(blanks)):
        filled = chosen | dict(zip(blanks, names, strict=True))
        axes = [filled[axis] for axis in AXES if axis in filled]
        with suppress(ActiveLearnError):
            return list(check_axes(map_.space, axes, at, held))
    return list(chosen.values())


@contextmanager
def in_the_pages_words() -> Iterator[None]:
    try:
        yield
    except ActiveLearnError as error:
        said = str(error).replace("`at`", "Hold").replace("`axes`", "the choice of Across and Up")
        raise ActiveLearnError(capitalised(said)) from error
