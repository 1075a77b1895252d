"""The classifier that a careful user of scikit-learn would give modAL, as a baseline."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

RETUNE_EVERY = 25
_widths = {}


def best_gamma(X, y):
    """By cross-validation, once for each set of rows."""
    key = X.tobytes() + y.tobytes()
    if key not in _widths:
        gammas = np.geomspace(1, 128, 8) / X.shape[1]
        counts = np.sort(np.unique(y, return_counts=True)[1])
        folds = min(5, counts[-2]) if len(counts) > 1 else 0
        _widths[key] = gammas[4]
        if folds > 1:
            search = GridSearchCV(SVC(C=1e4), {"gamma": gammas}, cv=int(folds), refit=False)
            _widths[key] = search.fit(X, y).best_params_["gamma"]
    return _widths[key]


class TunedSVC(ClassifierMixin, BaseEstimator):
    """An RBF SVM with a nearly hard margin, whose width is tuned again every 25 results."""

    def __init__(self, decision_function_shape="ovr"):
        self.decision_function_shape = decision_function_shape

    def fit(self, X, y):
        rows = len(X) // RETUNE_EVERY * RETUNE_EVERY or len(X)
        # Shuffled, so that a fold is not a stretch of the run.
        order = np.random.default_rng(0).permutation(rows)
        self.svm_ = SVC(C=1e4, gamma=best_gamma(X[order], y[order])).fit(X, y)
        self.classes_ = self.svm_.classes_
        return self

    def predict(self, X):
        return self.svm_.predict(X)

    def decision_function(self, X):
        self.svm_.decision_function_shape = self.decision_function_shape
        return self.svm_.decision_function(X)
