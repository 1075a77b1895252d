"""Published acquisition functions for a level set. Each scores calls for one latent function.

The level is 0, m and s are the posterior mean and sd, and a higher score is better.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss
from scipy.linalg import solve_triangular
from scipy.special import entr, ndtr, owens_t

from activelearn.arrays import Array
from activelearn.gp.inference.latent import JITTER, Latent, Moments
from activelearn.strategies.variance import unforetold

NODES = 10  # of each quadrature, which is then right to about 1e-4


@dataclass(frozen=True)
class Belief:
    """A latent function, were the `believed` calls to find just what it predicts.

    That is the kriging believer (Ginsbourger, Le Riche and Carraro, 2010): the mean stays, and the
    variance falls around them. All points are features.
    """

    latent: Latent
    believed: Array
    references: Array  # where its sign is in doubt
    volumes: Array  # the share of the space that each of those stands for
    told: float = 1.0  # the share of a believed call's variance that it removes

    def at(self, X: Array) -> Moments:
        now = self.latent.moments(X)
        if not len(self.believed):
            return now
        calls, root = self._calls
        more = solve_triangular(root, self.latent.covariance(calls, now), lower=True).T
        variance = np.maximum(now.sd**2 - (more**2).sum(axis=1), JITTER / 100)
        return now._replace(sd=np.sqrt(variance), explained=np.hstack([now.explained, more]))

    def noise(self, X: Array) -> Array:
        return self.latent.noise(X) + JITTER

    @cached_property
    def _calls(self) -> tuple[Moments, Array]:
        """With the Cholesky factor of the covariance of what they will be seen to give."""
        calls, noise = self.latent.moments(self.believed), self.noise(self.believed)
        root = self.latent.covariance(calls, calls)
        for call in range(len(root)):
            column = root[call:, call] - root[call:, :call] @ root[call, :call]
            column[0] = (max(column[0], 0) + noise[call]) / self.told
            root[call:, call] = column / np.sqrt(column[0])
        return calls, np.tril(root)


def straddle(belief: Belief, X: Array) -> Array:
    """1.96 s - |m| (Bryan et al., 2005)."""
    at = belief.at(X)
    return np.asarray(1.96 * at.sd - np.abs(at.mean))


def u_function(belief: Belief, X: Array) -> Array:
    """-U, for U = |m| / s (Echard, Gayton and Lemaire, 2011)."""
    at = belief.at(X)
    return np.asarray(-np.abs(at.mean) / at.sd)


def feasibility(belief: Belief, X: Array) -> Array:
    """E max(2 s - |f|, 0), the expected feasibility (Bichon et al., 2008)."""
    at = belief.at(X)
    # That tent is a sum of three ramps, and E max(z + t, 0) = t Phi(t) + phi(t).
    t = np.array([[2], [0], [-2]]) - np.abs(at.mean) / at.sd
    ramps = t * ndtr(t) + np.exp(-(t**2) / 2) / np.sqrt(2 * np.pi)
    return np.asarray(at.sd * (ramps[0] - 2 * ramps[1] + ramps[2]))


def bald(belief: Belief, X: Array) -> Array:
    """H(y) - E H(y | f), the bits that the label y tells of f (Houlsby et al., 2011).

    The paper takes H(y | f) for a Gaussian bump. Under heavy scatter the error of that is as large
    as the score, so the ratio of the two is integrated as well, which also allows for lapses.
    """
    at, noise, (floor, drop) = belief.at(X), np.sqrt(belief.noise(X)), belief.latent.lapses

    def entropy(z: Array) -> Array:
        """Of a label whose latent is positive with the chance Phi(z), less what lapses leave."""
        yes, no = ndtr(z), ndtr(-z)
        whole = _bits(floor + (1 - floor - drop) * yes, drop + (1 - floor - drop) * no)
        return np.asarray(whole - yes * _bits(drop, 1 - drop) - no * _bits(floor, 1 - floor))

    mean, variance = (at.mean + belief.latent.shift(X)) / noise, (at.sd / noise) ** 2
    width = np.pi * np.log(2) / 2  # the paper's C^2
    share, (nodes, weights) = width / (variance + width), hermegauss(NODES)
    bump = np.sqrt(share) * np.exp(-share * mean**2 / (2 * width))
    f = np.clip(share * mean + np.sqrt(share * variance) * nodes[:, None], -7, 7)
    ratio = weights @ (entropy(f) * np.exp(f**2 / (2 * width))) / weights.sum()
    return np.asarray(entropy(mean / np.sqrt(variance + 1)) - bump * ratio)


def global_sur(belief: Belief, X: Array) -> Array:
    """The expected fall in the sum of min(p, 1 - p), for p = P(f > 0) at each reference point.

    For a label that is GlobalSUR (Letham et al., 2022). For a number it is the stepwise
    uncertainty reduction on which that was modelled (Bect et al., 2012).
    """
    if not len(belief.references):
        return np.zeros(len(X))
    latent, calls, references = belief.latent, belief.at(X), belief.at(belief.references)
    observed = np.sqrt(calls.sd**2 + belief.noise(X))
    rho = latent.covariance(references, calls) / np.outer(references.sd, observed)
    rho, b = np.clip(rho, -1, 1), (references.mean / references.sd)[:, None]
    if latent.numeric:
        # The chance that f and its next mean differ in sign.
        left = 2 * owens_t(b, np.sqrt(1 - rho**2) / (np.abs(rho) + 1e-300))
        return np.asarray(belief.volumes @ (ndtr(-np.abs(b)) - left))
    a, kept = (calls.mean + latent.shift(X)) / observed, 1 - sum(latent.lapses)
    yes, lead = latent.lapses[0] + kept * ndtr(a), ndtr(b) - 0.5
    # A label gains nothing where it cannot turn the prediction, and |shared| <= |rho| / 4.
    rows, columns = np.nonzero(np.abs(rho) / 4 > np.minimum(yes, 1 - yes) * np.abs(lead))
    shared = kept * _sign_covariance(a[columns], b[rows, 0], rho[rows, columns])
    yes, lead = yes[columns], lead[rows, 0]
    gains = np.abs(yes * lead + shared) + np.abs((1 - yes) * lead - shared) - np.abs(lead)
    total = np.bincount(columns, belief.volumes[rows] * gains, len(X)).astype(float)
    if len(belief.believed):
        total *= unforetold(latent, latent.moments(X), latent.moments(belief.believed))
    return total


def _sign_covariance(a: Array, b: Array, rho: Array) -> Array:
    """Phi_2(a, b; rho) - Phi(a) Phi(b), by Sheppard's integral over the angle arcsin(rho)."""
    angle, total, product, squares = np.arcsin(rho), np.zeros(len(a)), a * b, (a**2 + b**2) / 2
    for node, weight in zip(*leggauss(NODES), strict=True):
        sine = np.sin(angle * (node + 1) / 2)
        total += weight * np.exp((product * sine - squares) / (1 - sine**2))
    return np.asarray(total * angle / (4 * np.pi))


def _bits(yes: Array | float, no: Array | float) -> Array:
    return np.asarray((entr(yes) + entr(no)) / np.log(2))
