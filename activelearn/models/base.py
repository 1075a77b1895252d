"""What our scikit-learn classifiers share: checked input, scaled to the unit cube."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from activelearn import gp
from activelearn.arrays import Array, one_thread


class CubeClassifier(ClassifierMixin, BaseEstimator):
    """Subclasses work on the unit cube and on the class codes 0, 1, ...

    A study, whose points are in the cube already, calls the three `*_cube` methods directly.
    """

    @property
    def estimator(self) -> Any:
        """What does the work, for those who would read its attributes."""
        return self

    def fit_cube(self, X: Array, codes: Array) -> None:
        raise NotImplementedError

    def proba_cube(self, X: Array) -> Array:
        raise NotImplementedError

    def predict_cube(self, X: Array) -> Array:
        return np.asarray(self.proba_cube(X).argmax(axis=1))

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X of shape (n, d) and labels y of shape (n,)."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.low_, span = X.min(axis=0), np.ptp(X, axis=0)
        self.span_ = np.where(span > 0, span, 1.0)
        if len(self.classes_) > 1:
            with one_thread():
                self.fit_cube((X - self.low_) / self.span_, codes)
        return self

    def predict(self, X: Any) -> Array:
        """Labels of shape (n,)."""
        X = self._to_cube(X)
        codes = self.predict_cube(X) if len(self.classes_) > 1 else np.zeros(len(X), dtype=int)
        return np.asarray(self.classes_[codes])

    def predict_proba(self, X: Any) -> Array:
        """Probabilities of shape (n, classes), in the order of `classes_`."""
        X = self._to_cube(X)
        return self.proba_cube(X) if len(self.classes_) > 1 else np.ones((len(X), 1))

    def _to_cube(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return np.asarray((X - self.low_) / self.span_)


class PosteriorClassifier(CubeClassifier):
    """A classifier that is made from a Gaussian process's posterior, which a study hands it."""

    reads_numbers = False  # whether that posterior may be fitted to numeric answers

    def fit_cube(self, X: Array, codes: Array) -> None:
        posterior = gp.fit(gp.Observations(X, codes), final=True).posterior
        assert posterior
        self.adopt(posterior)

    def adopt(self, posterior: gp.Posterior) -> None:
        self.posterior_ = posterior
