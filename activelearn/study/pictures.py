"""A study's learning curve, and figures as bytes for a page. matplotlib is slow to import."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any

from activelearn.maps import Map
from activelearn.maps.history import learning_curve
from activelearn.study.verdicts import Audit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 150


def progress_figure(map_: Map, model: Any, audits: Sequence[Audit]) -> "Figure":
    from activelearn.plots import Bound, plot_progress

    bounds = [Bound(a.results, a.bound, a.within) for a in audits if a.bound is not None]
    return plot_progress(learning_curve(map_, model), bounds, len(map_.results.points))


def png(figure: "Figure") -> bytes:
    """The figure is closed, so that no window or notebook shows it again."""
    import matplotlib.pyplot as plt

    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI)
    if figure.canvas.manager is not None:
        plt.close(figure)
    return buffer.getvalue()


def data_url(figure: "Figure") -> str:
    return f"data:image/png;base64,{b64encode(png(figure)).decode()}"
