"""A frozen, fitted map: model, space and error region together."""

from activelearn.maps.classifier import check_model
from activelearn.maps.map import Map
from activelearn.maps.results import Results

__all__ = ["Map", "Results", "check_model"]
