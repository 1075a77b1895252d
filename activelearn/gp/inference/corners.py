"""Proposers for the search: a border of more smooth pieces that meet at edges, or of fewer.

The labels that shape a piece are grouped by the way that it faces near them, and each group gets a
piece of its own. The constants were tried out.
"""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.gp.inference.propagation import Fit, infer
from activelearn.gp.inference.selection import Candidate, climb
from activelearn.gp.model.coordinates import Coordinates
from activelearn.gp.model.hypothesis import Hypothesis
from activelearn.gp.model.kernels import Kernel, usual_scale
from activelearn.gp.model.likelihoods import Labels, Noise
from activelearn.gp.model.priors import log_prior
from activelearn.gp.model.regions import Region

MOST_PIECES = 8
POINTS_PER_PIECE = 2  # times the dimension: the labels that a new piece must have to itself
FIRST = (2, 3, 4)  # the numbers of pieces that a smooth border is tried as
REACH = 20.0  # nats that an untuned split may trail by, and still be tuned
OPPOSED = -1.5  # sds on the wrong side, had a label been left out
TOGETHER, ISLAND = 2e-3, 0.5  # of the unit cube; and an island's scale over the usual one
ROUGHLY = {"tolerance": 0.3, "sweeps": 12}


def relevance(fit: Fit) -> Array:
    """(k, n): the chance that each piece's sign decides each label."""
    scores = fit.means / fit.sds
    return fit.hypothesis.region.chances(ndtr(scores), ndtr(-scores)).relevance


def more_pieces(fit: Fit) -> Iterator[Fit]:
    """The most promising way to split one piece."""
    size = len(fit.latents)
    if fit.latents[0].kernel.coordinates.blends:
        return  # both at once could fit any labels
    counts = FIRST if size == 1 else (2,) * (size < MOST_PIECES)
    splits = (_split(fit, piece, count) for piece in range(size) for count in counts)
    best = max(filter(None, splits), key=height, default=None)
    if best and height(best) > height(fit) - REACH:
        yield infer(best.hypothesis, fit.data, best.sites)


def fewer_pieces(fit: Fit) -> Iterator[Fit]:
    """Without the piece that decides fewest labels of some sign."""
    if len(fit.latents) > 1:
        decided = relevance(fit) * (fit.sites[..., 0] > 0)
        piece = int(np.minimum(decided @ (fit.data.y > 0), decided @ (fit.data.y < 0)).argmin())
        rival = _with(fit.hypothesis, piece, None, ())
        yield infer(rival, fit.data, np.delete(fit.sites, piece, axis=0), **ROUGHLY)


def an_island(fit: Fit) -> Iterator[Fit]:
    """A piece of its own for the label that the others speak against most, and those beside it.

    One kernel would have to roughen the whole border to make room for it.
    """
    data, worst, size = fit.data, int(fit.margins.argmin()), len(fit.latents)
    side, dim = data.y[worst], data.X.shape[1]
    reach = np.linalg.norm(data.X - data.X[worst], axis=1)
    island = (data.y == side) & (reach < 2 * reach[data.y != side].min()) & (fit.margins < 0)
    island |= reach < TOGETHER
    others = ~island & (fit.margins < OPPOSED)
    if fit.margins[worst] > OPPOSED or size == MOST_PIECES or others.sum() > 1:
        return
    if len(set(data.y[~island])) < 2 or fit.latents[0].kernel.coordinates.blends:
        return
    coast = climb(Candidate(infer(fit.hypothesis.with_noise(0.0), data.take(~island)))).fit
    small = Kernel("rbf", Coordinates((ISLAND * usual_scale(dim),) * dim), trend=0.05)
    rows, sites = island | (data.y != side), np.zeros((size + 1, len(data), 2))
    sites[:size, ~island] = coast.sites
    sites[size, rows] = infer(Hypothesis((small,), (Noise(),), Labels()), data.take(rows)).sites[0]
    region = Region.of("any" if side > 0 else "all", [coast.hypothesis.region, Region()])
    kernels = (*coast.hypothesis.kernels, small)
    yield infer(Hypothesis(kernels, (Noise(),) * len(kernels), Labels(region)), data, sites)


def height(fit: Fit) -> float:
    return fit.log_evidence + log_prior(fit.hypothesis)[0]


def _with(
    now: Hypothesis, piece: int, part: Region | None, kernels: tuple[Kernel, ...]
) -> Hypothesis:
    region = now.region.replaced(piece, part)
    assert region
    assert isinstance(now.likelihood, Labels)
    noises = (*now.noises[:piece], *[now.noises[piece]] * len(kernels), *now.noises[piece + 1 :])
    kernels = (*now.kernels[:piece], *kernels, *now.kernels[piece + 1 :])
    return Hypothesis(kernels, noises, replace(now.likelihood, region=region))


def _split(fit: Fit, piece: int, count: int) -> Fit | None:
    data, latent = fit.data, fit.latents[piece]
    coordinates = latent.kernel.coordinates
    dim = len(coordinates.major)
    own = relevance(fit)[piece] > 0.5
    shaping = np.flatnonzero(own & (fit.sites[piece, :, 0] > 0))
    if len(shaping) < POINTS_PER_PIECE * dim * count:
        return None
    X, outward = data.X[shaping], -latent.mean_and_gradient(data.X[shaping])[1]
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-300
    # An intersection is convex at its edges, so its normals spread as its points do.
    side = 1 if np.sum(outward * (X - X.mean(axis=0))) >= 0 else -1
    beyond = data.y[shaping] != side
    if beyond.sum() < POINTS_PER_PIECE * dim * count:
        return None
    groups, typical = _group(np.hstack([outward, X])[beyond], count)
    least = 1.5 * usual_scale(dim)
    scales = tuple(np.maximum(coordinates.scales, least).tolist())
    gentle = Kernel("rbf", replace(coordinates, scales=scales), trend=3.0)
    alone = Hypothesis((gentle,), (latent.noise,), Labels(lapses=latent.lapses))
    sites = np.zeros((count, len(data), 2))
    for group in range(count):
        rows = own & (data.y == side)
        rows[shaping[beyond][typical & (groups == group)]] = True
        if len(set(data.y[rows])) < 2:
            return None
        sites[group, rows] = infer(alone, data.take(rows), None, **ROUGHLY).sites[0]
    part = Region("all" if side > 0 else "any", (Region(),) * count)
    sites = np.concatenate([fit.sites[:piece], sites, fit.sites[piece + 1 :]])
    return infer(_with(fit.hypothesis, piece, part, (gentle,) * count), data, sites, **ROUGHLY)


def _group(features: Array, count: int) -> tuple[Array, Array]:
    """k-means from far-apart starts: each row's group, and whether it is typical of it."""
    centres = features[[int(np.argmax(((features - features.mean(axis=0)) ** 2).sum(axis=1)))]]
    while len(centres) < count:
        centres = np.vstack([centres, features[cdist(features, centres).min(axis=1).argmax()]])
    with warnings.catch_warnings(action="ignore"):  # a split with an empty group is given up
        centres, groups = kmeans2(features, centres, minit="matrix")
    nearest, second = np.sort(cdist(features, centres), axis=1).T[:2]
    return groups, nearest < 0.8 * second
