"""A picture of a design, and of the largest ball that it leaves empty."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from activelearn.arrays import Array
from activelearn.designs.measures import is_exact
from activelearn.plots.canvas import new_figure
from activelearn.plots.style import INK, MUTED, colour, literal

MOST_AXES = 5
POINT, HOLE = colour(0), colour(5)


def plot_design(name: str, points: Array, centre: Array, radius: float) -> Figure:
    """The points on each pair of the first axes. In the plane, the discs that cover the square."""
    n, d = points.shape
    shown = min(d, MOST_AXES)
    panels = max(shown - 1, 1)
    side = 6 if panels < 3 else 8.5
    figure = new_figure(side, 2.2 if d == 1 else side + 0.7)
    grid = figure.add_gridspec(panels, panels)
    size = float(np.clip(3000 / (n * panels), 1, 28))
    places, hole = (np.c_[p, np.full(len(p), 0.5)] for p in (points, centre[None]))
    for row, column in product(range(panels), repeat=2):
        if column > row:
            continue
        axes = figure.add_subplot(grid[row, column])
        pair = [column, row + 1]
        x, y = places[:, pair].T
        axes.scatter(x, y, s=size, color=POINT, lw=0, label="point", zorder=3)
        axes.scatter(*hole[:, pair].T, marker="x", color=HOLE, label="emptiest place", zorder=4)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
        axes.set(xlabel=f"x{column + 1}", ylabel=f"x{row + 2}", frame_on=False)
        axes.label_outer()
        if d == 1:
            axes.set(yticks=(), ylabel="")
            axes.hlines(0.5, 0, 1, color=MUTED, lw=0.8)
        else:
            _square(axes, points if d == 2 else None, centre, radius)
    title = f"{literal(name)}, n = {n:,}, d = {d}: dispersion "
    title += f"{'' if is_exact(n, d) else 'at least '}{radius:.4g}"
    figure.suptitle(title + (f"\nThe first {shown} axes" if shown < d else ""), color=INK)
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _square(axes: Axes, points: Array | None, centre: Array, radius: float) -> None:
    """The cube's outline. Discs are left out of a projection, where they would mislead."""
    outline = axes.add_patch(Rectangle((0, 0), 1, 1, fill=False, color=MUTED, lw=0.8))
    axes.set_aspect("equal")
    if points is None:
        return
    width = 2 * radius
    discs = EllipseCollection(
        width, width, 0, units="xy", offsets=points, offset_transform=axes.transData
    )
    discs.set(facecolor=POINT, alpha=0.1, linewidth=0)
    ball = Circle(tuple(centre), radius, fill=False, color=HOLE, label="largest empty disc")
    for artist in (axes.add_collection(discs), axes.add_patch(ball)):
        artist.set_clip_path(outline)
