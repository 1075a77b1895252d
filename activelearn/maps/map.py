"""The map that a set of results gives."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtr

from activelearn.arrays import Array, one_thread
from activelearn.designs import dispersion, make_design
from activelearn.errors import ActiveLearnError
from activelearn.maps.band import slab
from activelearn.maps.classifier import Classifier
from activelearn.maps.hazards import Hazards
from activelearn.maps.results import Results
from activelearn.models.pieces import Memo
from activelearn.space import Space

PROBES = 8192
P = ParamSpec("P")
R = TypeVar("R")


def _on_one_thread(method: Callable[P, R]) -> Callable[P, R]:
    @wraps(method)
    def limited(*args: P.args, **kwargs: P.kwargs) -> R:
        with one_thread():
            return method(*args, **kwargs)

    return limited


class Map:
    """Fitted on first use. `memo` comes from the last ask; a `final` map is tuned afresh."""

    def __init__(
        self,
        space: Space,
        results: Results,
        model: Any = "auto",
        memo: Memo | None = None,
        final: bool = False,
    ) -> None:
        self.space, self.results, self.classes = space, results, results.classes
        self.classifier = Classifier(model, space.domain, results, memo, retune=final)
        self.hazards = Hazards(space.domain, results.points, results.errored)

    @property
    def memo(self) -> Memo:
        return self.classifier.memo

    @_on_one_thread
    def codes(self, unit: Array) -> Array:
        return self.classifier.predict(unit)

    @_on_one_thread
    def probabilities(self, unit: Array) -> Array:
        return self.classifier.predict_proba(unit)

    def errs(self, unit: Array) -> Array:
        """Whether each point lies in a region where calls give no answer."""
        return self.hazards.region(unit)

    def predict(self, points: Any) -> Array:
        """Labels, in the type that they were told in, for points in the user's units."""
        codes = self.codes(self._encode(points))
        mixed = len({type(label) for label in self.classes}) > 1
        return np.asarray(np.array(self.classes, dtype=object if mixed else None)[codes])

    def predict_proba(self, points: Any) -> Array:
        return self.probabilities(self._encode(points))

    def _encode(self, points: Any) -> Array:
        if not len(self.results.points):
            raise ActiveLearnError(
                "There is no result to predict from yet. Run or tell some first."
            )
        return self.space.encode(points)

    @cached_property
    def probes(self) -> Array:
        """Fixed, even points over the domain, on which shares are counted."""
        domain = self.space.domain
        if domain.listed is not None and len(domain.listed) <= 2 * PROBES:
            return domain.listed
        return domain.spread(make_design("sobol", PROBES, domain.dim))

    def shares(self) -> dict[Any, float]:
        if not len(self.results.points):
            return {}
        counts = np.bincount(self.codes(self.probes), minlength=len(self.classes))
        return dict(zip(self.classes, (counts / len(self.probes)).tolist(), strict=True))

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
    def estimated_error(self) -> float | None:
        """The share of the space that is expected to be wrong, regions never seen aside."""
        if len(self.classifier.present) < 2:
            return None
        domain, posterior = self.space.domain, self.classifier.posterior
        cloud = self.probes[~self.errs(self.probes)]
        total = 0.0
        for index, latent in enumerate(posterior.latents):
            near = slab(latent, domain, cloud)
            scores = posterior.scores(domain.features(near.points))
            doubt = ndtr(-np.abs(scores[index])) * posterior.relevance(scores)[index]
            total += float(doubt @ near.squeeze)
        return total / len(self.probes)

    @_on_one_thread
    def importance(self) -> dict[str, float]:
        """Each parameter's share of the changes of outcome when one at a time is drawn anew."""
        domain, changes = self.space.domain, np.zeros(self.space.dim)
        if len(self.classifier.present) > 1:
            rng = np.random.default_rng(0)
            points, others = domain.sample(2048, rng), domain.sample(2048, rng)
            codes = self.codes(points)
            for axis in range(domain.dim):
                moved = np.where(np.arange(domain.dim) == axis, others, points)
                changes[axis] = np.mean(self.codes(moved) != codes)
        shares = changes / changes.sum() if changes.any() else changes + 1 / domain.dim
        return dict(zip(self.space.names, shares.tolist(), strict=True))
