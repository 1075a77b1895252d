"""Any model, ours or the user's, behind one face: unit-cube points in, class codes out."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from sklearn.base import clone, is_regressor

from activelearn import gp
from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError
from activelearn.gp.inference.propagation import Fit
from activelearn.gp.posterior.conditions import Condition
from activelearn.log import Limit
from activelearn.maps.results import Other, Results
from activelearn.models import make_model
from activelearn.models.base import CubeClassifier, PosteriorClassifier
from activelearn.models.foreign import Foreign, check_settings
from activelearn.space import Domain

NEIGHBOURS = 8  # on the boundary, so many coin tosses all go against a result once in 256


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


def _strictness(limit: Limit) -> tuple[float, bool]:
    """Of two limits on the same side, only the stricter counts."""
    return limit.bound if limit.above else -limit.bound, not limit.inclusive


def _met(limit: Limit, number: Other) -> Array:
    """As in `gp.Bound`. A censored number settles a limit only if it points away from it."""
    signs = np.array([1 if limit.holds(value) else -1 for value in number.values.tolist()], int)
    away = number.sides * (1 if limit.above else -1)
    settled = (number.sides > 0) == (number.values > limit.bound)
    return np.where(away, away * (settled | (number.values == limit.bound)), signs)


class Classifier:
    """Fitted on first use. `memo` changes only if a fit had something to remember."""

    def __init__(
        self, model: Any, domain: Domain, results: Results, memo: gp.Memo | None, final: bool
    ) -> None:
        model = make_model(model) if isinstance(model, str) else model
        labels = [results.classes[code] for code in np.unique(results.labels)]
        self.unfitted = model if isinstance(model, CubeClassifier) else Foreign(model, labels)
        # Whether the posterior is this model's own, and not a second opinion.
        self.has_posterior = isinstance(model, PosteriorClassifier)
        self.domain, self.results, self._final = domain, results, final
        self.X = domain.features(results.points)
        # Whoever sets a level expects scatter, unless conditions explain it or repeats refute it.
        self._expects_scatter = not (
            results.level is None or domain.has_conditions or results.shown_exact
        )
        self.classes_ = np.arange(len(results.classes))
        self.present, self.codes = np.unique(results.labels, return_inverse=True)
        self.memo: gp.Memo = memo or {}
        self._unlimited: dict[str, Condition | None] = {}

    @cached_property
    def posterior(self) -> gp.Posterior | None:
        """Over the classes in `present`. With only one, numbers may still point to another."""
        by_numbers = self.results.limits and getattr(self.unfitted, "reads_numbers", True)
        fitted = self.numbers if by_numbers else self._fit(self._labels())
        posterior, names = fitted.posterior, [self.results.classes[code] for code in self.present]
        label, chance = self.results.level or (None, 0.0)
        if posterior and label in names:
            return replace(posterior, level=(names.index(label), chance))
        if posterior and self.results.level and by_numbers and len(names) == 1:
            return replace(posterior, level=(1, chance))  # the class that is not yet seen
        return posterior

    @cached_property
    def numbers(self) -> gp.Fitted:
        """With a model of each of `results.numbers`, if the oracle answers with numbers."""
        results = self.results
        if results.values is None or not len(results.measured):
            return gp.Fitted(None, (), self.memo)
        numbers = []
        for name, places in results.numbers.items():
            rows = np.flatnonzero(~np.isnan(results.measurements[:, places[0]]))
            sides = 0 * rows if results.sides is None else results.sides[rows, places[0]]
            number, bounds = Other(rows, results.measurements[rows, places[0]], sides), {}
            for place in sorted(places, key=lambda place: _strictness(results.limits[place])):
                limit = results.limits[place]
                sign = 1 if limit.above else -1
                bounds[sign] = gp.Bound(place, limit.bound, sign, _met(limit, number))
            guess = results.guess.of_number(name) if results.guess else None
            numbers.append(replace(self._measured(number, *bounds.values()), guess=guess))
        names = [results.classes[code] for code in self.present]
        met_code = names.index(results.met) if results.met in names else 1
        return self._fit(gp.Observations(self.X, self.codes, tuple(numbers), met_code))

    def regression(self, name: str) -> Condition | None:
        """The model of a number, with or without limits, if it has enough results."""
        if name in self.results.numbers:
            numbers = dict(zip(self.results.numbers, self.numbers.numbers, strict=False))
            return numbers[name].regression if numbers else None
        if name not in self._unlimited:
            number, key = self.results.others[name], f"objective {name}"
            # A limit amid the first values, which all keep, only centres the warps.
            centre = float(np.median(number.values[: self.X.shape[1] + 3]))
            measured = self._measured(number, gp.Bound(0, centre, 1, np.ones(len(number.rows))))
            observed = gp.Observations(measured.X, 0 * number.rows, (measured,))
            fitted = gp.fit(observed, self.memo.get(key), self._final)
            self.memo = self.memo | {key: fitted.memo}
            self._unlimited[name] = fitted.numbers[0].regression
        return self._unlimited[name]

    def _measured(self, number: Other, *bounds: gp.Bound) -> gp.Measured:
        blocks = self.results.blocks
        return gp.Measured(
            self.domain.features(self.results.measured[number.rows]),
            number.values,
            bounds,
            sides=number.sides,
            blocks=None if blocks is None else blocks[number.rows],
            rare=bool(self.domain.distributed),
            expects_scatter=self._expects_scatter,
        )

    def _labels(self) -> gp.Observations:
        labels = gp.Observations(self.X, self.codes, expects_scatter=self._expects_scatter)
        if self.results.blocks is not None:
            labels = replace(labels, blocks=self.results.blocks[: len(self.X)])
        if not (guess := self.results.guess):
            return labels
        names = [self.results.classes[code] for code in self.present]
        return replace(labels, guess=lambda a, b: guess.between(names[a], names[b]))

    def _fit(self, observations: gp.Observations) -> gp.Fitted:
        fitted = gp.fit(observations, self.memo, self._final)
        self.memo = fitted.memo
        return fitted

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
        X = self.domain.features(points)
        if self.has_posterior or not (self.results.level and self.posterior and self.posterior.aim):
            return np.asarray(self.present[self.fitted.predict_cube(X)])
        (code, level), chances = self.posterior.aim, np.array(self.fitted.proba_cube(X))
        chances[:, code] = np.where(chances[:, code] >= level, 2, -1)
        return np.asarray(self.present[chances.argmax(axis=1)])

    def predict_proba(self, points: Array) -> Array:
        if len(self.present) < 2 or not len(points):
            return np.asarray(np.eye(len(self.classes_))[self.predict(points)])
        return self._by_class(self.fitted.proba_cube(self.domain.features(points)))

    def beliefs(self, points: Array) -> Array:
        """The posterior's chance that each class is the map's right label, scatter aside."""
        if len(self.present) < 2 or self.posterior is None:
            return self.predict_proba(points)
        return self._by_class(self.posterior.beliefs(self.domain.features(points)))

    def posterior_code(self, code: int) -> int:
        """A class's place in the posterior, which knows only those that are `present`."""
        return int(np.searchsorted(self.present, code))

    def _by_class(self, of_present: Array) -> Array:
        chances = np.zeros((len(of_present), len(self.classes_)))
        chances[:, self.present] = of_present
        return chances

    def label_fits(self) -> list[Fit]:
        """The fits to the results' own labels."""
        conditions = self.posterior.conditions if self.posterior else ()
        return [each.mode.fit for each in conditions if not each.limits]

    @cached_property
    def metric(self) -> Array:
        """A weight per feature: large where the outcome changes quickly."""
        if not self.has_posterior or self.posterior is None:
            return np.ones(self.X.shape[1])
        matrices = [piece.kernel.coordinates.matrix for piece in self.posterior.pieces]
        inverse = np.array([np.linalg.norm(matrix, axis=0) for matrix in matrices])
        return np.asarray((inverse / inverse.max(axis=1, keepdims=True)).max(axis=0))

    @cached_property
    def alone(self) -> Array:
        """Whether all of each result's neighbours differ from it. A map may give it an island."""
        labels, places = self.results.labels, self.X * self.metric
        if len(labels) <= 3 * NEIGHBOURS:  # among so few, neighbours are not near
            return np.zeros(len(labels), dtype=bool)
        rows = KDTree(places).query(places, k=NEIGHBOURS + 1)[1]
        others = rows != np.arange(len(labels))[:, None]
        return np.asarray(~((labels[rows] == labels[:, None]) & others).any(axis=1))
