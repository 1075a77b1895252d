"""The scikit-learn classifiers that a careful user would give modAL, as baselines."""

import warnings
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from activelearn.arrays import Array

RETUNE_EVERY = 25  # tuning takes far longer than fitting, so users do it now and then


def _tuned(tune: Callable[[Array, Array], Any], X: Array, y: Array) -> Any:
    """What `tune` makes of the results up to the last multiple of RETUNE_EVERY."""
    rows = len(X) // RETUNE_EVERY * RETUNE_EVERY or len(X)
    return _remembered(tune, tuple(map(tuple, X[:rows].tolist())), tuple(y[:rows].tolist()))


@lru_cache(maxsize=64)
def _remembered(tune: Callable[[Array, Array], Any], X: Any, y: Any) -> Any:
    return tune(np.array(X), np.array(y))


def _best_gamma(X: Array, y: Array) -> float:
    gammas = np.geomspace(1, 128, 8) / X.shape[1]
    counts = np.sort(np.unique(y, return_counts=True)[1])
    folds = min(5, int(counts[-2])) if len(counts) > 1 else 0
    if folds < 2:
        return float(gammas[4])
    order = np.random.default_rng(0).permutation(len(X))  # a fold is then no stretch of the run
    search = GridSearchCV(SVC(C=1e4), {"gamma": gammas}, cv=folds, refit=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return float(search.fit(X[order], y[order]).best_params_["gamma"])


class TunedSVC(ClassifierMixin, BaseEstimator):
    """An RBF SVM with a nearly hard margin, and a cross-validated width."""

    def __init__(self, decision_function_shape: str = "ovr") -> None:
        self.decision_function_shape = decision_function_shape

    def fit(self, X: Array, y: Array) -> Self:
        self.svm_ = SVC(C=1e4, gamma=_tuned(_best_gamma, X, y)).fit(X, y)
        self.classes_ = self.svm_.classes_
        return self

    def predict(self, X: Array) -> Array:
        return np.asarray(self.svm_.predict(X))

    def decision_function(self, X: Array) -> Array:
        self.svm_.decision_function_shape = self.decision_function_shape
        return np.asarray(self.svm_.decision_function(X))


def _best_kernel(X: Array, y: Array) -> Any:
    dim = X.shape[1]
    lengths = RBF(np.full(dim, 0.2 * np.sqrt(dim)), (0.05, 20))
    start = ConstantKernel(100, (1, 1e6)) * lengths
    if len(np.unique(y)) < 2:
        return start
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return GaussianProcessClassifier(start).fit(X, y).kernel_


class TunedGP(ClassifierMixin, BaseEstimator):
    """Gaussian processes with a length for each axis, and each class against the rest.

    scikit-learn does the same with many classes, but cannot keep their kernels from fit to fit.
    """

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_ = np.unique(y)
        sides = [y == label for label in self.classes_[int(len(self.classes_) == 2) :]]
        self.processes_ = [
            GaussianProcessClassifier(_tuned(_best_kernel, X, side), optimizer=None).fit(X, side)
            for side in sides
        ]
        return self

    def predict(self, X: Array) -> Array:
        if len(self.classes_) == 2:  # the mean's sign is enough, and far quicker
            return np.asarray(self.classes_[self.processes_[0].predict(X).astype(int)])
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def predict_proba(self, X: Array) -> Array:
        if len(self.classes_) == 2:
            return np.asarray(self.processes_[0].predict_proba(X))
        chances = np.column_stack([each.predict_proba(X)[:, 1] for each in self.processes_])
        chances = chances.clip(1e-12)  # scikit-learn's approximation can fall just below zero
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))


STOCK_MODELS: dict[str, Callable[[], Any]] = {
    "stock-svc": TunedSVC,
    "stock-gp": TunedGP,
    "stock-forest": partial(RandomForestClassifier, random_state=0),
}
