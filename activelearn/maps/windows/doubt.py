"""The doubt behind a promise. It is more cautious than the map's."""

from activelearn.arrays import Array
from activelearn.gp import Draws, Posterior

SECOND_OPINION = "The doubt is that of the model bayes, since this study's model states none."


def cautious_draws(posterior: Posterior, support: Array, count: int, widen: float) -> Draws:
    """They are widened, as a model that was chosen and tuned on the results is too sure."""
    return Draws(posterior, support, count, widen=widen, truncated=True)
