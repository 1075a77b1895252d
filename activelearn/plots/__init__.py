"""Pictures of a map."""

from activelearn.plots.figure import plot_map

__all__ = ["plot_map"]
