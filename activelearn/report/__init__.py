"""A study as one HTML page, and the templates that the page for the bench shares."""

from activelearn.report.document import environment as environment
from activelearn.report.document import render

# The public names. The others serve the packages above this one.
__all__ = ["render"]
