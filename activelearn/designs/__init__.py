"""Point sets in the unit cube, and how well they cover it."""

from activelearn.designs.covering import cover as cover
from activelearn.designs.evenness import separation, star_discrepancy
from activelearn.designs.measures import dispersion, largest_empty_ball
from activelearn.designs.registry import DESIGNS as DESIGNS
from activelearn.designs.registry import SEQUENCES as SEQUENCES
from activelearn.designs.registry import make_design
from activelearn.designs.registry import seed_design as seed_design
from activelearn.designs.springs import spring

# The public names. The others serve the packages above this one.
__all__ = [
    "dispersion",
    "largest_empty_ball",
    "make_design",
    "separation",
    "spring",
    "star_discrepancy",
]
