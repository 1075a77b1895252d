"""What an observation says of the latent functions at its point."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit, ndtr

from activelearn.arrays import Array
from activelearn.gp.regions import Region

NOISES = (1e-9, 10.0)  # variances, from next to rounding to far above the signal's 1
FAR = 30.0  # sds; the normal tail underflows at 38


@dataclass(frozen=True)
class Noise:
    """An experiment sees f(x) + e, with e normal of this variance. With 0 it is exact."""

    variance: float = 0.0

    @property
    def theta(self) -> Array:
        return np.log([self.variance] if self.variance else [])

    def at(self, theta: Array) -> "Noise":
        return Noise(float(np.clip(np.exp(theta[0]), *NOISES))) if self.variance else self

    def __call__(self, X: Array) -> Array:
        return np.full(len(X), self.variance)

    def sensitivity(self, X: Array) -> Array:
        """The derivative (n, p) of the variance at each point in each of theta."""
        return np.full((len(X), len(self.theta)), self.variance)


@dataclass(frozen=True)
class Labels:
    """P(y = +1) = flip + (1 - 2 flip) [f + e lies in the region].

    With one piece and no flips, that is the probit likelihood, or without noise a step.
    """

    region: Region = Region()  # noqa: RUF009  (it is frozen)
    flip: float = 0.0

    @property
    def theta(self) -> Array:
        return np.asarray(logit([2 * self.flip] if self.flip else []))

    def at(self, theta: Array) -> "Labels":
        return replace(self, flip=float(expit(theta[0])) / 2) if self.flip else self

    def chance(self, signs: Array, scores: Array) -> tuple[Array, Array]:
        """Z (n,), the chance of each label, and dZ/dPhi(z) (k, n), for z each mean over its sd."""
        inside, outside, relevance = self.region.chances(ndtr(scores), ndtr(-scores))
        right = np.where(signs > 0, inside, outside)
        kept = 1 - 2 * self.flip
        return np.maximum(self.flip + kept * right, 1e-300), kept * signs * relevance

    def moments(self, signs: Array, scores: Array) -> tuple[Array, Array, Array]:
        """Z, and what the label does to each piece's cavity (as in R&W eq. 3.58).

        The mean moves by `pull` = d log Z / dz sds, and the variance loses the share
        `shrink` = -d^2 log Z / dz^2 = pull (pull + z).
        """
        scores = np.clip(scores, -FAR, FAR)
        chance, slope = self.chance(signs, scores)
        pull = slope * np.exp(-0.5 * scores**2) / (math.sqrt(2 * math.pi) * chance)
        return chance, pull, pull * (pull + scores)

    def sensitivity(self, chance: Array) -> Array:
        """d log Z / d theta, (n, p)."""
        return ((1 / chance - 2) * self.flip)[:, None][:, : len(self.theta)]


@dataclass(frozen=True)
class Numbers:
    """T(y) = f + e, for a rising T (a warped process: Snelson, Rasmussen and Ghahramani, 2004).

    With u = (y - centre) / scale, T is u; log(1 + u), for a response that spans decades; or
    asinh(u), for one with far outliers of either sign.
    """

    kind: Literal["linear", "log", "asinh"]
    centre: float
    scale: float
    theta = np.zeros(0)

    def at(self, theta: Array) -> "Numbers":
        return self

    def allows(self, values: Array) -> bool:
        return self.kind != "log" or bool(((values - self.centre) / self.scale > -1).all())

    def __call__(self, values: Array) -> tuple[Array, Array]:
        """T(y), and log dT/dy, which carries a density back to y."""
        u, shift = (values - self.centre) / self.scale, math.log(abs(self.scale))
        if self.kind == "log":
            return np.log1p(u) * np.sign(self.scale), -np.log1p(u) - shift
        if self.kind == "asinh":
            return np.arcsinh(u), -np.log(np.hypot(1, u)) - shift
        return u, np.full(u.shape, -shift)
