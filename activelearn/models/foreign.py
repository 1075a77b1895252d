"""The user's own scikit-learn classifier, behind the face of ours."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, warn
from activelearn.models.base import CubeClassifier
from activelearn.models.knn import NearestNeighbours

AMPLE = 100  # results of each class; chosen, far above what folds and neighbours usually need


class Foreign(CubeClassifier):
    def __init__(self, model: Any) -> None:
        self.model = model

    def __sklearn_clone__(self) -> "Foreign":
        return Foreign(self.model)  # the model is copied as it is fitted

    @property
    def estimator(self) -> Any:
        return self.model_

    def fit_cube(self, X: Array, codes: Array) -> None:
        self.count_ = int(codes.max()) + 1
        try:
            self.model_ = _fitted(self.model, X, codes)
        except ValueError as error:
            if not _fits_ample_data(self.model, X.shape[1], self.count_):
                raise _refusal(self.model, error) from error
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


def check_settings(model: Any) -> None:
    """Refuse a mistyped setting before any call. scikit-learn looks only when it fits."""
    parts = model.get_params().values() if hasattr(model, "get_params") else ()
    for part in (model, *parts):
        if isinstance(part, BaseEstimator) and hasattr(part, "_parameter_constraints"):
            try:
                part._validate_params()
            except ValueError as error:
                raise _refusal(model, error) from error


def _refusal(model: Any, error: ValueError) -> ActiveLearnError:
    return ActiveLearnError(
        f"The model {type(model).__name__} cannot be fitted, and more results would not help: "
        f"{str(error).removesuffix('.')}. Mend its settings, or choose another model."
    )


def _fitted(model: Any, X: Array, codes: Array) -> Any:
    model = clone(model, safe=False)
    _seed(model)
    model.fit(X, codes)
    model.predict(X[:1])
    return model


def _fits_ample_data(model: Any, width: int, classes: int) -> bool:
    """Whether it takes many made-up results, of the classes seen or of a few more."""
    for count in range(classes, classes + 3):
        X = np.random.default_rng(0).random((AMPLE * count, width))
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            _fitted(model, X, X[:, 0].argsort().argsort() // AMPLE)
            return True
    return False


def _seed(model: Any) -> None:
    """Fix what randomness the user left open, so that a resumed study asks the same."""
    settings = model.get_params() if hasattr(model, "get_params") else {}
    for name, value in settings.items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: 0})
