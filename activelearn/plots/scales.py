"""One parameter along one side of a plot, in the user's units."""

from typing import Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.scale import FuncScale

from activelearn.maps.slices.feasible import round_value
from activelearn.maps.slices.planes import extent, position
from activelearn.plots import text
from activelearn.plots.style import INK
from activelearn.space import Choice, Distributed, Integer, Space

_SMALLEST = 6  # points: chosen as the smallest type that can be read


def set_scale(ax: Axes, side: Literal["x", "y"], space: Space, name: str) -> None:
    parameter = space.parameters[name]
    axis = ax.xaxis if side == "x" else ax.yaxis
    inches = (ax.bbox.width if side == "x" else ax.bbox.height) / ax.figure.dpi
    low, high = position(parameter, np.array(extent(parameter)))
    if isinstance(parameter, Choice):
        _name_choices(axis, parameter, inches / len(parameter.values), across=side == "x")
    elif isinstance(parameter, Distributed) and parameter.knee:
        scale = FuncScale(axis, (parameter.bent, parameter.unbent))
        ax.set(**{f"{side}scale": scale})
        axis.set_ticks([round_value(parameter, unit) for unit in np.linspace(0.1, 0.9, 5)])
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    elif parameter.log:
        ax.set(**{f"{side}scale": "log"})
        axis.set_major_locator(_log_ticks(high / low, whole=isinstance(parameter, Integer)))
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axis.set_minor_formatter(ticker.NullFormatter())
    else:
        whole = isinstance(parameter, Integer)
        axis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole))
        formatter = ticker.ScalarFormatter(useOffset=False)
        formatter.set_powerlimits((-4, 6))
        axis.set_major_formatter(formatter)
    ax.set(**{f"{side}lim": (low, high)})
    axis.set_label_text(axis_title(space, name, text.ems(inches, 10)), size=10, color=INK)


def axis_title(space: Space, name: str, width: float) -> str:
    return text.fitted(map(space.title, space.names), width, lines=5)[space.names.index(name)]


def _name_choices(axis: Axis, parameter: Choice, slot: float, across: bool) -> None:
    """Each name stays within its own `slot`, in inches, along the axis."""
    values, room = parameter.values, text.ems(slot, 9) - 0.6
    if across and all(text.words_fit(value, room) for value in values):
        axis.set_ticks(range(len(values)), text.fitted(values, room, lines=8))
        return
    size = float(np.clip(72 * slot / text.LINE, _SMALLEST, 9))
    lines = text.ems(slot, size) / text.LINE
    every = int(np.ceil(0.999 / lines))  # past what the smallest type can name, some go unnamed
    names = text.fitted(values[::every], 20, lines=max(int(lines - 0.3), 1))
    axis.set_ticks(range(0, len(values), every), names, size=size)
    if across:
        for label in axis.get_ticklabels():
            label.set(rotation=90, ha="right", va="center", rotation_mode="anchor")


def _log_ticks(ratio: float, whole: bool) -> ticker.Locator:
    if ratio < (16 if whole else 8):
        return ticker.MaxNLocator(8 if whole else 5, steps=[1, 2, 5, 10], integer=whole)
    return ticker.LogLocator(subs=(1, 2, 5) if ratio < 300 else (1,))
