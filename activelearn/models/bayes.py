"""The Bayes point: the centre of all the borders that agree with the labels."""

from activelearn.arrays import Array
from activelearn.models.base import PosteriorClassifier


class BayesPoint(PosteriorClassifier):
    """A Gaussian process classifier that takes its scales, smoothness and noise from the data."""

    reads_numbers = True

    def predict_cube(self, X: Array) -> Array:
        return self.posterior_.predict(X)

    def proba_cube(self, X: Array) -> Array:
        return self.posterior_.chances(X)
