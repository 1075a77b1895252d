"""Names written in the regions, clear of their edges and of every marker."""

import numpy as np
from scipy import ndimage

from activelearn.arrays import Array
from activelearn.plots import style, text
from activelearn.plots.marks import STRIP_ROWS
from activelearn.plots.panel import Panel

# All chosen for the eye:
_CELL = 0.03  # inches: the grid on which room is sought
_MARKER_REACH = 2  # cells
_WIDTHS = (24, 14, 9, 6)  # ems: the ways to wrap a name, the best first
_MOST_LINES = 4


def name_regions(panel: Panel) -> bool:
    """Returns whether any region bears a tag in place of its name."""
    shape = np.ceil(panel.inches[::-1] / _CELL).astype(int)
    size = 9.5 if panel.alone else 8.0
    taken = np.zeros(shape, dtype=bool)
    columns, rows = np.clip(panel.marked * shape[::-1], 0, shape[::-1] - 1).astype(int).T
    taken[rows, columns] = True
    taken = ndimage.maximum_filter(taken, 2 * _MARKER_REACH + 1)
    for cells in panel.covered:
        taken |= _resampled(cells, shape)
    within = _resampled(panel.visible, shape)
    if panel.is_strip:
        within[: int(0.9 * STRIP_ROWS * shape[0])] = False
    tagged = False
    for region in panel.regions:
        inside = _resampled(region.cells, shape) & within
        ways = [text.wrapped(region.name, w) for w in _WIDTHS if text.words_fit(region.name, w)]
        ways = [way for way in dict.fromkeys(ways) if way.count("\n") < _MOST_LINES]
        for words in [*ways, *filter(None, [region.tag])]:
            if place := _best_place(inside, taken, np.array(text.extent(words)) * size / 72):
                x, y = (float(panel.plane.position(side, np.array(place[side]))) for side in (0, 1))
                panel.ax.text(
                    x, y, words, size=size, color=style.INK, zorder=6, ha="center", va="center"
                )
                tagged |= words not in ways
                break
    return tagged


def _resampled(cells: Array, shape: Array) -> Array:
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(cells.shape, shape, strict=True)
    )
    return np.asarray(cells[np.ix_(rows, columns)])


def _best_place(inside: Array, taken: Array, inches: Array) -> tuple[float, float] | None:
    """Where a box fits, well inside the region, as fractions of the panel's sides."""
    box = np.ceil(inches[::-1] / _CELL).astype(int) + 1 | 1
    fits = ndimage.minimum_filter(inside & ~taken, box, mode="constant")
    if not fits.any():
        return None
    depth, slack = (
        ndimage.distance_transform_edt(np.pad(cells, 1))[1:-1, 1:-1] for cells in (inside, fits)
    )
    score = fits * (depth + 2 * np.minimum(slack, 4))
    best = np.argwhere(score == score.max())
    y, x = (best[len(best) // 2] + 0.5) / inside.shape
    return float(x), float(y)
