"""The view of the map that Across, Up and Hold ask for: slices, or the prediction at one point."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

from activelearn.errors import ActiveLearnError
from activelearn.log import Label
from activelearn.maps import Map
from activelearn.maps.slices.panels import choose_slices
from activelearn.maps.slices.request import check_at, check_axes
from activelearn.maps.windows.margins import Margins, check_point, find_margins
from activelearn.web.fields import Form, Mistakes, Reader, capitalised, encode

AXES = ("x", "y", "z")
STRIPS = "outcome"  # the value of Up for no second axis; no parameter may have this name


@dataclass(frozen=True)
class View:
    """`axes` and `at` are as in `Study.plot`. With a `point`, nothing is left to draw."""

    axes: list[str] | None = None
    at: dict[str, Any] = field(default_factory=dict)
    point: dict[str, Any] | None = None
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Prediction:
    margins: Margins  # with the label
    chances: dict[Label, float]  # in one new experiment; empty while only one outcome is known


def is_view_field(name: str) -> bool:
    return name in (*AXES, "window") or name.startswith("at.")


def window_label(form: Form, map_: Map) -> Label | None:
    """The outcome whose window was chosen, if one was and it is still on the map."""
    return next((each for each in map_.classes if encode(each) == form.get("window")), None)


def read_view(form: Form, map_: Map) -> View:
    space = map_.space
    chosen = {axis: form[axis] for axis in AXES if form.get(axis) not in (None, "", STRIPS)}
    names = list(chosen.values())
    if twice := [axis for i, axis in enumerate(chosen) if chosen[axis] in names[:i]]:
        raise Mistakes({axis: f"{chosen[axis]} is an axis already." for axis in twice})
    unheld = [name for name in names if form.get(f"at.{name}", "").strip()]
    remarks = [
        f"{name} is an axis, so it is not held. Choose another to hold it." for name in unheld
    ]
    with Reader({**form, **{f"at.{name}": "" for name in unheld}}) as reader:
        at = reader.values("at", space)
    with _in_the_pages_words():
        held = check_at(space, at)
        if not chosen and at and len(held) == space.dim:
            return View(point=check_point(map_, held))
        axes = None
        if chosen or form.get("y") == STRIPS:
            axes = _completed(chosen, 1 if form.get("y") == STRIPS else 2, map_, at, held)
        if axes or at:
            choose_slices(map_, axes, at)  # it raises here, where a picture could only break
    if axes and len(axes) == 1 and "y" in chosen:
        remarks.append(f"No other parameter is free to be an axis, so {axes[0]} runs across.")
    return View(axes, at, remarks=remarks)


def predict(map_: Map, point: Mapping[str, Any]) -> Prediction:
    chances = dict(zip(map_.classes, map(float, map_.predict_proba(point)[0]), strict=True))
    return Prediction(find_margins(map_, point), chances if len(chances) > 1 else {})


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
def _in_the_pages_words() -> Iterator[None]:
    try:
        yield
    except ActiveLearnError as error:
        said = str(error).replace("`at`", "Hold").replace("`axes`", "the choice of Across and Up")
        raise ActiveLearnError(capitalised(said)) from error
