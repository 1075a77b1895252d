"""Where the panels, the key and the caption stand. Lengths are in inches.

Panels keep their size, and the figure grows round them to hold whatever is written. matplotlib's
own layouts do the reverse, so that long names shrink the map.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from activelearn.arrays import Array
from activelearn.plots import fonts, text
from activelearn.plots.style import INK, MUTED

KeyEntry = tuple[str, Any]  # plain text, and a legend handle
Grid = Mapping[tuple[int, int], Axes]  # by row and column
# All chosen for the eye:
_MARGIN, _GAP = 0.14, 0.16
_KEY_POINTS, _CAPTION_POINTS, TITLE_POINTS = 9.5, 8.5, 12
_KEY_EMS = 21  # the width at which the key's names wrap
_WIDEST_KEY_BESIDE = 3.9
_HINTING = 1.06  # saved at a lower resolution, text comes out up to this much larger


def arrange(
    figure: Figure,
    grid: Grid,
    title: str | None,
    entries: Sequence[KeyEntry],
    caption: Sequence[str],
    key_below: bool,
) -> None:
    """Until now the figure has had the size of one panel, and each of the axes has filled it."""
    panel = figure.get_size_inches().copy()
    fonts.use_fonts(figure)
    corners, body = _stack(grid, panel)
    key, beside = _add_key(figure, entries, body, key_below)
    note = figure.supxlabel(text.wrapped(" ".join(caption), np.inf), ha="left", va="bottom")
    note.set(size=_CAPTION_POINTS, color=MUTED, linespacing=1.4)
    missing = fonts.use_fonts(figure)
    fonts.warn_of(missing)
    if missing:
        caption = [*caption, f"Boxes stand for characters that no font here has. {fonts.ADVICE}"]

    key_size = _HINTING * _inches(key) + _GAP if key else np.zeros(2)
    width = body[0] + key_size[0] if beside else max(body[0], key_size[0])
    note.set_text(text.wrapped(" ".join(caption), text.ems(width, _CAPTION_POINTS)))
    heading = None
    if title:
        words = text.wrapped(title, text.ems(width, TITLE_POINTS))
        heading = figure.suptitle(words, size=TITLE_POINTS, color=INK, ha="left", va="top")
    top = _MARGIN + (_inches(heading)[1] + _GAP if heading else 0)
    middle = max(body[1], key_size[1]) if beside else body[1] + key_size[1]
    bottom = _MARGIN + (_inches(note)[1] + _GAP if caption else 0)
    size = np.array([width + 2 * _MARGIN, top + middle + bottom])
    figure.set_size_inches(*size)

    def fractions(right: float, down: float) -> tuple[float, float]:
        return (_MARGIN + right) / size[0], 1 - down / size[1]

    for place, (right, down) in corners.items():
        left, low = fractions(right, top + down + panel[1])
        grid[place].set_position((left, low, panel[0] / size[0], panel[1] / size[1]))
    if heading:
        heading.set_position(fractions(0, _MARGIN))
    if key:
        anchor = (body[0] + _GAP, top + middle / 2) if beside else (0, top + body[1] + _GAP)
        key.set_bbox_to_anchor(fractions(*anchor))
    note.set_position(fractions(0, size[1] - _MARGIN))


def _inches(artist: Any) -> Array:
    return np.asarray(artist.get_window_extent().size / artist.figure.dpi)


def _stack(grid: Grid, panel: Array) -> tuple[dict[tuple[int, int], Array], Array]:
    """Each panel's top left corner, measured from that of the whole, and the size of the whole."""
    rows, columns = np.max(list(grid), axis=0) + 1
    across, down = np.zeros((columns, 2)), np.zeros((rows, 2))  # lettering before and after
    for (row, column), ax in grid.items():
        outer, inner = ax.get_tightbbox(bbox_extra_artists=list(ax.texts)), ax.bbox
        assert outer is not None
        left, under, right, over = np.abs(np.subtract(outer.extents, inner.extents)) / ax.figure.dpi
        across[column] = np.maximum(across[column], (left, right))
        down[row] = np.maximum(down[row], (over, under))
    x_ends = np.cumsum(across.sum(axis=1) + panel[0] + _GAP) - _GAP
    y_ends = np.cumsum(down.sum(axis=1) + panel[1] + _GAP) - _GAP
    x, y = x_ends - across[:, 1] - panel[0], y_ends - down[:, 1] - panel[1]
    corners = {(row, column): np.array([x[column], y[row]]) for row, column in grid}
    return corners, np.array([x_ends[-1], y_ends[-1]])


def _add_key(
    figure: Figure, entries: Sequence[KeyEntry], body: Array, below: bool
) -> tuple[Legend | None, bool]:
    """The key, and whether it stands beside the panels. A large one stands below them."""
    if not entries:
        return None, False
    names = text.fitted((name for name, _ in entries), _KEY_EMS, lines=6)
    widths, heights = np.transpose([text.extent(name) for name in names])
    column = (widths.max() + 4) * _KEY_POINTS / 72  # with its handle, and the gap to the next
    columns = int(np.ceil((heights + 0.6).sum() * _KEY_POINTS / 72 / body[1]))
    beside = not below and columns * column <= _WIDEST_KEY_BESIDE
    key = figure.legend(
        [handle for _, handle in entries],
        [""] * len(entries),
        loc="center left" if beside else "upper left",
        ncols=columns if beside else max(int((body[0] + 0.2) / column), 1),
        frameon=False,
        fontsize=_KEY_POINTS,
        handleheight=1.6,
        columnspacing=1.2,
        borderaxespad=0,
        labelcolor=INK,
    )
    # Set afterwards, because matplotlib may drop a label that starts with "_".
    for label, name in zip(key.get_texts(), names, strict=True):
        label.set_text(name)
    return key, beside
