"""Priors over hypotheses. Every constant here was tried out."""

import math

import numpy as np
from scipy.linalg import block_diag

from activelearn.arrays import Array
from activelearn.gp.hypothesis import Hypothesis
from activelearn.gp.kernels import Kernel, usual_scale

# Normal priors on theta, each a mean and an sd.
TREND, NOISE, FLIP = (0.0, 4.0), (math.log(1e-3), 2.0), (-2.0, 1.5)
# The log scales share a normal mean, and differ from it by Student's t: with such tails, an axis
# that does not matter takes a very long scale at little cost.
SHARED_SD, AXIS_SD, TAILS = 0.9, 0.9, 3
NOISE_COST, PIECE_COST = 3.0, 0.0  # nats that each must earn before it is believed

Term = tuple[float, Array, Array]  # a log density, its gradient, and minus its Hessian at the mode


def log_prior(hypothesis: Hypothesis) -> Term:
    """Each density is 1 at its mode: `selection` normalises it with the posterior's width."""
    terms = []
    for kernel, noise in zip(hypothesis.kernels, hypothesis.noises, strict=True):
        terms += [_scales(kernel), _normal(kernel.theta[-1:], *TREND), _normal(noise.theta, *NOISE)]
    terms.append(_normal(hypothesis.likelihood.theta, *FLIP))
    values, gradients, precisions = zip(*(term for term in terms if len(term[1])), strict=True)
    cost = NOISE_COST * (not hypothesis.exact) + PIECE_COST * len(hypothesis.kernels)
    return sum(values) - cost, np.concatenate(gradients), block_diag(*precisions)


def _normal(theta: Array, mean: float, sd: float) -> Term:
    scores = (theta - mean) / sd
    return -float(scores @ scores) / 2, -scores / sd, np.eye(len(theta)) / sd**2


def _scales(kernel: Kernel) -> Term:
    dim = len(kernel.scales)
    logs = np.log(kernel.scales) - math.log(usual_scale(dim, kernel.family))
    common = logs.mean()
    ratios = (logs - common) / AXIS_SD
    pulls = (TAILS + 1) * ratios / (TAILS + ratios**2) / AXIS_SD
    value = -(TAILS + 1) * np.log1p(ratios**2 / TAILS).sum() - (common / SHARED_SD) ** 2
    precision = (np.eye(dim) - 1 / dim) / AXIS_SD**2 + 1 / (SHARED_SD * dim) ** 2
    return float(value) / 2, pulls.mean() - pulls - common / SHARED_SD**2 / dim, precision
