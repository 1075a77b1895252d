"""Priors over hypotheses. Every constant here was tried out."""

import math
from functools import cache

import numpy as np

from activelearn.arrays import Array, diagonal_of
from activelearn.gp.model.hypothesis import Data, Hypothesis
from activelearn.gp.model.kernels import TRUST, Kernel, usual_scale
from activelearn.gp.model.likelihoods import Numbers

# Normal priors on theta, each a mean and an sd.
TREND, LAPSE = (0.0, 4.0), (-3.0, 1.5)
LABEL_NOISE, NUMBER_NOISE, NOISE_SLOPE = (-4.0, 2.0), (-5.5, 2.5), (0.0, 2.0)
SHIFT = (0.5, 2.5)  # the log of the variance between blocks, over that within one
MINOR = (math.log(10), 1.5)  # the log of the minor scale over the usual one
BEND = (0.0, 2.5)
# The log variance of the rough part. Labels hardly show a kink, so they are allowed more.
LABEL_ROUGHNESS, NUMBER_ROUGHNESS = (-2.5, 1.5), (-3.5, 2.5)
SURFACE_ROUGHNESS = (-9.0, 2.0)  # with much more, a response surface would be another family
GUESS = (math.log(TRUST), 2.0)  # the log of the trust
# The log scales share a normal mean, and differ from it by Student's t: with such tails, an axis
# that does not matter takes a very long scale at little cost.
SHARED_SD, AXIS_SD, TAILS = 0.9, 0.9, 3
# Nats that each must earn before it is believed.
LABEL_NOISE_COST, NUMBER_NOISE_COST, UNEVEN_COST = 3.0, 2.0, 1.0
RARE_COST, PIECE_COST, RULED_OUT = 2.0, 0.7, 100.0
SHIFT_COST = 0.5
UNEXPECTED_LABELS, UNEXPECTED_NUMBERS = 4.0, 6.0  # for exact ones, if the user expects scatter
SMOOTH_COST = 3.0  # for labels without the rough part, which many calls on a smooth border can show
QUADRATIC_BONUS = 1.5  # for numbers, where it stands alone against several smooth families
BEND_COST, BLEND_COST = 1.0, 0.2  # a blend pays for each of its entries
# Noisy labels hardly tell a flat border from a curved one, and the calls that suit a flat one go
# to its ends, where they never test it.
BLURRED_BLEND_COST = 4.0

Term = tuple[float, Array, Array]  # a log density, its gradient, and minus its Hessian at the mode


def log_prior(hypothesis: Hypothesis) -> Term:
    """Each density is 1 at its mode: `selection` normalises it with the posterior's width."""
    numeric, terms = isinstance(hypothesis.likelihood, Numbers), []
    cost = 0 if hypothesis.exact else NUMBER_NOISE_COST if numeric else LABEL_NOISE_COST
    cost += PIECE_COST * len(hypothesis.kernels) + SHIFT_COST * bool(hypothesis.noises[0].shift)
    cost += SMOOTH_COST * (not numeric and not hypothesis.kernels[0].roughness)
    for kernel, noise in zip(hypothesis.kernels, hypothesis.noises, strict=True):
        terms += [*_coordinates(kernel), *_weights(kernel, numeric)]
        if noise.variance:
            terms.append(_normal(noise.theta[:1], *(NUMBER_NOISE if numeric else LABEL_NOISE)))
            terms.append(_normal(np.array(noise.slopes), *NOISE_SLOPE))
        if noise.shift:
            terms.append(_normal(noise.theta[-1:], *SHIFT))
        cost -= QUADRATIC_BONUS * (numeric and not kernel.smooth)
        cost += _cost(kernel) + UNEVEN_COST * bool(noise.slopes)
    terms.append(_normal(hypothesis.likelihood.theta, *LAPSE))
    values, gradients, precisions = zip(*terms, strict=True)
    return sum(values) - cost, np.concatenate(gradients), diagonal_of(precisions)


def implausibility(hypothesis: Hypothesis, data: Data) -> float:
    """Nats against a hypothesis, beyond what its likelihood says.

    Slips seldom invent a whole class. And no exact oracle contradicts itself, though the jitter
    would let it do so on the boundary. A few noisy results can pass for exact ones, but
    whoever sets a level expects scatter.
    """
    unexpected = hypothesis.exact and data.expects_scatter
    if isinstance(hypothesis.likelihood, Numbers):
        return UNEXPECTED_NUMBERS * unexpected
    blurred = unexpected or not hypothesis.exact
    nats = BLURRED_BLEND_COST * (blurred and bool(hypothesis.kernels[0].coordinates.blends))
    if hypothesis.exact:
        return nats + UNEXPECTED_LABELS * unexpected + RULED_OUT * data.contradictory
    return nats + RARE_COST * (min(np.count_nonzero(data.y > 0), np.count_nonzero(data.y < 0)) < 3)


def _cost(kernel: Kernel) -> float:
    """Each number of major features is as likely as any other, and so is each choice of them."""
    coordinates = kernel.coordinates
    choices = math.log(math.comb(coordinates.dim, len(coordinates.minor)))
    return choices + BLEND_COST * np.size(coordinates.blends) + BEND_COST * bool(coordinates.bends)


def _normal(theta: Array, mean: float, sd: float) -> Term:
    if not len(theta):
        return 0.0, theta, _precision(0, sd)
    scores = (theta - mean) / sd
    return -float(scores @ scores) / 2, -scores / sd, _precision(len(theta), sd)


@cache
def _precision(dim: int, sd: float) -> Array:
    return np.eye(dim) / sd**2


@cache
def _scales_precision(dim: int) -> Array:
    return (np.eye(dim) - 1 / dim) / AXIS_SD**2 + 1 / (SHARED_SD * dim) ** 2


def roughness_prior(kernel: Kernel, numeric: bool) -> tuple[float, float]:
    if not numeric:
        return LABEL_ROUGHNESS
    return NUMBER_ROUGHNESS if kernel.smooth else SURFACE_ROUGHNESS


def _weights(kernel: Kernel, numeric: bool) -> list[Term]:
    priors = {"trust": GUESS, "trend": TREND, "roughness": roughness_prior(kernel, numeric)}
    return [_normal(np.log([weight]), *priors[name]) for name, weight in kernel.weights.items()]


def _coordinates(kernel: Kernel) -> list[Term]:
    coordinates, terms = kernel.coordinates, []
    count, theta = len(coordinates.major), coordinates.theta
    usual = math.log(usual_scale(count + len(coordinates.blends), kernel.family))
    if count:
        terms.append(_scales(theta[:count] - usual))
    if coordinates.minor:
        whole = math.log(usual_scale(coordinates.dim, kernel.family))
        terms.append(_normal(theta[count : count + 1] - whole, *MINOR))
    terms += [_blend(np.array(blend), -usual) for blend in coordinates.blends]
    return [*terms, _normal(np.array(coordinates.bends), *BEND)]


def _scales(logs: Array) -> Term:
    dim, common = len(logs), logs.sum() / len(logs)
    ratios = (logs - common) / AXIS_SD
    pulls = (TAILS + 1) * ratios / (TAILS + ratios**2) / AXIS_SD
    value = -(TAILS + 1) * np.log1p(ratios**2 / TAILS).sum() - (common / SHARED_SD) ** 2
    gradient = pulls.sum() / dim - pulls - common / SHARED_SD**2 / dim
    return float(value) / 2, gradient, _scales_precision(dim)


def _blend(blend: Array, usual: float) -> Term:
    """Its log length is normal, and its direction uniform.

    By Stirling's formula, a sphere in d dimensions has the volume of a normal of precision d / e.
    """
    squared = blend @ blend
    score, radial = (math.log(squared) / 2 - usual) / SHARED_SD, np.outer(blend, blend) / squared
    precision = radial / SHARED_SD**2 + (np.eye(len(blend)) - radial) * len(blend) / math.e
    return -(score**2) / 2, -score / SHARED_SD * blend / squared, precision / squared
