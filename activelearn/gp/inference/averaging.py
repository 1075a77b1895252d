"""From the modes that the search found, to samples of hypotheses and their hyperparameters."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.inference.propagation import Fit, infer
from activelearn.gp.inference.selection import Candidate, climb
from activelearn.gp.model.kernels import TREND_ALONE
from activelearn.gp.model.priors import roughness_prior

SAMPLES = 12  # in all; every answer costs as many fits
FEWEST_SAMPLES = 3  # for one border among many
CHEAP = 120  # numbers, up to which a fit costs so little that only every second step is kept
UNLIKELY = 0.01  # a hypothesis with less weight is dropped
TRIES = 6  # in one step, by when its angle has shrunk to next to nothing
ROUGHNESSES = (1.0, 1e-3, 1e-8)  # over the usual one: the starts of a climb
T = TypeVar("T")

Fits = list[tuple[float, Fit]]  # with their posterior chances


def averaged(modes: list[Fit], count: int) -> tuple[Fits, Fits]:
    """The modes with roughness, the likeliest first; and about `count` samples round them."""
    (kernel, *others), best = modes[0].hypothesis.kernels, modes[0]
    labelled = not best.latents[0].numeric
    smooth = [Candidate(each) for each in modes if labelled]  # numbers set their own roughness
    if count and not others and labelled:
        # Labels may lie on a plane or a quadric. Without roughness, one more might refute it.
        plain = replace(kernel.in_family("quadratic"), trend=TREND_ALONE)
        modes = [*modes, replace(best, hypothesis=replace(best.hypothesis, kernels=(plain,)))]
    tuned = [climb(Candidate(with_roughness(each, ROUGHNESSES))) for each in modes] + smooth
    tuned.sort(key=lambda each: -each.score)
    tuned = [each for each in tuned if each.fit.converged] or tuned
    odds = np.exp([each.score - tuned[0].score for each in tuned])
    odds = odds[odds / odds.sum() > UNLIKELY]
    weights, samples, rng = (odds / odds.sum()).tolist(), [], np.random.default_rng(len(best.data))
    # A rare hypothesis gets more than its share of samples, since it makes the tails.
    counts = np.round(count * np.sqrt(odds) / np.sqrt(odds).sum()).clip(1).astype(int)
    for mode, weight, own in zip(tuned, weights, counts.tolist(), strict=False):
        samples += [(weight / own, fit) for fit in _chain(mode, own, rng)] if count else []
    return [(weight, each.fit) for weight, each in zip(weights, tuned, strict=False)], samples


def with_roughness(fit: Fit, factors: tuple[float, ...]) -> Fit:
    """The likeliest of these multiples of the usual roughness.

    The search leaves the rough part out, as it costs time and hardly moves a mode.
    """
    usual = math.exp(roughness_prior(fit.hypothesis.kernels[0], fit.latents[0].numeric)[0])

    def at(factor: float) -> Fit:
        kernels = tuple(replace(e, roughness=factor * usual) for e in fit.hypothesis.kernels)
        return infer(replace(fit.hypothesis, kernels=kernels), fit.data, fit.sites)

    tried = (at(each) if each else fit for each in factors)
    return max(tried, key=lambda each: (each.converged, Candidate(each).height))


def _chain(mode: Candidate, count: int, rng: np.random.Generator) -> list[Fit]:
    start = mode.fit

    def tried(theta: Array) -> tuple[float, Fit]:
        hypothesis = start.hypothesis.at(theta)
        try:
            fit = infer(hypothesis, start.data, start.sites, sweeps=15)
        except np.linalg.LinAlgError:
            return -math.inf, start
        within = fit.converged and np.abs(hypothesis.theta - theta).max() < 1e-6
        return Candidate(fit).height if within else -math.inf, fit

    every = 2 if start.latents[0].numeric and len(start.data) <= CHEAP else 1
    states = slice_samples(tried, start.hypothesis.theta, mode.slope[1], 1 + every * count, rng)
    return states[every::every]


def slice_samples(
    density: Callable[[Array], tuple[float, T]],
    mode: Array,
    precision: Array,
    count: int,
    rng: np.random.Generator,
) -> list[T]:
    """A Markov chain for a log density. Returns what else `density` gives at each of its states.

    Elliptical slice sampling, with Laplace's approximation as the Gaussian that it corrects
    (Murray, Adams and MacKay, 2010; Nishihara, Murray and Adams, 2014).
    """
    factor = np.linalg.inv(np.linalg.cholesky(precision)).T
    place, (excess, state), states = np.zeros(len(mode)), density(mode), []
    for _ in range(count):
        # A fresh draw from that Gaussian, if it is taken, goes farther than a slice's step does.
        height, found = density(mode + factor @ (moved := rng.standard_normal(len(mode))))
        if (ratio := height + float(moved @ moved) / 2) > excess - rng.exponential():
            place, excess, state = moved, ratio, found
        other, floor = rng.standard_normal(len(mode)), excess - rng.exponential()
        angle = rng.uniform(0, 2 * np.pi)
        bracket = [angle - 2 * np.pi, angle]
        for _ in range(TRIES):
            moved = place * math.cos(angle) + other * math.sin(angle)
            height, found = density(mode + factor @ moved)
            if (ratio := height + float(moved @ moved) / 2) > floor:
                place, excess, state = moved, ratio, found
                break
            bracket[angle > 0] = angle
            angle = rng.uniform(bracket[0], bracket[1])
        states.append(state)
    return states
