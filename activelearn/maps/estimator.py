"""A map behind scikit-learn's face."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.maps.map import Map


class MapClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A fitted map that takes the user's units. Like a `FrozenEstimator`, it never changes.

    Attributes
    ----------
    classes_ : the labels, sorted as scikit-learn's metrics expect.
    feature_names_in_ : the parameters, in the order of an array's columns.
    """

    def __init__(self, map_: Map) -> None:
        if not len(map_.results.points):
            raise ActiveLearnError("There is no result to fit a map to. Run or tell some first.")
        map_.codes(map_.results.points[:1])  # fit now, before a model's settings can change
        self._map, labels = map_, map_.classes
        self._columns = sorted(
            range(len(labels)), key=lambda code: (isinstance(labels[code], str), labels[code])
        )
        mixed = len(set(map(type, labels))) > 1
        self.classes_ = np.array(labels, dtype=object if mixed else None)[self._columns]
        self.feature_names_in_ = np.array(map_.space.names, dtype=object)
        self.n_features_in_ = map_.space.dim

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Does nothing, so that the map can end a `Pipeline`."""
        return self

    def predict(self, X: Any) -> Array:
        """The label at each point: an (n, d) array in parameter order, a DataFrame, or dicts."""
        return self._map.predict(X)

    def predict_proba(self, X: Any) -> Array:
        """One column for each of `classes_`."""
        return self._map.predict_proba(X)[:, self._columns]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def __sklearn_clone__(self) -> Self:
        return self

    def __repr__(self) -> str:
        names, count = ", ".join(self.feature_names_in_), len(self._map.results.points)
        return f"<MapClassifier of {names}, from {count:,} result{'s' * (count != 1)}>"
