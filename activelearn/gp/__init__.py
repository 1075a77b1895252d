"""The Gaussian process: observations in, a posterior out. It knows arrays, and no units.

"R&W" is Rasmussen and Williams, Gaussian Processes for Machine Learning (2006). In shapes, n counts
observations, m other points, d features, k pieces and p hyperparameters.
"""

from activelearn.gp.fit import Fitted, Observations, fit
from activelearn.gp.inference.updating import Memo
from activelearn.gp.limits import Bound, Measured, Modelled
from activelearn.gp.posterior.classes import Draws, Posterior

__all__ = [
    "Bound",
    "Draws",
    "Fitted",
    "Measured",
    "Memo",
    "Modelled",
    "Observations",
    "Posterior",
    "fit",
]
