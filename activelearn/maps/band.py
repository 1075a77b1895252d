"""Weighted points in the band where the map may be wrong.

A good map's band is so thin that uniform points miss it. So the points within a slab around each
piece are squeezed onto its band, and weigh as much less as the slab became thinner.
"""

from dataclasses import dataclass

import numpy as np

from activelearn.arrays import Array
from activelearn.models.latent import Latent
from activelearn.space import Domain

SLAB = 0.05  # half its width, in the unit cube
BAND = 3.0  # half its width, in posterior sds


@dataclass(frozen=True)
class Slab:
    """The points of a cloud that lie near one piece's zero."""

    rows: Array  # in the cloud
    feet: Array  # the nearest places at which the piece is zero, or the points themselves
    offsets: Array  # from each foot to its point
    squeeze: Array  # the band's width over the slab's; 1 where the band is the wider

    @property
    def points(self) -> Array:
        return np.asarray(self.feet + self.squeeze[:, None] * self.offsets)


def _mean_and_gradient(latent: Latent, domain: Domain, points: Array) -> tuple[Array, Array]:
    """The gradient is zero on the axes along which a point cannot slide."""
    mean, by_feature = latent.mean_and_gradient(domain.features(points))
    first_features = np.searchsorted(domain.feature_axes, np.arange(domain.dim))
    return mean, domain.tangent(by_feature[:, first_features])


def slide(latent: Latent, domain: Domain, points: Array, steps: int = 3) -> Array:
    """Newton's method towards the piece's zero, along the faces where it meets them."""
    for _ in range(steps):
        mean, gradient = _mean_and_gradient(latent, domain, points)
        outward = np.sign(-mean[:, None] * gradient) * (points - 0.5) >= 0.5
        gradient[outward] = 0
        norm = np.sqrt((gradient**2).sum(axis=1)) + 1e-12
        move = np.clip(mean / norm, -0.2, 0.2) / norm
        points = np.clip(points - move[:, None] * gradient, 0, 1)
    return points


def slab(latent: Latent, domain: Domain, cloud: Array) -> Slab:
    """The points near the zero, and all others whose side is in doubt."""
    mean, gradient = _mean_and_gradient(latent, domain, cloud)
    slope = np.sqrt((gradient**2).sum(axis=1))
    sd = latent.mean_and_sd(domain.features(cloud))[1]
    near = np.abs(mean) < SLAB * slope
    rows = np.flatnonzero(near | (np.abs(mean) < BAND * sd))
    near, points = near[rows], cloud[rows]
    feet, squeeze = points.copy(), np.ones(len(rows))
    if near.any():
        feet[near] = slide(latent, domain, points[near])
        miss, sd = latent.mean_and_sd(domain.features(feet[near]))
        width = BAND * sd + np.abs(miss)
        squeeze[near] = np.minimum(width / (SLAB * slope[rows[near]]), 1)
    return Slab(rows, feet, points - feet, squeeze)
