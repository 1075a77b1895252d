"""Any model, ours or the user's, behind one face: unit-cube points in, class codes out."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, warn
from activelearn.maps.results import Results
from activelearn.models import make_model
from activelearn.models.base import CubeClassifier
from activelearn.models.bayes import BayesPoint
from activelearn.models.knn import NearestNeighbours
from activelearn.models.pieces import Memo
from activelearn.models.posterior import Posterior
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
        self._unfitted = make_model(model) if isinstance(model, str) else model
        self._domain, self._results, self._retune = domain, results, retune
        self._X = domain.features(results.points)
        self.classes_ = np.arange(len(results.classes))
        self.present, self._codes = np.unique(results.labels, return_inverse=True)
        self.memo: Memo = memo or {}

    numbers = None

    @property
    def has_posterior(self) -> bool:
        """Whether the posterior is this model's own, and not a second opinion."""
        return isinstance(self._unfitted, BayesPoint)

    @cached_property
    def posterior(self) -> Posterior:
        """Its classes are those in `present`, of which there must be two."""
        model: BayesPoint = self._fitted if self.has_posterior else self._resumed(BayesPoint())
        return model.posterior_

    def predict(self, points: Array) -> Array:
        if len(self.present) < 2 or not len(points):
            return np.full(len(points), self.present.max(initial=0))
        model, X = self._fitted, self._domain.features(points)
        codes = model.predict_cube(X) if isinstance(model, CubeClassifier) else model.predict(X)
        return np.asarray(self.present[np.asarray(codes, dtype=int).ravel()])

    def predict_proba(self, points: Array) -> Array:
        """A model that has no probabilities gives 1 to its answer."""
        if len(self.present) < 2 or not len(points) or not hasattr(self._fitted, "predict_proba"):
            return np.asarray(np.eye(len(self.classes_))[self.predict(points)])
        model, X = self._fitted, self._domain.features(points)
        chances = np.zeros((len(points), len(self.classes_)))
        ours = isinstance(model, CubeClassifier)
        chances[:, self.present] = model.proba_cube(X) if ours else model.predict_proba(X)
        return chances

    def beliefs(self, points: Array) -> Array:
        """The posterior's chance that each class is the true one, noise aside."""
        chances = np.zeros((len(points), len(self.classes_)))
        scores = self.posterior.scores(self._domain.features(points))
        chances[:, self.present] = self.posterior.probabilities(scores)
        return chances

    @cached_property
    def metric(self) -> Array:
        """A weight per feature: large where the outcome changes quickly."""
        if len(self.present) < 2 or not self.has_posterior:
            return np.ones(self._X.shape[1])
        inverse = np.array([latent.kernel.inverse_scales for latent in self.posterior.latents])
        return np.asarray((inverse / inverse.max(axis=1, keepdims=True)).max(axis=0))

    @cached_property
    def _fitted(self) -> Any:
        model = clone(self._unfitted, safe=False)
        if isinstance(model, BayesPoint):
            return self._resumed(model)
        if not isinstance(model, CubeClassifier):
            try:
                _seed(model)
                model.fit(self._X, self._codes)
                model.predict(self._X[:1])
                return model
            except ValueError as error:
                # Many classifiers refuse a class of one example, which more results will mend.
                warn(f"{type(model).__name__} cannot be fitted yet, so knn stands in: {error}")
                model = NearestNeighbours()
        model.fit_cube(self._X, self._codes)
        return model

    def _resumed(self, model: BayesPoint) -> BayesPoint:
        model.fit_cube(self._X, self._codes, self.memo.get("labels"), self._retune)
        self.memo = self.memo | {"labels": model.memo_}
        return model


def _seed(model: Any) -> None:
    """Fix what randomness the user left open, so that a resumed study asks the same."""
    settings = model.get_params() if hasattr(model, "get_params") else {}
    for name, value in settings.items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: 0})
