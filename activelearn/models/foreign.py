"""The user's own scikit-learn classifier, behind the face of ours."""

from typing import Any

import numpy as np
from sklearn.base import clone

from activelearn.arrays import Array
from activelearn.errors import warn
from activelearn.models.base import CubeClassifier
from activelearn.models.knn import NearestNeighbours


class Foreign(CubeClassifier):
    def __init__(self, model: Any) -> None:
        self.model = model

    def __sklearn_clone__(self) -> "Foreign":
        return Foreign(self.model)  # the model is copied as it is fitted

    @property
    def estimator(self) -> Any:
        return self.model_

    def fit_cube(self, X: Array, codes: Array) -> None:
        self.model_, self.count_ = clone(self.model, safe=False), int(codes.max()) + 1
        try:
            _seed(self.model_)
            self.model_.fit(X, codes)
            self.model_.predict(X[:1])
        except ValueError as error:
            # Many classifiers refuse a class of one example, which more results will mend.
            warn(f"{type(self.model).__name__} cannot be fitted yet, so knn stands in: {error}")
            self.model_ = NearestNeighbours().fit(X, codes)

    def predict_cube(self, X: Array) -> Array:
        return np.asarray(self.model_.predict(X), dtype=int).ravel()

    def proba_cube(self, X: Array) -> Array:
        """A model that has no probabilities gives 1 to its answer."""
        if hasattr(self.model_, "predict_proba"):
            return np.asarray(self.model_.predict_proba(X))
        return np.asarray(np.eye(self.count_)[self.predict_cube(X)])


def _seed(model: Any) -> None:
    """Fix what randomness the user left open, so that a resumed study asks the same."""
    settings = model.get_params() if hasattr(model, "get_params") else {}
    for name, value in settings.items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: 0})
