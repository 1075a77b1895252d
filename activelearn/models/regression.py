"""Gaussian process regression of how far a number lies from its bound."""

import contextlib
import math
from dataclasses import dataclass, replace

import numpy as np

from activelearn.arrays import Array
from activelearn.models.kernels import EXACT, Kernel
from activelearn.models.latent import Latent, inverse_root
from activelearn.models.propagation import Fit
from activelearn.models.tuning import climb, contest, merit, other_families

STEPS = 10


@dataclass(frozen=True)
class Warp:
    """A rising function of the excess over the bound, which is 0 at the bound.

    "log" suits a response that spans decades, and "asinh" one with far outliers of either sign.
    """

    kind: str
    scale: float

    def allows(self, excess: Array) -> bool:
        return self.kind != "log" or bool((excess / self.scale > -1).all())

    def __call__(self, excess: Array) -> tuple[Array, float]:
        """The warped values, and the sum of the logs of the slopes, which the evidence needs."""
        ratio, shift = excess / self.scale, len(excess) * math.log(abs(self.scale))
        if self.kind == "log":
            return np.log1p(ratio) * np.sign(self.scale), -np.log1p(ratio).sum() - shift
        if self.kind == "asinh":
            return np.arcsinh(ratio), -np.log(np.hypot(1, ratio)).sum() - shift
        return ratio, -shift


def warps(excess: Array, bound: float) -> list[Warp]:
    # The fifth largest, as neither a few outliers nor a crowd on the boundary can move it far.
    largest = np.sort(np.abs(excess[excess != 0]))[-5:].tolist()
    options = [
        Warp("linear", largest[-1]),
        Warp("asinh", largest[0]),
        Warp("asinh", largest[0] / 10),
    ]
    options += [Warp("log", bound)] if bound else []
    return [warp for warp in options if warp.allows(excess)]


def regress(kernel: Kernel, X: Array, excess: Array, signs: Array, warp: Warp) -> Fit:
    """The amplitude is the likeliest one, and the latent is in units of it."""
    values, log_slopes = warp(excess)
    root = inverse_root(kernel.observed(X))
    whitened = root @ (values - values.mean())
    amplitude = math.sqrt(whitened @ whitened / len(X)) + 1e-150
    weights = root.T @ whitened / amplitude
    precision = np.einsum("ij,ij->j", root, root)
    margins = signs * (values / amplitude - weights / precision) * np.sqrt(precision)
    evidence = np.log(root.diagonal()).sum() - len(X) * math.log(amplitude) + log_slopes
    latent = Latent(kernel, X, weights, root, values.mean() / amplitude, numeric=True)
    return Fit(latent, float(evidence), np.empty((0, 2)), margins)


def tune_regression(
    start: Kernel, X: Array, excess: Array, signs: Array, bound: float
) -> tuple[Fit, Warp]:
    def climbed(kernel: Kernel, warp: Warp, steps: int) -> tuple[Fit, Warp]:
        def refit(kernel: Kernel, _: Fit | None = None) -> Fit:
            return regress(kernel, X, excess, signs, warp)

        return climb(refit(kernel), refit, steps), warp

    found = []
    for warp in warps(excess, bound):
        with contextlib.suppress(np.linalg.LinAlgError):
            found.append(climbed(start, warp, 4))
    best, warp = max(found, key=lambda pair: merit(pair[0]))
    best = climbed(best.kernel, warp, STEPS)[0]

    def refit(kernel: Kernel, _: Fit) -> Fit:
        return regress(kernel, X, excess, signs, warp)

    best = contest(best, other_families(best.kernel), refit, math.inf, STEPS)
    fresh = replace(Kernel.usual(X.shape[1]), noise=1e-3)
    rival = fresh if best.kernel.exact else replace(best.kernel, noise=EXACT)
    return contest(best, [rival], refit, len(X) / 2, STEPS), warp
