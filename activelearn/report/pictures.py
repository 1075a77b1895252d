"""Figures as bytes, for a page."""

from io import BytesIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 150


def png(figure: "Figure") -> bytes:
    """The figure is closed, so that no window or notebook shows it again."""
    import matplotlib.pyplot as plt  # slow to import

    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI)
    if figure.canvas.manager is not None:
        plt.close(figure)
    return buffer.getvalue()
