"""A study as a notebook shows it."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING

from activelearn.study.pictures import data_url
from activelearn.study.summary import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 300  # results; the curve refits the map, and a mere look at a study must be quick


def study_html(name: str, summary: Summary, draw_progress: Callable[[], "Figure"]) -> str:
    html = f"<p><b>{escape(name)}</b></p>{summary._repr_html_()}"
    if summary.estimated_error is None or summary.done > MOST_DRAWN:
        return html
    alt = "The estimated error against the number of results"
    return f'{html}<img src="{data_url(draw_progress())}" alt="{alt}" width="560">'
