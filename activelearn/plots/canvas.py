"""Figures that `plt.show()` and notebooks show once, and that do not pile up."""

import threading
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

MOST_OPEN = 10
_open: list[Figure] = []


class _MapFigure(Figure):
    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        # A notebook shows a cell's value, and then every open figure: this one, a second time.
        if "inline" in plt.get_backend():
            plt.close(self)
        return {}


def new_figure(width: float, height: float, constrained: bool = True) -> Figure:
    """Older figures leave pyplot's list. Whoever holds one can still save or display it."""
    layout = ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.08) if constrained else "none"
    options: dict[str, Any] = {"figsize": (width, height), "layout": layout}
    if threading.current_thread() is not threading.main_thread():
        return Figure(**options)  # pyplot's windows belong to the main thread
    _open.append(plt.figure(FigureClass=_MapFigure, **options))
    if len(_open) > MOST_OPEN:
        plt.close(_open.pop(0))
    return _open[-1]
