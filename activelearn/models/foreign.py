"""The user's own scikit-learn classifier, behind the face of ours."""

import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest, warn
from activelearn.models.base import CubeClassifier
from activelearn.models.knn import NearestNeighbours

AMPLE = 100  # results of each class; chosen, far above what folds and neighbours usually need
GLOBAL_GENERATOR = threading.RLock()  # held by whoever borrows numpy's


class Foreign(CubeClassifier):
    """It is fitted on codes, and its settings may name the `labels` that those stand for."""

    def __init__(self, model: Any, labels: Sequence[Any] = ()) -> None:
        self.model, self.labels = model, labels

    def __sklearn_clone__(self) -> "Foreign":
        return Foreign(self.model, self.labels)  # the model is copied as it is fitted

    @property
    def estimator(self) -> Any:
        return self.model_

    def fit_cube(self, X: Array, codes: Array) -> None:
        self.count_ = int(codes.max()) + 1
        model = _in_codes(self.model, list(self.labels or range(self.count_)))
        try:
            self.model_ = _fitted(model, X, codes)
        except ValueError as error:
            if not _fits_ample_data(model, X.shape[1], self.count_):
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
    for part in (model, *_settings(model).values()):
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
    with _seeded(model):
        model.fit(X, codes)
        model.predict(X[:1])
    return model


def _in_codes(model: Any, labels: list[Any]) -> Any:
    """A copy whose settings, at any depth, speak of codes where the user's speak of labels."""
    model = clone(model, safe=False)
    for name, value in _settings(model).items():
        if (coded := _coded(name.rpartition("__")[2], value, labels)) is not value:
            model.set_params(**{name: coded})
    return model


def _coded(name: str, value: Any, labels: list[Any]) -> Any:
    if name == "class_weight" and isinstance(value, Mapping):
        # As in scikit-learn, a class may be absent if all that are present have a weight.
        named = labels if all(label in value for label in labels) else value
        return {_code(name, label, labels): value[label] for label in named}
    if name in ("pos_label", "constant") and value is not None:
        return _code(name, value, labels)
    if name in ("priors", "class_prior") and np.shape(value) == (len(labels),):
        ordered = sorted(labels, key=lambda label: (isinstance(label, str), label))
        return [value[ordered.index(label)] for label in labels]
    if name in ("param_grid", "param_distributions"):
        if not isinstance(value, Mapping):
            return [_coded(name, grid, labels) for grid in value]
        return {
            key: [_coded(key.rpartition("__")[2], each, labels) for each in tried]
            if isinstance(tried, list | tuple)
            else tried
            for key, tried in value.items()
        }
    return value


def _code(setting: str, label: Any, labels: list[Any]) -> int:
    if label not in labels:
        later = " If it is yet to be found, give every class a weight."
        raise ActiveLearnError(
            f"The model's {setting} names {label!r}, which no result has. "
            f"{suggest(label, labels)}{later if setting == 'class_weight' else ''}"
        )
    return labels.index(label)


def _settings(model: Any) -> dict[str, Any]:
    return dict(model.get_params()) if hasattr(model, "get_params") else {}


def _fits_ample_data(model: Any, width: int, classes: int) -> bool:
    """Whether it takes many made-up results, of the classes seen or of a few more."""
    for count in range(classes, classes + 3):
        X = np.random.default_rng(0).random((AMPLE * count, width))
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            _fitted(model, X, X[:, 0].argsort().argsort() // AMPLE)
            return True
    return False


@contextmanager
def _seeded(model: Any) -> Iterator[None]:
    """Fix what randomness the user left open, so that a resumed study asks the same.

    What is no setting of the model, such as a shuffling `KFold`, draws from numpy's generator.
    """
    for name, value in _settings(model).items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: 0})
    with GLOBAL_GENERATOR:
        state = np.random.get_state(legacy=False)
        np.random.seed(0)
        try:
            yield
        finally:
            np.random.set_state(state)
