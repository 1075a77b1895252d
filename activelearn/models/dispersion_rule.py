"""The classifier in the theorem of Gandar, Loosli and Deffuant (2010)."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.designs.checks import MAX_DIM
from activelearn.designs.measures import dispersion
from activelearn.models.base import CubeClassifier


class _Sample:
    """Measures its dispersion on first use: that is slow, and labels alone do not need it."""

    def __init__(self, X: Array, codes: Array) -> None:
        self._X = X
        self._trees = [KDTree(X[codes == code]) for code in range(codes.max() + 1)]

    @cached_property
    def dispersion(self) -> float:
        d = self._X.shape[1]
        return dispersion(self._X) if d <= MAX_DIM else math.sqrt(d)

    def distances(self, X: Array) -> Array:
        """To the nearest sample of each class."""
        return np.column_stack([tree.query(X)[0] for tree in self._trees])


class DispersionRule(CubeClassifier):
    """Certain of a class where no other has a sample within twice the dispersion.

    That answer is right if the labels have no noise and each class is a union of balls, centred
    in the cube, with a radius above the dispersion. Elsewhere the paper tosses a coin, and this
    takes the nearest sample's label.

    The cube is a study's space or, alone, the box around the training rows. Where `dispersion`
    is a lower bound (it can be from 5 columns on), certainty may reach slightly too far. Past 20
    columns the cube's diagonal stands in for it.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X of shape (n, d) and labels y of shape (n,)."""
        super().fit(X, y)
        if len(self.classes_) == 1:
            cube = self._to_cube(X)
            self.fit_cube(cube, np.zeros(len(cube), dtype=int))
        return self

    @property
    def dispersion_(self) -> float:
        """Of the training rows, in the unit cube."""
        return self.sample_.dispersion

    def certain(self, X: Any) -> Array:
        """Whether the theorem vouches for the label of each row. Never outside the cube."""
        cube = self._to_cube(X)
        distances = self.sample_.distances(cube)
        rivals = (distances <= self._reach(cube, distances)).sum(axis=1) - 1
        return np.asarray((rivals == 0) & _inside(cube))

    def fit_cube(self, X: Array, codes: Array) -> None:
        self.sample_ = _Sample(X, codes)

    def predict_cube(self, X: Array) -> Array:
        return np.asarray(self.sample_.distances(X).argmin(axis=1))

    def proba_cube(self, X: Array) -> Array:
        """1 where certain. Elsewhere the classes within reach share it, the nearer the more."""
        distances = self.sample_.distances(X)
        votes = np.maximum(1 / (distances + 1e-30) - 1 / self._reach(X, distances), 0)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _reach(self, X: Array, distances: Array) -> Array:
        # A row farther from every sample than a searched-for dispersion shows that it was too low.
        radius = np.maximum(self.dispersion_, distances.min(axis=1))
        return np.where(_inside(X), 2 * radius, np.inf)[:, None]


def _inside(X: Array) -> Array:
    return np.asarray((np.abs(X - 0.5) <= 0.5 + 1e-12).all(axis=1))
