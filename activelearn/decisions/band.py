"""Weighted points in the band where the map may be wrong.

A good map's band is so thin that uniform points miss it. So the points within a slab around each
piece are squeezed onto its band, and weigh as much less as the slab became thinner.
"""

from dataclasses import dataclass

import numpy as np

from activelearn.arrays import Array
from activelearn.gp import Posterior
from activelearn.gp.inference.latent import Latent
from activelearn.space import Domain

SLAB = 0.05  # half its width, in the unit cube; tried out
THIN_SLAB = 0.004  # under distributions: about 0.05 sd, across which the density changes little
BAND = 3.0  # half its width, in posterior sds: it holds 99.9% of the expected error
RELEVANT = 0.01  # the least chance of deciding the class at which a piece is looked at


@dataclass(frozen=True)
class Band:
    """Where one piece may be on the wrong side of zero."""

    points: Array
    projections: Array  # the nearest zeros of the piece, for the points that were near one
    volumes: Array  # the share of the space that each point stands for

    def take(self, chosen: Array) -> "Band":
        return Band(self.points[chosen], self.projections[chosen], self.volumes[chosen])


def _sliding(domain: Domain) -> Array:
    """(features, parameters): takes a gradient to the directions in which a point can slide."""
    return domain.tangent(np.eye(domain.dim))[domain.feature_axes]


def mean_and_gradient(latent: Latent, domain: Domain, points: Array) -> tuple[Array, Array]:
    mean, by_feature = latent.mean_and_gradient(domain.features(points))
    return mean, by_feature @ _sliding(domain)


def slide(latent: Latent, domain: Domain, points: Array, steps: int = 3) -> Array:
    """Newton's method towards the piece's zero, along the faces where it meets them."""
    for _ in range(steps):
        mean, gradient = mean_and_gradient(latent, domain, points)
        outward = np.sign(-mean[:, None] * gradient) * (points - 0.5) >= 0.5
        gradient[outward] = 0
        norm = np.sqrt((gradient**2).sum(axis=1)) + 1e-12
        move = np.clip(mean / norm, -0.2, 0.2) / norm
        points = domain.project(points - move[:, None] * gradient)
    return points


def bands(
    posterior: Posterior, domain: Domain, cloud: Array, weights: Array | None = None
) -> list[Band]:
    """One band for each piece. Without `weights`, the cloud's points stand for equal shares."""
    weights = np.full(len(cloud), 1 / len(cloud)) if weights is None else weights
    X = domain.features(cloud)
    slab = THIN_SLAB if domain.distributed else SLAB * (len(cloud) != domain.size)
    moves = _sliding(domain)
    means, sds, slopes = posterior.survey(X, lambda piece, Y: piece.survey(Y, moves), 3)
    reaches = slab * slopes
    matters = posterior.relevance(X, means / np.hypot(sds, reaches)) > RELEVANT
    found = []
    for latent, mean, sd, reach, own in zip(
        posterior.pieces, means, sds, reaches, matters, strict=True
    ):
        near = own & (np.abs(mean) < reach)
        rest = own & ~near & (np.abs(mean) < BAND * sd)
        far = cloud[rest]
        if not near.any():
            found.append(Band(far, far, weights[rest]))
            continue
        projections = slide(latent, domain, cloud[near])
        miss, sd = latent.mean_and_sd(domain.features(projections))
        squeeze = np.minimum((BAND * sd + np.abs(miss)) / reach[near], 1)
        points = np.vstack([projections + squeeze[:, None] * (cloud[near] - projections), far])
        volumes = np.append(squeeze * weights[near], weights[rest])
        found.append(Band(points, np.vstack([projections, far]), volumes))
    return found
