"""Choose a kernel by its evidence: length scales, smoothness, trend and noise."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.models.kernels import EXACT, FAMILIES, Kernel
from activelearn.models.propagation import Fit, propagate

SHARED_SPREAD, AXIS_SPREAD, TREND_SPREAD = 0.9, 0.9, 4.0  # prior sds of the logs
TAILS = 3  # degrees of freedom
NOISE_PENALTY = 3.0  # nats that noise must earn before it is believed
USUAL_BLUR, BLUR_SPREAD = 1e-3, 2.0
REACH = 8  # nats that an untuned rival may trail by, and still be tuned
STRETCH = {"rbf": 1.0, "matern52": 1.6, "matern32": 2.2}  # scales that fit the same data alike

Fitter = Callable[[Kernel, Fit], Fit]


def log_prior(kernel: Kernel) -> tuple[float, Array]:
    """With its gradient in the logs of scales, trend and noise."""
    dim = len(kernel.scales)
    logs = np.log(kernel.scales) - math.log(Kernel.usual(dim).scales[0] * STRETCH[kernel.family])
    common = logs.mean()
    # Student's tails let an axis that does not matter take a very long scale at little cost.
    ratios = (logs - common) / AXIS_SPREAD
    pulls = (TAILS + 1) * ratios / (TAILS + ratios**2) / AXIS_SPREAD
    slope = pulls.mean() - pulls - common / SHARED_SPREAD**2 / dim
    scales = -(TAILS + 1) * np.log1p(ratios**2 / TAILS).sum() - (common / SHARED_SPREAD) ** 2
    trend = math.log(kernel.trend)
    blur = 0 if kernel.exact else math.log(kernel.noise / USUAL_BLUR)
    value = (scales - (trend / TREND_SPREAD) ** 2 - (blur / BLUR_SPREAD) ** 2) / 2
    value -= NOISE_PENALTY * (not kernel.exact)
    return float(value), np.append(slope, [-trend / TREND_SPREAD**2, -blur / BLUR_SPREAD**2])


def merit(fit: Fit) -> float:
    return fit.evidence + log_prior(fit.kernel)[0]


def climb(start: Fit, refit: Fitter, steps: int) -> Fit:
    """Raise the merit over the kernel's continuous settings, in at most `steps` fits."""
    kernel, dim = start.kernel, len(start.kernel.scales)
    origin = np.log([*kernel.scales, kernel.trend, kernel.noise])
    limits = [(0.02, 500.0)] * dim + [(1e-4, 1e7)]
    limits.append((1e-9, 2.0) if kernel.noise > EXACT else (EXACT, EXACT))
    # The merit changes several times faster with a scale than with the weights.
    stride = np.array([0.3] * dim + [1.5, 1.0])
    best, spent = start, 0

    def objective(move: Array) -> tuple[float, Array]:
        nonlocal best, spent
        fit = start
        if move.any():
            if spent == steps:
                raise StopIteration
            *scales, trend, noise = np.exp(origin + move * stride).tolist()
            noise = noise if kernel.noise > EXACT else EXACT
            fit = refit(replace(kernel, scales=tuple(scales), trend=trend, noise=noise), best)
            best, spent = max(best, fit, key=merit), spent + 1
        return -merit(fit), -(fit.evidence_gradient() + log_prior(fit.kernel)[1]) * stride

    bounds = (np.log(limits) - origin[:, None]) / stride[:, None]
    options = {"gtol": 0.3, "ftol": 0.1 / max(abs(merit(start)), 1)}
    with contextlib.suppress(StopIteration, np.linalg.LinAlgError):
        minimize(objective, 0 * origin, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return best


def contest(best: Fit, rivals: list[Kernel], refit: Fitter, reach: float, steps: int) -> Fit:
    """Let each rival that starts within `reach` nats of the best climb, and keep the winner."""
    for kernel in rivals:
        with contextlib.suppress(np.linalg.LinAlgError):
            rival = refit(kernel, best)
            if merit(rival) > merit(best) - reach:
                best = max(best, climb(rival, refit, steps), key=merit)
    return best


def other_families(kernel: Kernel) -> list[Kernel]:
    """The next smoother and the next rougher kernel."""
    place = FAMILIES.index(kernel.family)
    return [
        replace(
            kernel,
            family=family,
            scales=tuple(s * STRETCH[family] / STRETCH[kernel.family] for s in kernel.scales),
        )
        for index, family in enumerate(FAMILIES)
        if abs(index - place) == 1
    ]


def tune(start: Fit, X: Array, signs: Array, *, steps: int = 6, noise: bool = True) -> Fit:
    """The best fit that a short search from `start` finds."""

    def refit(kernel: Kernel, near: Fit) -> Fit:
        alike = (kernel.noise > EXACT, kernel.flip > 0) == (
            near.kernel.noise > EXACT,
            near.kernel.flip > 0,
        )
        return propagate(kernel, X, signs, near.sites if alike else None, rounds=30)

    best = climb(start, refit, steps)
    best = contest(best, other_families(best.kernel), refit, REACH, steps)
    if noise:
        best = contest(best, _other_noises(best), refit, REACH, steps)
    if best.kernel.flip:
        best = max(best, refit(replace(best.kernel, flip=_flip_rate(best)), best), key=merit)
    return best


def _other_noises(fit: Fit) -> list[Kernel]:
    """Rival accounts of the labels. A kernel that was bent around noise is no start for them."""
    kernel = fit.kernel
    if kernel.exact and fit.margins.min() > -1:
        return []
    usual = Kernel.usual(len(kernel.scales))
    rivals = [replace(usual, noise=3e-3, flip=0.1)]
    if not kernel.flip:
        rivals.append(
            replace(
                usual, scales=tuple(0.6 * s for s in usual.scales), trend=0.05, noise=3e-3, flip=0.1
            )
        )
    if kernel.flip or kernel.exact:
        rivals.append(replace(kernel if kernel.flip else usual, noise=0.05, flip=0.0))
    return rivals if kernel.exact else [*rivals, replace(kernel, noise=EXACT, flip=0.0)]


def _flip_rate(fit: Fit) -> float:
    """The expected share of wrong labels, kept away from certainty."""
    flip, right = fit.kernel.flip, ndtr(fit.margins)
    wrong = flip * (1 - right) / (flip * (1 - right) + (1 - flip) * right)
    return float(np.clip((wrong.sum() + 1) / (len(wrong) + 10), 0.01, 0.3))
