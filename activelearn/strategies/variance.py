"""What calls would do to one latent function's doubt at some reference points."""

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.gp import Posterior
from activelearn.gp.inference.latent import JITTER, Latent, Moments

MOST_PLANNED = 256  # calls, as the cost is cubic in a batch; tried out


def informed(posterior: Posterior, calls: Array, latents: int) -> Array:
    """(latents, calls): the chance that a call tells of each piece, and then of each number."""
    chances, pieces = np.ones((latents, len(calls))), len(posterior.pieces)
    if pieces > 1 and not posterior.conditions[0].limits:  # a call gives every number
        chances[:pieces] = posterior.relevance(calls, posterior.scores(calls))
    return chances


def unforetold(latent: Latent, calls: Moments, pending: Moments) -> Array:
    """(calls,): the share of each one's worth that the pending calls leave it.

    An exact label tells nothing if its twin is on the way, though that leaves some variance. Twins
    are correlated and alike in their chance. The formula was tried out.
    """
    if latent.numeric or not latent.exact:
        return np.ones(len(calls.X))
    correlations = latent.covariance(calls, pending) / np.outer(calls.sd, pending.sd)
    apart = np.subtract.outer(calls.mean / calls.sd, pending.mean / pending.sd)
    return np.asarray((1 - correlations.clip(0, 1) ** 2 * np.exp(-2 * apart**2)).prod(axis=1))


class VarianceReduction:
    """How much a call at each candidate would lower one piece's share of the error.

    A call at x takes the variance at a reference r from v(r) to v(r) - y cov(r, x)^2 / v_obs(x),
    where y, its yield, is 1 for a number. Across a boundary the expected error is proportional
    to the sd, so the gain is the sum of risk(r) (1 - sd after / sd before).
    """

    def __init__(self, latent: Latent, references: Array, risk: Array, calls: Array) -> None:
        self._latent = latent
        self._calls = self._at_first = latent.moments(calls)
        self._noise, seen_from = latent.noise.within(calls) + JITTER, latent.moments(references)
        self._variance, self._risk_per_sd = seen_from.sd**2, risk / seen_from.sd
        self._cross = latent.covariance(seen_from, self._calls)
        self._observed = self._calls.sd**2 + self._noise + latent.noise.between
        self._margins = (self._calls.mean + latent.shift(calls)) / np.sqrt(self._observed)
        self.yields = np.ones(len(calls)) if latent.numeric else self._label_yield()

    def _label_yield(self) -> Array:
        """The share of a call's variance that its label removes, on average.

        That is (dp/dz)^2 / (p (1 - p)), for p the label's chance: 2/pi for a fair coin.
        """
        (floor, drop), margins = self._latent.lapses, np.clip(self._margins, -6, 6)
        chance = floor + (1 - floor - drop) * ndtr(margins)
        slope = (1 - floor - drop) * np.exp(-(margins**2) / 2) / np.sqrt(2 * np.pi)
        return np.asarray(slope**2 / (chance * (1 - chance)))

    def gains(self) -> Array:
        left = np.square(self._cross)
        left *= -self.yields / self._observed
        left += self._variance[:, None]
        np.sqrt(np.maximum(left, 0, out=left), out=left)
        return np.asarray(self._risk_per_sd @ np.sqrt(self._variance) - self._risk_per_sd @ left)

    def after(self) -> tuple[Array, Array]:
        """(references, calls): the sd of the move in the mean, signed, and the sd that is left."""
        moves = self._cross * np.sqrt(self.yields / self._observed)
        return moves, np.sqrt(np.maximum(self._variance[:, None] - moves**2, 0))

    def expect(self, call: int) -> Array:
        """Count on the answer at one of the calls, without knowing it. Returns its moves."""
        calls = self._calls
        shared = self._latent.covariance(calls, calls.take([call]))[:, 0]
        shared += self._latent.noise.between  # the calls of one batch share their shift
        strength = np.sqrt(self.yields[call] / self._observed[call])
        at_references, at_calls = self._cross[:, call] * strength, shared * strength
        self._cross -= np.outer(at_references, at_calls)
        self._variance = np.maximum(self._variance - at_references**2, 0)
        self._observed = np.maximum(self._observed - at_calls**2, self._noise)
        self._calls = calls._replace(explained=np.column_stack([calls.explained, at_calls]))
        self.yields *= unforetold(self._latent, self._at_first, self._at_first.take([call]))
        return np.asarray(at_references)
