"""Covariance functions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.gp.model.coordinates import Coordinates

# Smoothest first, each with the length scale that fits the same data alike (tried out).
FAMILIES = {"quadratic": 1.0, "rbf": 1.0, "matern52": 1.6, "matern32": 2.2}
BIAS = 0.3  # the variance of an intercept; tried out
# The range of each weight. Past its ends, a change no longer shows.
WEIGHTS = {"trust": (1e-4, 1e7), "trend": (1e-4, 1e7), "roughness": (1e-13, 10.0)}
TREND_ALONE = 10.0  # the trend of a quadratic, which leaves BIAS next to nothing; chosen
ROUGH = "matern32"  # a kink has the spectrum of Matérn 3/2
TRUST = 10.0  # the usual variance of a guess's part, over that of the rest; tried out
PATCH = 0.45  # usual scales, over which the multiple of a guess varies; tried out


class Guess(Protocol):
    """A known function g of the features, of size about 1, that the latent may resemble."""

    unevenness: float  # the variance by which the latent's multiple of g varies over the space

    def basis(self, X: Array) -> Array:
        """(m, q): g, and then other functions h by which it may be wrong."""

    def gradient(self, X: Array, weights: Array) -> Array:
        """(m, d): of basis @ weights."""


def usual_scale(dim: int, family: str = "rbf") -> float:
    """Distances in the unit cube grow as the root of the dimension. The 0.3 was tried out."""
    return 0.3 * math.sqrt(dim) * FAMILIES[family]


@dataclass(frozen=True)
class Kernel:
    """k(x, x') = (S + BIAS + trend (1 + z.z')^2) / (1 + trend) + roughness R, in coordinates z.

    S is the squared exponential or a Matérn function of |z - z'| (R&W eq. 4.9 and 4.17), or 0 for
    a "quadratic" response surface. R is Matérn 3/2 of z and the `plain` features together: however
    simple the results look, there may be a kink between them, and any feature may matter there.
    With any `trust` in a guess, k is mixed with the guess's covariance: see `GuidedGram`.
    """

    family: str
    coordinates: Coordinates
    trend: float = 1.0
    trust: float = 0.0
    guess: Guess | None = None  # `infer` takes it from the data, as no memo can hold it
    roughness: float = 0.0

    @classmethod
    def usual(cls, dim: int, trust: float = 0.0) -> "Kernel":
        return cls("rbf", Coordinates((usual_scale(dim),) * dim), trust=trust)

    @classmethod
    def from_memo(cls, fields: dict[str, Any]) -> "Kernel":
        return replace(cls(**fields), coordinates=Coordinates.from_memo(fields["coordinates"]))

    @property
    def smooth(self) -> float:
        """The variance of S."""
        return float(self.family != "quadratic")

    @cached_property
    def weights(self) -> dict[str, float]:
        """Those of its parts that it has."""
        names = (name for name in WEIGHTS if name != "trend" or self.smooth)
        return {name: getattr(self, name) for name in names if getattr(self, name)}

    @cached_property
    def theta(self) -> Array:
        """The hyperparameters, (p,): the coordinates', and then the logs of the `weights`."""
        return np.append(self.coordinates.theta, np.log(list(self.weights.values())))

    def at(self, theta: Array) -> "Kernel":
        end = len(self.coordinates.theta)
        weights: dict[str, Any] = {
            name: min(max(math.exp(log), WEIGHTS[name][0]), WEIGHTS[name][1])
            for name, log in zip(self.weights, theta[end:], strict=True)
        }
        return replace(self, coordinates=self.coordinates.at(theta[:end]), **weights)

    def in_family(self, family: str) -> "Kernel":
        stretch = FAMILIES[family] / FAMILIES[self.family]
        return replace(self, family=family, coordinates=self.coordinates.stretched(stretch))

    def __call__(self, A: Array, B: Array) -> Array:
        placed = self.place(A)
        return gram_of(placed, placed if B is A else self.place(B)).matrix

    def place(self, X: Array) -> "Placed":
        return Placed(self, X, self.coordinates(X))


@dataclass(frozen=True, eq=False)
class Placed:
    """Points, with their coordinates z under a kernel."""

    kernel: Kernel
    X: Array
    z: Array

    @cached_property
    def plain(self) -> Array:
        """Coordinates in which every feature matters alike."""
        return self.X / usual_scale(self.X.shape[1], ROUGH)

    @cached_property
    def moves(self) -> tuple[Array, Array]:
        return self.kernel.coordinates.moves(self.X, self.z)

    @cached_property
    def guess(self) -> Guess:
        assert self.kernel.guess
        return self.kernel.guess

    @cached_property
    def basis(self) -> Array:
        return self.guess.basis(self.X)

    @property
    def variance(self) -> Array:
        quadratic, trend = (1 + np.einsum("ij,ij->i", self.z, self.z)) ** 2, self.kernel.trend
        own = (self.kernel.smooth + BIAS + trend * quadratic) / (1 + trend) + self.kernel.roughness
        if not (trust := self.kernel.trust):
            return np.asarray(own)
        guided = (self.basis**2).sum(axis=1) + self.guess.unevenness * self.basis[:, 0] ** 2
        return np.asarray((own + trust * guided) / (1 + trust))


class Gram:
    """The `matrix` k(a, b), and its derivatives.

    They all follow from dk/dz = radial z + cross z', for two matrices `radial` and `cross`.
    """

    def __init__(self, a: Placed, b: Placed) -> None:
        self.a, self._b, self._kernel = a, b, a.kernel
        squared, trend = cdist(a.z, b.z, "sqeuclidean"), a.kernel.trend
        self._rough = None
        if a.kernel.roughness:
            self._rough = _stationary(ROUGH, squared + cdist(a.plain, b.plain, "sqeuclidean"))
        smooth, self._slope, self._factor = _stationary(a.kernel.family, squared)
        self._linear = a.z @ b.z.T
        self._linear += 1
        self.matrix: Array = np.square(self._linear)
        self.matrix *= trend
        self.matrix += smooth
        self.matrix += BIAS
        self.matrix *= 1 / (1 + trend)
        if self._rough:
            np.multiply(self._rough[0], a.kernel.roughness, out=self._rough[0])
            self.matrix += self._rough[0]

    @cached_property
    def _derivative(self) -> tuple[Array, Array]:
        trend = self._kernel.trend
        radial = self._slope * (2 * self._factor / (1 + trend))
        if self._rough:
            radial += self._rough[1] * (2 * self._rough[2] * self._kernel.roughness)
        cross = self._linear * (2 * trend / (1 + trend))
        cross -= radial
        return radial, cross

    def _by_weights(self, read: Callable[[Array], Any]) -> list[Any]:
        """A linear function of the matrix's derivatives in the logs of trend and roughness."""
        trend, rough = self._kernel.trend, [read(self._rough[0])] if self._rough else []
        by_trend = read(np.square(self._linear)) - read(self.matrix) + sum(rough)
        return [by_trend * trend / (1 + trend), *rough] if self._kernel.smooth else rough

    def gradient(self, weights: Array) -> Array:
        """(m, d): of k(x, b) @ weights, at each point x of a."""
        (radial, cross), coordinates = self._derivative, self._kernel.coordinates
        by_z = self.a.z * (radial @ weights)[:, None] + cross @ (weights[:, None] * self._b.z)
        found = by_z @ coordinates.matrix * coordinates.stretch(self.a.X)
        if self._rough:
            (_, slope, factor), scale = self._rough, usual_scale(found.shape[1], ROUGH)
            away = self.a.plain * (slope @ weights)[:, None] - slope @ (
                weights[:, None] * self._b.plain
            )
            found += away * (2 * factor * self._kernel.roughness / scale)
        return np.asarray(found)

    def sensitivity(self, weights: Array) -> Array:
        """(m, p): K' @ weights, for K' the matrix's derivative in each of theta."""
        (radial, cross), (along, amount) = self._derivative, self.a.moves
        along_b, amount_b = self._b.moves
        weighted = weights[:, None] * amount_b
        moved = along * (radial @ weights)[:, None]
        moved += cross @ (weights[:, None] * along_b)
        moved *= amount
        moved += radial @ (weighted * along_b)
        moved += along * (cross @ weighted)
        by_weights = self._by_weights(lambda matrix: matrix @ weights)
        return np.column_stack([moved @ self._kernel.coordinates.gather, *by_weights])

    def traces(self, outer: Array) -> Array:
        """(p,): sum(outer K'), where a is b and `outer` is symmetric."""
        (radial, cross), (along, amount) = self._derivative, self.a.moves
        pulls = along * np.einsum("ij,ij->i", outer, radial)[:, None] + (outer * cross) @ along
        moved = 2 * (amount * pulls).sum(axis=0) @ self._kernel.coordinates.gather
        return np.append(moved, self._by_weights(lambda matrix: np.vdot(outer, matrix)))


class GuidedGram(Gram):
    """(k + trust G) / (1 + trust), for G(x, x') = g g' (1 + unevenness S(x, x')) + h . h'.

    So g and h are basis functions of unknown weight (R&W eq. 2.40), and that of g varies by a
    squared exponential S of a fixed scale.
    """

    def __init__(self, a: Placed, b: Placed) -> None:
        self.a, self._b, self._own = a, b, Gram(a, b)
        self._share = a.kernel.trust / (1 + a.kernel.trust)
        self._scale = PATCH * usual_scale(a.X.shape[1])
        self._patches = _stationary("rbf", cdist(a.X, b.X, "sqeuclidean") / self._scale**2)[0]
        self._patches *= a.guess.unevenness * b.basis[:, 0]
        self._guided = a.basis @ b.basis.T + a.basis[:, :1] * self._patches
        self.matrix = self._share * self._guided + (1 - self._share) * self._own.matrix

    def gradient(self, weights: Array) -> Array:
        X, guess, multiple = self.a.X, self.a.guess, (self._patches @ weights)[:, None]
        rise = (self._patches @ (weights[:, None] * self._b.X) - multiple * X) / self._scale**2
        guided = guess.gradient(X, weights @ self._b.basis) + self.a.basis[:, :1] * rise
        guided += multiple * guess.gradient(X, np.eye(self.a.basis.shape[1])[0])
        return np.asarray(self._share * guided + (1 - self._share) * self._own.gradient(weights))

    def sensitivity(self, weights: Array) -> Array:
        by_trust = self._share * (self._guided @ weights - self.matrix @ weights)
        own = (1 - self._share) * self._own.sensitivity(weights)
        return np.insert(own, len(self.a.kernel.coordinates.theta), by_trust, axis=1)

    def traces(self, outer: Array) -> Array:
        by_trust = self._share * np.vdot(outer, self._guided - self.matrix)
        own = (1 - self._share) * self._own.traces(outer)
        return np.insert(own, len(self.a.kernel.coordinates.theta), by_trust)


def gram_of(a: Placed, b: Placed) -> Gram:
    return GuidedGram(a, b) if a.kernel.trust else Gram(a, b)


def _stationary(family: str, reach: Array) -> tuple[Array, Array, float]:
    """S, `slope` and `factor`, where dS/d`reach` = factor * slope, for `reach` = |z - z'|^2."""
    # In place where possible: fresh arrays of this size cost as much as the arithmetic.
    if family == "quadratic":
        return (none := np.zeros(reach.shape)), none, 0.0
    if family == "rbf":
        reach *= -0.5
        return np.exp(reach, out=reach), reach, -0.5
    reach *= 3 if family == "matern32" else 5
    np.sqrt(reach, out=reach)
    decay = np.negative(reach)
    np.exp(decay, out=decay)
    smooth = reach * decay
    if family == "matern32":
        smooth += decay
        return smooth, decay, -1.5
    decay += smooth
    smooth *= reach
    smooth /= 3
    smooth += decay
    return smooth, decay, -5 / 6
