"""A study as one HTML page, and the templates that the page for the bench shares."""

from activelearn.report.pictures import png
from activelearn.report.templating import environment

__all__ = ["environment", "png"]
