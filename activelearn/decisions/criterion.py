"""Whether a setting gives a label: what windows, margins and the best setting all ask."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import bdtr, ndtri

from activelearn.arrays import Array
from activelearn.gp import Draws, Posterior
from activelearn.gp.model.likelihoods import FAR
from activelearn.maps import Map
from activelearn.space import Space
from activelearn.wording import show

LEVEL = 0.9  # if outcomes vary and the study has none, lest half fail at the edge; chosen
DRAWS, FAILING = 600, 20  # the least number of draws, and of those expected to fail
# The chance that what just falls short passes, through the luck of the draws. Tried out: at 0.5,
# windows are a twelfth larger, and up to twice as many are unsafe.
LUCK = 0.1
BLUR = 0.002  # of an axis: a boundary that is known more sharply could not be polished against


class Criterion:
    """The label is right or, if outcomes scatter, its chance reaches the level.

    Its points are settings, in the unit cube of its `space`, of which `at` may still hold some.
    """

    witnesses = 500  # points at which it is affordable to read the draws

    def __init__(
        self,
        map_: Map,
        posterior: Posterior,
        label: Any,
        confidence: float,
        at: Mapping[str, Any] | None,
    ) -> None:
        self.map, self.space, self.at, self.confidence = map_, map_.space, at, confidence
        self.held: dict[str, Any] = {}  # the conditions that `at` holds, which its space lacks
        self.code = map_.classes.index(label)
        self.label, self.own = map_.classes[self.code], map_.classifier.posterior_code(self.code)
        if posterior.noisy and not posterior.level:
            posterior = replace(posterior, level=(self.own, LEVEL))
        self.posterior, aim = posterior, posterior.aim
        self.level = aim[1] if aim and aim[0] == self.own else None
        self.count = max(DRAWS, round(FAILING / (1 - confidence)))
        passing = bdtr(np.arange(self.count), self.count, 1 - confidence)
        self.allowed = int(np.sum(passing <= LUCK)) - 1

    @property
    def known(self) -> Array:
        """The settings of the results."""
        return self.map.results.points

    @cached_property
    def draws(self) -> Draws:
        return Draws(self.posterior, self.count)

    def nominal(self, points: Array) -> Array:
        """The points of the map at which these settings have their usual conditions."""
        return points

    def score(self, points: Array, blur: float = BLUR) -> Array:
        """How sure each point alone is, as a normal score. It is quick, smooth and rough."""
        scores = self._score(points, blur)
        return np.asarray(np.where(self.barred(points), np.minimum(scores, -1), scores))

    def _score(self, points: Array, blur: float) -> Array:
        beliefs = self.posterior.smooth_beliefs(self.space.domain.features(points), blur)
        return normal_score(beliefs, self.own)

    def barred(self, points: Array) -> Array:
        """Where calls give no answer, or a model that is not the posterior's own disagrees."""
        barred: Array = self.map.errs(nominal := self.nominal(points))
        if not self.map.classifier.has_posterior:
            barred |= self.map.codes(nominal) != self.code
        return barred

    def met(self, points: Array) -> Array:
        """(draws, m): whether it is met."""
        return np.asarray(self.draws.labels(self.space.domain.features(points)) == self.own)

    def failures(self, points: Array) -> int:
        """The number of draws in which it is not met at all of the points."""
        if self.barred(points).any():
            return self.count
        return int((~self.met(points)).any(axis=1).sum())

    def chances(self, point: Array) -> Array:
        """(draws,): of the label, in one experiment at this setting."""
        return self.draws.chances(self.space.domain.features(point[None]), self.own)[:, 0]

    def critical(self, points: Array, rng: np.random.Generator) -> Array:
        """For each setting, a point of the map on whose outcome it depends."""
        return points

    def sides(self, points: Array) -> Array | None:
        """(pieces, m): the likeliest few signs that settle the label. None if no signs would."""
        single, X = self.posterior.single(), self.space.domain.features(points)
        sides, columns = self._favoured * np.ones(len(points)), np.arange(len(points))
        for piece in np.argsort(sides * single.scores(X), axis=0):
            tried = np.where(sides, sides, -self._favoured)
            tried[piece, columns] *= -1
            spare = single.probabilities(X, FAR * tried).argmax(axis=1) == self.own
            sides[piece[spare], columns[spare]] = 0
        return np.asarray(sides)

    @cached_property
    def _favoured(self) -> Array:
        """(pieces, 1): the sign of each piece that speaks for the label, or 0 if neither does."""
        signs = [
            (each.inside == self.own) - (each.outside == self.own)
            for each in self.posterior.conditions
            for _ in each.mode.pieces
        ]
        return np.array(signs)[:, None]

    def drivers(self, point: Array) -> dict[str, float]:
        """Each condition's share of the variance that matters for the risk at this setting."""
        return {}

    @property
    def claim(self) -> str:
        share = f" in {show(100 * self.level)}% of experiments" if self.level else ""
        return f"gives {self.label}{share}"

    def mends(self, sure: float, *others: str) -> str:
        """What to do if the best place is only this sure."""
        mends = ["run more experiments there" if sure > 0.05 else "widen the bounds", *others]
        mends += ["lower the level"] * bool(self.level) + ["lower the confidence"] * (sure > 0.6)
        return f"{', or '.join(mends).capitalize()}."

    @property
    def remarks(self) -> list[str]:
        remarks, level = [], self.map.results.level
        if self.level and not (level and level.label == self.label):
            remarks.append(
                f"Outcomes vary and the study has no level for {self.label}, so this uses "
                f"{LEVEL}. Give the study a level to ask for more or less."
            )
        elif self.posterior.aim and not self.level and level:
            remarks.append(
                f"Outcomes scatter, so this means only that under {level.percent} of "
                f"experiments give {level.label}, and that it is the likeliest of the others."
            )
        return remarks + self.map.caveats


def normal_score(chances: Array, own: int) -> Array:
    """Of the chances in one column. It is found from the rarer side, and so is exact far out."""
    right, wrong = chances[:, own], np.delete(chances, own, axis=1).sum(axis=1)
    return np.asarray(np.sign(wrong - right) * ndtri(np.clip(np.minimum(right, wrong), 1e-300, 1)))


def place(space: Space, point: Array, without: Any = ()) -> str:
    """In words, to three digits."""
    return ", ".join(
        f"{name} {space.show(name, float(f'{x:.3g}') if isinstance(x, float) else x)}"
        for name, x in space.decode(point[None])[0].items()
        if name not in without
    )
