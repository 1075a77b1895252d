"""The Bayes point: the centre of all the borders that agree with the labels."""

from activelearn.arrays import Array
from activelearn.models.base import PosteriorClassifier


class BayesPoint(PosteriorClassifier):
    """A Gaussian process classifier that takes its scales, smoothness and noise from the data."""

    reads_numbers = True

    def proba_cube(self, X: Array) -> Array:
        return self.posterior_.chances(self.posterior_.scores(X, observed=True))

    def sides(self, X: Array) -> Array:
        return self.posterior_.means(X)
