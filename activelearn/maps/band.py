"""Weighted points in the band where the map may be wrong.

A good map's band is so thin that uniform points miss it. So the points within a slab around each
piece are squeezed onto its band, and weigh as much less as the slab became thinner.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.gp import Posterior
from activelearn.gp.latent import Latent
from activelearn.maps.classifier import Classifier
from activelearn.space import Domain

SLAB = 0.05  # half its width, in the unit cube; tried out
BAND = 2.5  # half its width, in posterior sds: it holds 99.5% of the expected error


@dataclass(frozen=True)
class Band:
    """Where one piece may be on the wrong side of zero."""

    points: Array
    projections: Array  # the nearest zeros of the piece, for the points that were near one
    risk: Array  # the share of the space that is expected to be wrong around each point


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


def bands(posterior: Posterior, domain: Domain, cloud: Array, whole: bool = False) -> list[Band]:
    """One band per piece. `whole` says that the cloud is all of a finite domain."""
    found = []
    for index, latent in enumerate(posterior.pieces):
        mean, sd, slope = latent.survey(domain.features(cloud), _sliding(domain))
        reach = SLAB * slope * (not whole)
        near = np.abs(mean) < reach
        far = cloud[~near & (np.abs(mean) < BAND * sd)]
        projections = slide(latent, domain, cloud[near])
        miss, sd = latent.mean_and_sd(domain.features(projections))
        squeeze = np.minimum((BAND * sd + np.abs(miss)) / reach[near], 1)
        points = np.vstack([projections + squeeze[:, None] * (cloud[near] - projections), far])
        scores = posterior.scores(domain.features(points))
        risk = ndtr(-np.abs(scores[index])) * posterior.relevance(scores)[index] / len(cloud)
        risk *= np.append(squeeze, latent.novelty(domain.features(far)))
        found.append(Band(points, np.vstack([projections, far]), risk))
    return found


def expected_mistakes(
    classifier: Classifier, domain: Domain, cloud: Array, ignored: Callable[[Array], Array]
) -> Array:
    """The expected share of the space for each predicted class (row) and other, true class."""
    mistakes = np.zeros((len(classifier.classes_),) * 2)
    if classifier.has_posterior and classifier.posterior:
        found = bands(classifier.posterior, domain, cloud, whole=len(cloud) == domain.size)
        points = np.vstack([band.points for band in found])
        risk = np.concatenate([band.risk for band in found])
        beliefs = classifier.beliefs(points)
        volumes = risk / np.maximum(1 - beliefs.max(axis=1), 1e-12)
    else:
        # Another model can be wrong where the posterior is sure.
        points, beliefs = cloud, classifier.beliefs(cloud)
        volumes = np.full(len(cloud), 1 / len(cloud))
    np.add.at(mistakes, classifier.predict(points), beliefs * (volumes * ~ignored(points))[:, None])
    np.fill_diagonal(mistakes, 0)
    return mistakes
