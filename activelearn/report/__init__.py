"""A study as one HTML page, and the templates that the page for the bench shares."""

from activelearn.report.document import render
from activelearn.report.templating import environment
from activelearn.study.pictures import png

__all__ = ["environment", "png", "render"]
