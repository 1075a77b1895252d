"""Expectation propagation for a Gaussian process that is seen only through its sign.

See Rasmussen and Williams, Gaussian Processes for Machine Learning, sections 3.6 and 5.5.2.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas
from scipy.special import log_ndtr

from activelearn.arrays import Array
from activelearn.models.kernels import Kernel
from activelearn.models.latent import Latent, inverse_root

DAMPING = 0.7
IDLE = 1e-3  # a site that adds less than this share of precision is left out of the algebra


@dataclass(frozen=True)
class Fit:
    """A posterior, and what it says of each observation."""

    latent: Latent
    evidence: float  # log marginal likelihood
    sites: Array  # (n, 2): precision, and precision times mean
    margins: Array  # (n,): how many sds each observation lies on its own side, were it left out

    @property
    def kernel(self) -> Kernel:
        return self.latent.kernel

    def evidence_gradient(self) -> Array:
        """In the logs of the kernel's scales, trend and noise."""
        weights, root = self.latent.weights, self.latent.root
        return self.kernel.sensitivity(self.latent.X, np.outer(weights, weights) - root.T @ root)


def log_likelihood(margins: Array, flip: float) -> Array:
    if not flip:
        return np.asarray(log_ndtr(margins))
    return np.asarray(np.logaddexp(math.log(flip), math.log1p(-2 * flip) + log_ndtr(margins)))


def propagate(
    kernel: Kernel,
    X: Array,
    signs: Array,
    sites: Array | None = None,
    tolerance: float = 0.1,
    rounds: int = 60,
) -> Fit:
    """Update all sites at once until no marginal would move by `tolerance` sds."""
    covariance = kernel.observed(X)  # with the noise in it, the likelihood is a plain step
    sites = np.zeros((len(X), 2)) if sites is None else sites.copy()
    if not sites[:, 0].any():
        sites = np.column_stack([np.ones(len(X)), signs]) / covariance.diagonal()[:, None]
    damping, last_gap = DAMPING, math.inf
    for remaining in range(rounds, 0, -1):
        state = _State(covariance, sites, kernel.noise)
        sd = np.sqrt(state.variance)
        margins = signs * state.mean / sd
        fit = log_likelihood(margins, kernel.flip)
        pull = (1 - 2 * kernel.flip) * np.exp(-0.5 * margins**2 - fit) / math.sqrt(2 * math.pi)
        shrink = np.clip(pull * (pull + margins), 0, 0.99)
        # A doubted label would need a negative precision. A small one still carries its pull.
        gain = np.maximum(shrink / (1 - shrink), 0.05 * pull)
        target = state.mean + signs * pull * sd
        precision = gain / state.variance
        wanted = np.column_stack([precision, precision * target + signs * pull / sd])

        held = 1 + sites[:, 0] * state.variance
        marginal = (state.mean + sites[:, 1] * state.variance) / held
        moves = np.abs(target - marginal) * np.sqrt(held) / sd
        gap = max(moves.max(), np.abs(np.log((1 + gain) / held)).max() / 2)
        if gap < tolerance or remaining == 1:
            break
        damping = max(0.3, damping * 0.7) if gap > last_gap else min(DAMPING, damping * 1.1)
        last_gap = gap
        sites += damping * (wanted - sites)
        idle = (sites[:, 0] * state.variance < IDLE) | ((gain < IDLE) & (held < 1 + 20 * IDLE))
        idle[np.argmax(sites[:, 0])] = False
        sites[idle] = 0
    latent = Latent(kernel, X[state.active], state.weights, state.root)
    return Fit(latent, state.evidence + float(fit.sum()), sites, margins)


class _State:
    """The posterior under given sites, and each observation's cavity `mean` and `variance`."""

    def __init__(self, covariance: Array, sites: Array, noise: float) -> None:
        self.active = active = np.flatnonzero(sites[:, 0])
        idle = np.flatnonzero(sites[:, 0] == 0)
        precision = sites[active, 0]
        scale = np.sqrt(precision)
        rows = covariance[active]
        balanced = rows.take(active, axis=1)
        balanced *= scale
        balanced *= scale[:, None]
        balanced.flat[:: len(active) + 1] += 1
        root = inverse_root(balanced)
        targets = sites[active, 1] / scale
        whitened = root @ targets
        solved = root.T @ whitened
        own = np.einsum("ij,ij->j", root, root)
        self.weights = scale * solved
        log_determinant = np.log(root.diagonal()).sum()
        root *= scale
        self.root = root

        self.mean, self.variance = np.empty(len(sites)), np.empty(len(sites))
        self.mean[active] = (targets - solved / own) / scale
        self.variance[active] = (1 / own - 1) / precision
        if len(idle):
            cross = rows.take(idle, axis=1)
            self.mean[idle] = self.weights @ cross
            explained = blas.dtrmm(1.0, root, cross.T, side=1, lower=True, trans_a=True)
            self.variance[idle] = covariance[idle, idle] - (explained**2).sum(axis=1)
        np.maximum(self.variance, noise, out=self.variance)
        self.evidence = float(
            log_determinant - (whitened @ whitened + np.log(own).sum() - solved**2 @ (1 / own)) / 2
        )
