"""Any model, ours or the user's, behind one face: unit-cube points in, class codes out."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from activelearn import gp
from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.gp.inference import Fit
from activelearn.maps.results import Results
from activelearn.models import make_model
from activelearn.models.base import CubeClassifier, PosteriorClassifier
from activelearn.models.foreign import Foreign, check_settings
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
    else:
        check_settings(model)


class Classifier:
    """Fitted on first use. `memo` changes only if a fit had something to remember."""

    def __init__(
        self, model: Any, domain: Domain, results: Results, memo: gp.Memo | None, retune: bool
    ) -> None:
        model = make_model(model) if isinstance(model, str) else model
        self.unfitted = model if isinstance(model, CubeClassifier) else Foreign(model)
        # Whether the posterior is this model's own, and not a second opinion.
        self.has_posterior = isinstance(model, PosteriorClassifier)
        self.domain, self.results, self._retune = domain, results, retune
        self.X = domain.features(results.points)
        self.classes_ = np.arange(len(results.classes))
        self.present, self.codes = np.unique(results.labels, return_inverse=True)
        self.memo: gp.Memo = memo or {}

    @cached_property
    def posterior(self) -> gp.Posterior | None:
        """Over the classes in `present`. With only one, numbers may still point to another."""
        if self.results.values is not None and getattr(self.unfitted, "reads_numbers", True):
            return self.numbers
        return self._fit(gp.Observations(self.X, self.codes))

    @cached_property
    def numbers(self) -> gp.Posterior | None:
        """A model of each number that has a limit, if the oracle answers with numbers."""
        results = self.results
        if results.values is None or not len(self.X):
            return None
        met = np.array([label == results.met for label in results.classes])[results.labels]
        numbers = []
        for limit, column in zip(results.limits, results.values.T, strict=True):
            values, bound = (column, limit.bound) if limit.above else (-column, -limit.bound)
            numbers.append(gp.Measured(values, bound, met | (values > bound)))
        code = int(self.codes[met][0]) if met.any() else 1
        return self._fit(gp.Observations(self.X, self.codes, tuple(numbers), code))

    def _fit(self, observations: gp.Observations) -> gp.Posterior | None:
        posterior, self.memo = gp.fit(observations, self.memo, self._retune)
        return posterior

    @cached_property
    def fitted(self) -> CubeClassifier:
        model = clone(self.unfitted)
        if self.has_posterior:
            model.adopt(self.posterior)
        else:
            model.fit_cube(self.X, self.codes)
        return model  # type: ignore[no-any-return]

    def predict(self, points: Array) -> Array:
        if len(self.present) < 2 or not len(points):
            return np.full(len(points), self.present.max(initial=0))
        return np.asarray(self.present[self.fitted.predict_cube(self.domain.features(points))])

    def predict_proba(self, points: Array) -> Array:
        if len(self.present) < 2 or not len(points):
            return np.asarray(np.eye(len(self.classes_))[self.predict(points)])
        return self._by_class(self.fitted.proba_cube(self.domain.features(points)))

    def beliefs(self, points: Array) -> Array:
        """The posterior's chance that each class is the true one, noise aside."""
        if len(self.present) < 2 or self.posterior is None:
            return self.predict_proba(points)
        scores = self.posterior.scores(self.domain.features(points))
        return self._by_class(self.posterior.probabilities(scores))

    def _by_class(self, of_present: Array) -> Array:
        chances = np.zeros((len(of_present), len(self.classes_)))
        chances[:, self.present] = of_present
        return chances

    def label_fits(self) -> list[Fit]:
        """The fits to the results' own labels."""
        return self.posterior.fits if self.posterior and not self.posterior.limits else []

    @cached_property
    def metric(self) -> Array:
        """A weight per feature: large where the outcome changes quickly."""
        if not self.has_posterior or self.posterior is None:
            return np.ones(self.X.shape[1])
        inverse = np.array([piece.kernel.inverse_scales for piece in self.posterior.pieces])
        return np.asarray((inverse / inverse.max(axis=1, keepdims=True)).max(axis=0))
