"""One parameter along one side of a plot, in the user's units."""

from typing import Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from activelearn.maps.slices.planes import extent, position
from activelearn.plots.style import literal
from activelearn.space import Choice, Integer, Space


def set_scale(ax: Axes, side: Literal["x", "y"], space: Space, name: str) -> None:
    parameter = space.parameters[name]
    axis = ax.xaxis if side == "x" else ax.yaxis
    low, high = position(parameter, np.array(extent(parameter)))
    if isinstance(parameter, Choice):
        names = [literal(value, 24) for value in parameter.values]
        axis.set_ticks(range(len(names)), names)
        letters = 11 * ax.bbox.width / ax.figure.dpi
        if side == "x" and len(names) * max(map(len, names)) > letters:
            for label in axis.get_ticklabels():
                label.set(rotation=40, ha="right", rotation_mode="anchor")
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
    ax.set(**{f"{side}lim": (low, high), f"{side}label": literal(space.title(name))})


def _log_ticks(ratio: float, whole: bool) -> ticker.Locator:
    if ratio < (16 if whole else 8):
        return ticker.MaxNLocator(8 if whole else 5, steps=[1, 2, 5, 10], integer=whole)
    return ticker.LogLocator(subs=(1, 2, 5) if ratio < 300 else (1,))
