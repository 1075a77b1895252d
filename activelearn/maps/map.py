"""The map that a set of results gives."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array, one_thread
from activelearn.designs import dispersion
from activelearn.errors import ActiveLearnError
from activelearn.gp import Memo
from activelearn.log.levels import Level
from activelearn.maps.classifier import Classifier
from activelearn.maps.diagnostics import Check, check
from activelearn.maps.failures import Failures
from activelearn.maps.left_out import LabelRows, NumberRows, left_out_labels, left_out_numbers
from activelearn.maps.rare import Cloud, weighted_cloud
from activelearn.maps.results import Results
from activelearn.space import Space
from activelearn.space.objective import Objective
from activelearn.space.scenario import Scenario

PROBES = 8192  # so that a share's standard error is at most 0.6%
SECOND_OPINION = "The doubt is that of the model bayes, since this study's model states none."
UNSETTLED = (
    "The model's fit to these results did not converge, so the stated confidence may not hold."
)
P = ParamSpec("P")
R = TypeVar("R")


def _on_one_thread(method: Callable[P, R]) -> Callable[P, R]:
    @wraps(method)
    def limited(*args: P.args, **kwargs: P.kwargs) -> R:
        with one_thread():
            return method(*args, **kwargs)

    return limited


class Map:
    """Fitted on first use. `memo` comes from the last ask; a `final` map is tuned and sampled."""

    def __init__(
        self,
        space: Space,
        results: Results,
        model: Any = "auto",
        memo: Memo | None = None,
        final: bool = False,
    ) -> None:
        self.space, self.results, self.classes, self.final = space, results, results.classes, final
        self.classifier = Classifier(model, space.domain, results, memo, final)
        self.failures = Failures(space.domain, results.points, results.errored)

    @property
    def memo(self) -> Memo:
        return self.classifier.memo

    @_on_one_thread
    def codes(self, unit: Array) -> Array:
        return self.classifier.predict(unit)

    @_on_one_thread
    def probabilities(self, unit: Array) -> Array:
        return self.classifier.predict_proba(unit)

    @property
    @_on_one_thread
    def random(self) -> bool:
        """Whether experiments at one point more likely than not differ."""
        posterior = self.classifier.posterior if len(self.results.points) else None
        return posterior is not None and posterior.noisy

    @property
    def aim(self) -> Level | None:
        """The level, if it has any effect: outcomes scatter, and its label has been seen."""
        level = self.results.level
        return level if level and level.label in self.classes and self.random else None

    @property
    def misgivings(self) -> list[str]:
        """What speaks against its posterior."""
        posterior = self.classifier.posterior
        return self.check.caveats + [UNSETTLED] * bool(posterior and not posterior.converged)

    @property
    def caveats(self) -> list[str]:
        """What must be said beside any confidence that is read from its posterior."""
        return self.misgivings + [SECOND_OPINION] * (not self.classifier.has_posterior)

    @cached_property
    @_on_one_thread
    def left_out(self) -> list[NumberRows | LabelRows]:
        """What the other results say of each, for every number and label that is modelled."""
        given = self.results.goal.arguments if self.results.goal else {}
        objective = given.get("minimise"), given.get("maximise")
        names = (
            Objective(*objective, self.space, self.results.numbers).numbers
            if any(objective)
            else []
        )
        unlimited = [name for name in names if name in self.results.others]
        return [*left_out_numbers(self.classifier, unlimited), *left_out_labels(self.classifier)]

    @cached_property
    @_on_one_thread
    def check(self) -> Check:
        """Whether the posterior fits the results."""
        return check(self.left_out, self.results)

    def errs(self, unit: Array) -> Array:
        """Whether each point lies in a region where calls give no answer."""
        return self.failures.region(unit)

    def predict(self, points: Any) -> Array:
        """Labels, in the type that they were told in, for points in the user's units."""
        return self.labels(self.codes(self.encode(points)))

    def labels(self, codes: Array) -> Array:
        mixed = len({type(label) for label in self.classes}) > 1
        return np.asarray(np.array(self.classes, dtype=object if mixed else None)[codes])

    def predict_proba(self, points: Any) -> Array:
        return self.probabilities(self.encode(points))

    def encode(self, points: Any) -> Array:
        if not len(self.results.points):
            raise ActiveLearnError(
                "There is no result to predict from yet. Run or tell some first."
            )
        return self.space.encode(points)

    @cached_property
    def probes(self) -> Array:
        """Fixed, even points over the domain, on which shares are counted."""
        return self.space.domain.cloud(PROBES, np.random.default_rng(0))

    @cached_property
    @_on_one_thread
    def cloud(self) -> Cloud:
        """The probes or, under distributions, weighted points that also show a rare class."""
        domain, rng = self.space.domain, np.random.default_rng(0)
        if not domain.has_conditions:
            return Cloud.even(self.probes)
        cases = Scenario(self.space)  # a tolerance widens what is mapped, and not what is set
        if not domain.distributed:
            return Cloud.even(cases.carry(cases.domain.cloud(PROBES, rng)))
        return weighted_cloud(self.classifier.posterior, domain, 2 * PROBES, rng, cases)

    @cached_property
    def _cloud_codes(self) -> Array:
        return self.codes(self.cloud.points)

    def shares(self) -> dict[Any, float]:
        if not len(self.results.points):
            return {}
        weights = self.cloud.weights
        sizes = np.bincount(self._cloud_codes, weights / weights.max(), len(self.classes))
        return dict(zip(self.classes, (sizes / sizes.sum()).tolist(), strict=True))

    def _uncommon(self, n: int, rng: np.random.Generator) -> Array:
        """Random points outside the commonest class. Every change of outcome has one end there."""
        (points, weights), codes = self.cloud, self._cloud_codes
        odds = weights * (codes != np.bincount(codes, weights).argmax()) + 1e-300
        return np.asarray(rng.choice(points, n, p=odds / odds.sum()))

    @_on_one_thread
    def dispersion(self) -> float | None:
        """The radius of the largest ball with no result in it, each axis having length 1."""
        domain, points = self.space.domain, self.results.points
        if not len(points):
            return None
        if domain.is_cube:
            return dispersion(points)
        # Holes are deepest on the faces, which even points never reach.
        places = np.vstack([self.probes, domain.snap(1.5 * self.probes - 0.25)])
        places = places[domain.contains(places)]
        return float(KDTree(domain.features(points)).query(domain.features(places))[0].max())

    @_on_one_thread
    def doubt(self, unit: Array, codes: Array | None = None) -> Array:
        """The chance that the map is wrong at each point. Its `codes` there save time."""
        codes = self.codes(unit) if codes is None else codes
        return np.asarray(1 - self.classifier.beliefs(unit)[np.arange(len(unit)), codes])

    @_on_one_thread
    def limiting(self, unit: Array, codes: Array | None = None) -> Array:
        """The limit that is most clearly broken at each point; -1 if none is, or is known to be."""
        numbers = self.classifier.numbers.posterior
        if numbers is None or not any(each.limits for each in numbers.conditions):
            return np.full(len(unit), -1)
        X, depths = self.space.domain.features(np.vstack([self.probes[:512], unit])), []
        places = [place for each in numbers.conditions for place in each.limits]
        for each in numbers.conditions:
            component = each.mode
            means = np.array([piece.mean(X) for piece in component.pieces])
            depths += (
                list(means) if component.pieces[0].numeric else [component.region.depth(means)]
            )
        # Each number is measured against its own spread over the space.
        usual, depth = np.hsplit(np.array(depths), [len(X) - len(unit)])
        worst = np.argmin(depth / (usual.std(axis=1, keepdims=True) + 1e-12), axis=0)
        codes = self.codes(unit) if codes is None else codes
        met = np.array([label == self.results.met for label in self.classes])[codes]
        return np.where(met, -1, np.array(places)[worst])

    def importance(self) -> dict[str, float]:
        """Each parameter's share of the changes of outcome when one at a time is drawn anew."""
        return dict(self._importance)

    @cached_property
    def _importance(self) -> dict[str, float]:
        domain, changes = self.space.domain, np.zeros(self.space.dim)
        if len(self.classifier.present) > 1:
            rng = np.random.default_rng(0)
            points, others = domain.sample(2048, rng), domain.sample(2048, rng)
            if domain.distributed:
                points = self._uncommon(len(others), rng)
            codes = self.codes(points)
            for axis in range(domain.dim):
                moved = domain.project(np.where(np.arange(domain.dim) == axis, others, points))
                changes[axis] = np.mean((self.codes(moved) != codes) & domain.contains(moved))
        shares = changes / changes.sum() if changes.any() else changes + 1 / domain.dim
        return dict(zip(self.space.names, shares.tolist(), strict=True))
