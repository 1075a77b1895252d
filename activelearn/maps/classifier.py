"""Any model, ours or the user's, behind one face: unit-cube points in, class codes out."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, warn
from activelearn.maps.numbers import fit_numbers
from activelearn.maps.results import Results
from activelearn.models import make_model
from activelearn.models.base import CubeClassifier
from activelearn.models.bayes import BayesPoint
from activelearn.models.knn import NearestNeighbours
from activelearn.models.pieces import Memo, Pieces
from activelearn.models.posterior import Posterior
from activelearn.models.propagation import Fit
from activelearn.models.svm import SupportVectorMachine
from activelearn.space import Domain


def check_model(model: Any) -> None:
    if isinstance(model, str):
        make_model(model)
    elif isinstance(model, type):
        raise ActiveLearnError(f"model must be an instance: write {model.__name__}().")
    elif not (hasattr(model, "fit") and hasattr(model, "predict")) or (
        hasattr(model, "__sklearn_tags__") and is_regressor(model)
    ):
        raise ActiveLearnError(
            f"model must be a name such as 'svm', or a scikit-learn classifier, not {model!r}."
        )


class Classifier:
    """Fitted on first use. `memo` changes only if a fit had something to remember."""

    def __init__(
        self, model: Any, domain: Domain, results: Results, memo: Memo | None, retune: bool
    ) -> None:
        self.unfitted = make_model(model) if isinstance(model, str) else model
        self.domain, self.results, self._retune = domain, results, retune
        self.X = domain.features(results.points)
        self.classes_ = np.arange(len(results.classes))
        self.present, self.codes = np.unique(results.labels, return_inverse=True)
        self.memo: Memo = memo or {}
        self._borders: dict[tuple[int, int], Pieces] = {}

    @property
    def has_posterior(self) -> bool:
        """Whether the posterior is this model's own, and not a second opinion."""
        return isinstance(self.unfitted, BayesPoint)

    @cached_property
    def posterior(self) -> Posterior | None:
        """Over the classes in `present`. With only one, numbers may still point to another."""
        if len(self.present) < 2:
            return None if isinstance(self.unfitted, SupportVectorMachine) else self.numbers
        model: BayesPoint = self.fitted if self.has_posterior else self._resumed(BayesPoint())
        return model.posterior_

    @cached_property
    def numbers(self) -> Posterior | None:
        """A model of each number that has a limit, if the oracle answers with numbers."""
        if self.results.values is None or not len(self.X):
            return None
        found, memos = fit_numbers(self.X, self.results, self.memo.get("limits"), self._retune)
        self.memo = self.memo | {"limits": memos}
        return found

    def predict(self, points: Array) -> Array:
        if len(self.present) < 2 or not len(points):
            return np.full(len(points), self.present.max(initial=0))
        model, X = self.fitted, self.domain.features(points)
        codes = model.predict_cube(X) if isinstance(model, CubeClassifier) else model.predict(X)
        return np.asarray(self.present[np.asarray(codes, dtype=int).ravel()])

    def predict_proba(self, points: Array) -> Array:
        """A model that has no probabilities gives 1 to its answer."""
        if len(self.present) < 2 or not len(points) or not hasattr(self.fitted, "predict_proba"):
            return np.asarray(np.eye(len(self.classes_))[self.predict(points)])
        model, X = self.fitted, self.domain.features(points)
        chances = np.zeros((len(points), len(self.classes_)))
        ours = isinstance(model, CubeClassifier)
        chances[:, self.present] = model.proba_cube(X) if ours else model.predict_proba(X)
        return chances

    def beliefs(self, points: Array) -> Array:
        """The posterior's chance that each class is the true one, noise aside."""
        if len(self.present) < 2 or self.posterior is None:
            return self.predict_proba(points)
        chances = np.zeros((len(points), len(self.classes_)))
        scores = self.posterior.scores(self.domain.features(points))
        chances[:, self.present] = self.posterior.probabilities(scores)
        return chances

    def label_fits(self) -> Iterator[tuple[Array, Array, Fit]]:
        """For each piece that was fitted to labels: its rows in the results, signs and fit."""
        for (low, high), pieces in self._borders.items():
            pair = np.flatnonzero((self.codes == low) | (self.codes == high))
            if len(pair) == len(pieces.X):
                for k, fit in enumerate(pieces.fits):
                    yield pair[pieces.rows(k)], pieces.data(k)[1], fit

    @cached_property
    def metric(self) -> Array:
        """A weight per feature: large where the outcome changes quickly."""
        if not self.has_posterior or self.posterior is None:
            return np.ones(self.X.shape[1])
        inverse = np.array([latent.kernel.inverse_scales for latent in self.posterior.latents])
        return np.asarray((inverse / inverse.max(axis=1, keepdims=True)).max(axis=0))

    @cached_property
    def fitted(self) -> Any:
        model = clone(self.unfitted, safe=False)
        if isinstance(model, BayesPoint):
            return self._resumed(model)
        if not isinstance(model, CubeClassifier):
            try:
                _seed(model)
                model.fit(self.X, self.codes)
                model.predict(self.X[:1])
                return model
            except ValueError as error:
                # Many classifiers refuse a class of one example, which more results will mend.
                warn(f"{type(model).__name__} cannot be fitted yet, so knn stands in: {error}")
                model = NearestNeighbours()
        model.fit_cube(self.X, self.codes)
        return model

    def _resumed(self, model: BayesPoint) -> BayesPoint:
        if not isinstance(model, SupportVectorMachine) and self.numbers:
            model.adopt(self.numbers)
        else:
            model.fit_cube(self.X, self.codes, self.memo.get("labels"), self._retune)
            self.memo = self.memo | {"labels": model.memo_}
            self._borders = model.pieces_
        return model


def _seed(model: Any) -> None:
    """Fix what randomness the user left open, so that a resumed study asks the same."""
    settings = model.get_params() if hasattr(model, "get_params") else {}
    for name, value in settings.items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: 0})
