"""One slice on one pair of axes. Layers draw through it, and need no geometry of their own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.contour import ContourSet
from matplotlib.path import Path
from scipy import ndimage

from activelearn.arrays import Array
from activelearn.maps.slices.feasible import allowed
from activelearn.maps.slices.planes import Plane, Triangle
from activelearn.plots.scales import set_scale
from activelearn.plots.style import BLANK, INK, MUTED
from activelearn.plots.triangle import CORNERS, draw_frame

HALVINGS = 3


@dataclass(frozen=True)
class Region:
    """A part of a panel that bears its name, if there is room."""

    cells: Array  # of a survey
    name: str
    tag: str | None = None  # stands in for the name, and the key explains it


class Panel:
    """`ax` has its final size, in inches, from the start."""

    def __init__(
        self, ax: Axes, plane: Plane, alone: bool, seeds: Array, halvings: int = HALVINGS
    ) -> None:
        self.ax, self.plane, self.alone, self.halvings = ax, plane, alone, halvings
        self.seeds = seeds  # feasible points, from which a thin feasible region is traced
        self.inches = np.array(ax.bbox.size) / ax.figure.dpi
        self.headroom = 0.0  # the points above the axes that lettering takes, below any title
        self.codes = np.zeros((0, 0), int)  # the survey of the classes, once they are drawn
        # Names are written last, so layers leave here what is to be named and what to avoid.
        self.regions: list[Region] = []
        self.covered: list[Array] = []  # cells of surveys
        self.marked = np.empty((0, 2))  # the places of markers, as fractions of the sides

    @property
    def is_strip(self) -> bool:
        return len(self.plane.axes) == 1

    def frame(self) -> None:
        if isinstance(self.plane, Triangle):
            self.headroom = draw_frame(self.ax, self.plane, self.alone)
            return
        self.ax.set_facecolor(BLANK)
        self.ax.spines[:].set(color=MUTED, linewidth=0.8, zorder=4.8)
        self.ax.tick_params(which="both", color=MUTED, labelcolor=INK, labelsize=9)
        set_scale(self.ax, "x", self.plane.space, self.plane.axes[0])
        if len(self.plane.axes) == 2:
            set_scale(self.ax, "y", self.plane.space, self.plane.axes[1])
        else:
            self.ax.set(ylim=(0, 1), yticks=[])

    def trim(self) -> None:
        """Cut the regions that have been drawn to the panel's shape."""
        if isinstance(self.plane, Triangle):
            outline = Path(CORNERS[[0, 1, 2, 0]], closed=True)
            for region in self.ax.findobj(ContourSet):
                region.set_clip_path(outline, self.ax.transData)

    def place(self, points: Array, height: float | Array) -> tuple[Array, Array]:
        """Where points of the unit cube are drawn. `height` is their row on a strip."""
        x, y = self.plane.project(points, height)
        return self.plane.position(0, x), self.plane.position(1, y)

    @cached_property
    def feasible(self) -> Array:
        """The cells of a survey that no rule forbids."""
        return self._survey(lambda unit: allowed(self.plane.space, unit), self.seeds) > 0

    @cached_property
    def visible(self) -> Array:
        """The feasible cells that lie within the frame."""
        y, x = ((np.arange(count) + 0.5) / count for count in self.feasible.shape)
        return np.asarray(self.feasible & self.plane.covers(*np.meshgrid(x, y)))

    @cached_property
    def _unmapped(self) -> Array:
        # Regions run a little way under the grey, so that no seam shows.
        return np.asarray(~ndimage.maximum_filter(self.visible, 7))

    def survey(self, classify: Callable[[Array], Array], seeds: Array) -> Array:
        """The value of `classify` on a fine grid over the slice, indexed [y, x].

        Cells are halved only where neighbours differ, and around `seeds`, which may stand on
        islands smaller than a cell. A sharp picture then costs few predictions.
        """
        return self._survey(lambda unit: classify(np.clip(unit, 0, 1)), seeds)

    def refine(self, classify: Callable[[Array, Array], Array], seeds: Array) -> Array:
        """As `survey`, for a function that is also given the class drawn at each point."""

        def of_cells(x: Array, y: Array) -> Array:
            drawn = self.codes[_cell(y, self.codes.shape[0]), _cell(x, self.codes.shape[1])]
            return classify(np.clip(self.plane.lift(x, y), 0, 1), drawn)

        return self._subdivide(of_cells, seeds)

    def _survey(self, classify: Callable[[Array], Array], seeds: Array) -> Array:
        return self._subdivide(lambda x, y: classify(self.plane.lift(x, y)), seeds)

    def _subdivide(self, classify: Callable[[Array, Array], Array], seeds: Array) -> Array:
        cells = 96 if self.alone else 40
        shape = (2, 8 * cells) if self.is_strip else (cells, cells)
        grid = np.zeros(shape, dtype=int)
        doubtful = np.ones(shape, dtype=bool)
        seed_x, seed_y = self.plane.project(seeds)
        for halving in range(self.halvings + 1):
            if halving:
                doubtful = ndimage.maximum_filter(grid, 3) != ndimage.minimum_filter(grid, 3)
                doubtful[_cell(seed_y, grid.shape[0]), _cell(seed_x, grid.shape[1])] = True
                grid, doubtful = (a.repeat(2, axis=0).repeat(2, axis=1) for a in (grid, doubtful))
            rows, columns = np.nonzero(doubtful)
            if len(rows):
                x, y = (columns + 0.5) / grid.shape[1], (rows + 0.5) / grid.shape[0]
                grid[rows, columns] = classify(x, y)
        return grid

    def field(self, inside: Array, everywhere: bool = False) -> tuple[Array, Array, Array]:
        """Arguments for a contour at 0.5 round the true cells of a survey, where feasible."""
        x, y = (self.plane.position(s, np.linspace(0, 1, inside.shape[1 - s])) for s in (0, 1))
        smooth = ndimage.gaussian_filter(inside.astype(np.float32), 1.2, mode="nearest")
        return x, y, smooth if everywhere else np.ma.masked_array(smooth, self._unmapped)


def _cell(unit: Array, count: int) -> Array:
    return np.asarray(np.clip(unit * count, 0, count - 1), dtype=int)
