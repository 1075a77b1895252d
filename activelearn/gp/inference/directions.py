"""Proposers for the search: other coordinates, read off the way that a fit's boundary faces.

The constants were tried out.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.inference.corners import ROUGHLY, height
from activelearn.gp.inference.propagation import Fit, infer
from activelearn.gp.model.coordinates import Coordinates
from activelearn.gp.model.kernels import usual_scale

MOST_MAJOR, MOST_BLENDS = 8, 4
REMAINDER = 4.0  # the minor scale starts at so many usual ones
WEAKEST = 0.5  # a blend starts with at least this share of the first one's length


def other_bends(fit: Fit) -> Iterator[Fit]:
    """Warped axes, or straight ones."""
    if len(fit.latents) > 1:
        return
    now = fit.latents[0].kernel.coordinates
    yield _in(fit, replace(now, bends=() if now.bends else (0.0,) * now.dim))


def other_features(fit: Fit) -> Iterator[Fit]:
    """The most promising choice of a few features that matter, or all of them again."""
    if len(fit.latents) > 1:
        return
    kernel = fit.latents[0].kernel
    now, order = kernel.coordinates, np.argsort(-(_normals(fit) ** 2).sum(axis=0)).tolist()
    choices, count = [], len(now.major)
    if now.minor:
        scales = np.minimum(1 / np.linalg.norm(now.matrix, axis=0), 3 * usual_scale(now.dim))
        yield _in(fit, Coordinates(tuple(scales.tolist()), bends=now.bends))
    for size in (count - 1, count, count + 1) if 0 < count < now.dim else range(1, MOST_MAJOR):
        minor = tuple(sorted(order[size:]))
        if size and minor and (minor != now.minor):
            usual = usual_scale(size, kernel.family)
            scales = np.minimum(now.scales, usual * (2 if count < now.dim else 1.3))
            scales[list(minor)] = REMAINDER * 3 * usual_scale(now.dim, kernel.family)
            choices.append(Coordinates(tuple(scales.tolist()), minor, bends=now.bends))
    if choices and now.dim > 2:
        best = max((_in(fit, each, **ROUGHLY) for each in choices), key=height)
        yield infer(best.hypothesis, fit.data, best.sites)


def other_blends(fit: Fit) -> Iterator[Fit]:
    """The directions in which the boundary faces most (the active subspace: Constantine, 2015)."""
    if len(fit.latents) > 1:
        return
    kernel = fit.latents[0].kernel
    now, (_, strengths, directions) = kernel.coordinates, np.linalg.svd(_normals(fit), False)
    count = len(now.blends)
    for size in (count - 1, count + 1) if count else (1, 2):
        if 0 < size <= min(now.dim - 1, MOST_BLENDS, len(strengths)) and strengths[0] > 0:
            lengths = np.maximum(strengths[:size] / strengths[0], WEAKEST)
            blends = directions[:size] * lengths[:, None] / usual_scale(size, kernel.family)
            scales = (REMAINDER * usual_scale(now.dim, kernel.family),) * now.dim
            blended = tuple(map(tuple, blends.tolist()))
            yield _in(fit, Coordinates(scales, tuple(range(now.dim)), blended, now.bends))


def _normals(fit: Fit) -> Array:
    """(n, d): the mean's unit gradients in the warped features, at the results that shape it."""
    (latent,) = fit.latents
    gradient = latent.mean_and_gradient(latent.X)[1] / latent.kernel.coordinates.stretch(latent.X)
    return np.asarray(gradient / (np.linalg.norm(gradient, axis=1, keepdims=True) + 1e-300))


def _in(fit: Fit, coordinates: Coordinates, **effort: float) -> Fit:
    kernels = (replace(fit.latents[0].kernel, coordinates=coordinates),)
    return infer(replace(fit.hypothesis, kernels=kernels), fit.data, fit.sites, **effort)
