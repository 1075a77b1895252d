"""One thing that an experiment may meet or not, as a mixture over what is still believed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from activelearn.arrays import Array
from activelearn.gp.inference.latent import Latent, normal_scores
from activelearn.gp.inference.propagation import Fit
from activelearn.gp.inference.selection import structure
from activelearn.gp.model.regions import Region
from activelearn.gp.posterior.paths import Paths
from activelearn.gp.posterior.truncation import truncated

REACHABLE = 0.99  # calls aim at no chance beyond this, if lapses put a level out of reach
TRUNCATED = 32  # draws at the labels, over which a component's chances are averaged
MOST_TRUNCATED = 150  # noisy labels; past that, the posterior is near enough to a Gaussian
LABELLING = 2  # the likeliest hypotheses, which settle a label where they clearly agree
SQUEEZE = 6.0  # the score from which smooth chances grow only with its logarithm
IGNORED = 1e-5  # a chance of being wrong, below which a sketch speaks for all

Sampled = Callable[[Array], Array]  # points to the true chances (2, draws, m) of being met and not


@dataclass(frozen=True, eq=False)
class Component:
    """At one value of the hyperparameters, it is met where pieces plus noise lie in the region."""

    weight: float  # its posterior chance
    fit: Fit
    pieces: tuple[Latent, ...]
    region: Region
    gaussian: bool = False  # whether EP's approximation stands for the truncated prior

    @classmethod
    def of(cls, weight: float, fit: Fit) -> "Component":
        return cls(weight, fit, fit.latents, fit.hypothesis.region)

    @property
    def _truncates(self) -> bool:
        """Whether its labels say the sign of each piece plus noise, and EP would blur that."""
        hypothesis, few = self.fit.hypothesis, len(self.fit.data) <= MOST_TRUNCATED
        signed = not self.pieces[0].numeric and not any(hypothesis.lapses)
        return signed and (hypothesis.exact or few) and not self.gaussian

    def combined(self, positive: Array, negative: Array, lapsing: bool = True) -> Array:
        """(2, ...): of being met and not, from the chances (k, ...) of each piece's signs."""
        shape, flat = positive.shape[1:], (e.reshape(len(e), -1) for e in (positive, negative))
        chances = np.array(self.region.chances(*flat)[:2])
        if lapsing and any(lapses := self.fit.hypothesis.lapses):
            chances = np.array(lapses)[:, None] + (1 - sum(lapses)) * chances
        return chances.reshape(2, *shape)

    def at_scores(self, scores: Array, lapsing: bool = True) -> Array:
        """As `combined`, were each piece positive with the chance Phi(score)."""
        return self.combined(*_signs(scores), lapsing=lapsing)

    def smooth_chances(self, X: Array, blur: float) -> Array:
        """(2, m): as in `Posterior.smooth_beliefs`."""
        exact = self.fit.hypothesis.exact and not self.pieces[0].numeric
        scores = np.array([e.scores(X, blur) for e in (self._truncated if exact else self.pieces)])
        return self.combined(*_signs(SQUEEZE * np.arcsinh(scores / SQUEEZE), True), lapsing=False)

    def chances(self, X: Array, observed: bool) -> Array:
        """(2, m). Unless `observed`, the noise is left out."""
        if self._truncates:
            return self.combined(*_signs([e.scores(X, 0, observed) for e in self._truncated], True))
        scores, whole = [], self.fit.latents[0]
        known = whole.mean_and_sd(X) if whole.numeric else None  # its limits are on one function
        for piece in self.pieces:
            mean, sd = known or piece.mean_and_sd(X)
            mean = piece.along(whole, mean) - piece.shift(X) if known else mean
            scores.append(mean / np.sqrt(sd**2 + observed * piece.noise(X)))
        return self.at_scores(normal_scores(np.array(scores), whole.freedom), observed)

    @cached_property
    def _truncated(self) -> list[Latent]:
        return self._given_labels(TRUNCATED, np.random.default_rng(len(self.fit.data)))

    def _given_labels(self, count: int, rng: np.random.Generator) -> list[Latent]:
        return [truncated(self.fit, piece, count, rng) for piece in range(len(self.pieces))]

    def draws(self, count: int, rng: np.random.Generator, joint: bool) -> Sampled:
        latents = self._given_labels(count, rng) if self._truncates else self.fit.latents
        paths, whole = [Paths(each, count, rng, joint) for each in latents], self.fit.latents[0]

        def sampled(X: Array) -> Array:
            values = [path(X) for path in paths]
            if whole.numeric:
                values = [piece.along(whole, values[0]) for piece in self.pieces]
            if self.fit.hypothesis.exact:
                above = np.array(values) > 0
                return self.combined(above * 1.0, ~above * 1.0)
            sds = np.sqrt([piece.noise(X) for piece in self.pieces])[:, None] * paths[0].amplitudes
            return self.at_scores(values / (sds + 1e-100))

        return sampled

    def aimed(self, level: float) -> "Component":
        """With each piece zero where it alone would give the condition this chance."""
        floor, drop = self.fit.hypothesis.lapses
        own = (level - floor) / (1 - floor - drop)
        own = np.clip(own, min(level, 1 - REACHABLE), max(level, REACHABLE))
        pieces = tuple(replace(piece, clearance=float(ndtri(own))) for piece in self.pieces)
        return replace(self, pieces=pieces)


def _signs(scores: Array | list[Array], averaged: bool = False) -> tuple[Array, Array]:
    """Phi(score) and Phi(-score), each exact in its tail, or their means over the last axis."""
    rarer, above = ndtr(-np.abs(scores)), np.greater(scores, 0)
    commoner = 1 - rarer
    positive, negative = np.where(above, commoner, rarer), np.where(above, rarer, commoner)
    return (positive.mean(axis=-1), negative.mean(axis=-1)) if averaged else (positive, negative)


@dataclass(frozen=True, eq=False)
class Condition:
    """Class `inside` must meet it to beat class `outside`."""

    inside: int
    outside: int
    mode: Component  # the likeliest hypothesis, at its likeliest hyperparameters
    components: tuple[Component, ...]
    limits: tuple[int, ...] = ()  # those of the numeric answers that it stands for

    @cached_property
    def noisy(self) -> bool:
        """Whether it more likely than not scatters."""
        return sum(each.weight for each in self.components if not each.fit.hypothesis.exact) > 0.5

    def only(self, component: Component) -> "Condition":
        alone = replace(component, weight=1.0, gaussian=True)
        return replace(self, mode=alone, components=(alone,))

    @cached_property
    def sketch(self) -> "Condition":
        """A quick stand-in, to guide a search: the least sure component of each hypothesis."""
        groups: dict[object, list[Component]] = {}
        for each in self.components:
            key = structure(each.fit.hypothesis), bool(each.pieces[0].pockets)
            groups.setdefault(key, []).append(each)
        leading = (
            replace(
                max(own, key=_width) if own[1:] else own[0],
                weight=sum(e.weight for e in own),
                gaussian=True,
            )
            for own in groups.values()
        )
        return replace(self, components=tuple(sorted(leading, key=lambda each: -each.weight)))

    def chances(self, X: Array, observed: bool, ignored: float = IGNORED) -> Array:
        """(2, m): that it is met, and that it is not. Unless `observed`, scatter is left out."""
        total, open_ = np.zeros((2, len(X))), np.ones(len(X), dtype=bool)
        if len(self.components) > len(quick := self.sketch.components) + 1:
            quick = quick[:LABELLING] if ignored > IGNORED else quick
            first, weights = (
                np.array([e.chances(X, observed) for e in quick]),
                [e.weight for e in quick],
            )
            total = np.average(first, axis=0, weights=weights)
            open_ = first.max(axis=0).min(axis=0) > ignored
        if open_.any():
            total[:, open_] = sum(e.weight * e.chances(X[open_], observed) for e in self.components)
        return total

    def draws(self, count: int, rng: np.random.Generator, joint: bool) -> Sampled:
        """Each component has its share of them, in a random order."""
        ends = np.round(count * np.cumsum([0, *(each.weight for each in self.components)]))
        shares = zip(self.components, np.diff(ends).astype(int).tolist(), strict=True)
        parts, order = [e.draws(n, rng, joint) for e, n in shares if n], rng.permutation(count)
        return lambda X: np.concatenate([part(X) for part in parts], axis=1)[:, order]


def _width(component: Component) -> float:
    """Its sd between the results, against how much its mean varies there."""
    X, piece = component.fit.data.X[-64:], component.fit.latents[0]
    mean, sd = piece.mean_and_sd((3 * X + X[::-1]) / 4)
    return float(sd.mean() / (mean.std() + 1e-12)) + sum(radius for _, radius, _ in piece.pockets)


def mixture(
    inside: int,
    outside: int,
    mode: Fit,
    fits: Sequence[tuple[float, Fit]],
    quick: bool = False,
    make: Callable[[float, Fit], Component] = Component.of,
) -> Condition:
    components = tuple(replace(make(*each), gaussian=quick) for each in fits)
    return Condition(inside, outside, make(1.0, mode), components)
