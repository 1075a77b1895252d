"""Parameters in the user's names and units, and the unit cube that the numerics see."""

from activelearn.space.distributed import Distributed
from activelearn.space.domain import Domain
from activelearn.space.estimate import Estimate
from activelearn.space.mixture import Mixture
from activelearn.space.parameters import Choice, Integer, Parameter, Real
from activelearn.space.region import Region
from activelearn.space.set_point import SetPoint
from activelearn.space.space import Space, whole_of
from activelearn.space.window import Window

__all__ = [
    "Choice",
    "Distributed",
    "Domain",
    "Estimate",
    "Integer",
    "Mixture",
    "Parameter",
    "Real",
    "Region",
    "SetPoint",
    "Space",
    "Window",
    "whole_of",
]
