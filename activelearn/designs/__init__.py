"""Point sets in the unit cube, and how well they cover it."""

from activelearn.designs.covering import cover
from activelearn.designs.evenness import separation, star_discrepancy
from activelearn.designs.measures import dispersion, largest_empty_ball
from activelearn.designs.registry import DESIGNS, SEQUENCES, make_design, seed_design
from activelearn.designs.springs import spring

__all__ = [
    "DESIGNS",
    "SEQUENCES",
    "cover",
    "dispersion",
    "largest_empty_ball",
    "make_design",
    "seed_design",
    "separation",
    "spring",
    "star_discrepancy",
]
