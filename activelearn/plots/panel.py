"""One slice on one pair of axes. Layers draw through it, and need no geometry of their own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from scipy import ndimage

from activelearn.arrays import Array
from activelearn.plots.scales import extent, is_coarse, position, set_scale
from activelearn.plots.style import BLANK, INK, MUTED
from activelearn.space import Space

_HALVINGS = 3


@dataclass(frozen=True)
class Panel:
    ax: Axes
    space: Space
    axes: tuple[str, ...]  # with one name, the panel is a strip
    anchor: Array  # any point of the slice
    cells: int  # along each side, before refinement

    def frame(self) -> None:
        self.ax.set_facecolor(BLANK)
        self.ax.spines[:].set(color=MUTED, linewidth=0.8)
        self.ax.tick_params(which="both", color=MUTED, labelcolor=INK, labelsize=9)
        set_scale(self.ax, "x", self.space, self.axes[0])
        if len(self.axes) == 2:
            set_scale(self.ax, "y", self.space, self.axes[1])
        else:
            self.ax.set(ylim=(0, 1), yticks=[])

    def place(self, points: Array, height: float) -> tuple[Array, Array]:
        """Where points of the unit cube are drawn. `height` is their row on a strip."""
        x, y = self._project(points, height)
        return self._position(0, x), self._position(1, y)

    def survey(self, classify: Callable[[Array], Array], seeds: Array) -> Array:
        """The value of `classify` on a fine grid over the slice, indexed [y, x].

        Cells are halved only where neighbours differ, and around `seeds`, which may stand on
        islands smaller than a cell. A sharp picture then costs few predictions.
        """
        strip = len(self.axes) == 1
        shape = (2, 8 * self.cells) if strip else (self.cells, self.cells)
        grid = np.zeros(shape, dtype=int)
        doubtful = np.ones(shape, dtype=bool)
        seed_x, seed_y = self._project(seeds, 0.5)
        for halving in range(_HALVINGS + 1):
            if halving:
                doubtful = ndimage.maximum_filter(grid, 3) != ndimage.minimum_filter(grid, 3)
                doubtful[_cell(seed_y, grid.shape[0]), _cell(seed_x, grid.shape[1])] = True
                grid, doubtful = (a.repeat(2, axis=0).repeat(2, axis=1) for a in (grid, doubtful))
            rows, columns = np.nonzero(doubtful)
            if len(rows):
                x, y = (columns + 0.5) / grid.shape[1], (rows + 0.5) / grid.shape[0]
                grid[rows, columns] = classify(self._lift(x, y))
        return grid

    def field(self, inside: Array) -> tuple[Array, Array, Array]:
        """Arguments for a contour at 0.5 round the true cells of a survey."""
        x, y = (self._position(side, np.linspace(0, 1, inside.shape[1 - side])) for side in (0, 1))
        return x, y, ndimage.gaussian_filter(inside.astype(np.float32), 1.2, mode="nearest")

    def _project(self, points: Array, height: float) -> tuple[Array, Array]:
        """From the unit cube to fractions of the panel's width and height."""
        fractions = [np.full(len(points), height)] * 2
        for side, name in enumerate(self.axes):
            low, high = extent(self.space.parameters[name])
            fractions[side] = (points[:, self.space.names.index(name)] - low) / (high - low)
        return fractions[0], fractions[1]

    def _lift(self, x: Array, y: Array) -> Array:
        points = np.tile(self.anchor, (len(x), 1))
        for name, fraction in zip(self.axes, (x, y), strict=False):
            parameter = self.space.parameters[name]
            unit = np.interp(fraction, (0, 1), extent(parameter))
            column = self.space.names.index(name)
            points[:, column] = parameter.snap(unit) if is_coarse(parameter) else unit
        return points

    def _position(self, side: int, fraction: Array) -> Array:
        if side == len(self.axes):
            return fraction
        parameter = self.space.parameters[self.axes[side]]
        return position(parameter, np.interp(fraction, (0, 1), extent(parameter)))


def _cell(unit: Array, count: int) -> Array:
    return np.asarray(np.clip(unit * count, 0, count - 1), dtype=int)
