"""Pictures of a map."""

from activelearn.plots.figure import plot_map
from activelearn.plots.progress import Bound, plot_progress

__all__ = ["Bound", "plot_map", "plot_progress"]
