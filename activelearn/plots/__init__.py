"""Pictures of a map."""

from activelearn.plots.figure import plot_map
from activelearn.plots.progress import plot_progress

__all__ = ["plot_map", "plot_progress"]
