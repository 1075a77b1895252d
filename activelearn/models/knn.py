"""Nearest neighbours."""

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.errors import whole_number
from activelearn.models.base import CubeClassifier


class NearestNeighbours(CubeClassifier):
    """A vote of the nearest samples, weighted by inverse squared distance.

    It agrees with every sample, so a class of one example is mapped.
    """

    def __init__(self, neighbours: int = 5) -> None:
        self.neighbours = neighbours

    def fit_cube(self, X: Array, codes: Array) -> None:
        whole_number("neighbours", self.neighbours)
        self.tree_ = KDTree(X)
        self.votes_ = np.eye(codes.max() + 1)[codes]

    def proba_cube(self, X: Array) -> Array:
        ranks = np.arange(min(self.neighbours, self.tree_.n)) + 1
        distances, nearest = self.tree_.query(X, k=ranks)
        votes = np.einsum("ij,ijc->ic", 1 / (distances**2 + 1e-30), self.votes_[nearest])
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))
