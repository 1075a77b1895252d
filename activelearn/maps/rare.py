"""Weighted points that stand for the parameters' distribution, and are many where a class is rare.

All draws are made in independent normal scores. Subset simulation on the model (Au and Beck, 2001)
finds where a rare class may lie. A mixture of normals around those places is then drawn from, and
each point is weighted by importance, so a sum is unbiased even if the search was poor.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.special import logsumexp, ndtr, ndtri

from activelearn.arrays import Array
from activelearn.designs.distances import farthest_first
from activelearn.gp import Posterior
from activelearn.space import Domain
from activelearn.space.domain import shifted_sobol
from activelearn.space.region import COMMON
from activelearn.space.scenario import Scenario

KEPT, LEVELS = 0.1, 10  # each level keeps a tenth, so they reach a chance of 1e-10
# All tried out.
STEPS = (0.7, 0.4, 0.2)  # of each walker on each level, in sds
PLAUSIBLE = 2.5  # posterior sds by which the model may be wrong about a class
CLUSTERS = 6  # for each place where a class may lie
PLAIN = 0.25  # of the points, drawn from the distribution itself, which bounds the weights by 4

Depth = Callable[[Array], Array]  # of normal scores: at least 0 inside a class
Normal = tuple[float, Array, Array]  # a part of the mixture: its weight, means and sds


class Cloud(NamedTuple):
    points: Array  # (n, d), in the unit cube
    weights: Array  # (n,), which sum to 1

    @classmethod
    def even(cls, points: Array) -> "Cloud":
        return cls(points, np.full(len(points), 1 / len(points)))


def weighted_cloud(
    posterior: Posterior | None,
    domain: Domain,
    n: int,
    rng: np.random.Generator,
    scenario: Scenario | None = None,
) -> Cloud:
    """About `n` points of the domain, or of the scenario, in the domain's coordinates."""
    source = scenario.domain if scenario else domain
    carry = scenario.carry if scenario else np.asarray
    if posterior is None or source.listed is not None or source.share < COMMON:
        return Cloud.even(carry(source.cloud(n, rng)))

    def depth_of(code: int, sds: float) -> Depth:
        def depth(scores: Array) -> Array:
            points, allowed = source.place(ndtr(scores))
            X = domain.features(carry(points))
            return np.where(allowed, _depth(posterior, code, X, sds), -np.inf)

        return depth

    start, aimed = rng.normal(size=(max(384, n // 16), domain.dim)), list[Normal]()
    for code in range(posterior.classes):
        walkers, levels = start, 0
        for sds in (PLAUSIBLE, 0.0):
            walkers, levels, arrived = _descend(depth_of(code, sds), walkers, levels, rng)
            if levels and (arrived or sds):  # out of reach, the search's end shows how far
                aimed += _normals(walkers)
            if not arrived:
                break
    scores, weights = _draw(aimed, round(n / source.share), domain.dim, rng)
    points, allowed = source.place(ndtr(scores))
    return Cloud(carry(points[allowed]), weights[allowed] / weights[allowed].sum())


def _depth(posterior: Posterior, code: int, X: Array, sds: float) -> Array:
    """How far inside the class each point is, if every piece errs in its favour by `sds`."""
    contests: dict[int, list[Array]] = {}
    for each in posterior.conditions:
        if code not in (each.inside, each.outside):
            continue
        sign, depths = 1 if code == each.inside else -1, []
        for component in each.sketch.components if sds else [each.mode]:
            values = []
            for piece in component.pieces:
                mean, sd = piece.mean_and_sd(X) if sds else (piece.mean(X), np.zeros(1))
                values.append(mean + sign * sds * np.sqrt(sd**2 + piece.noise(X)))
            depths.append(sign * component.region.depth(np.array(values)))
        contests.setdefault(sign * (each.inside + each.outside), []).append(np.max(depths, axis=0))
    # The inside class must meet all of a contest's conditions, and the outside one break any.
    won = [(np.min if key > 0 else np.max)(own, axis=0) for key, own in contests.items()]
    return np.asarray(np.min(won, axis=0)) if won else np.zeros(len(X))


def _descend(
    depth: Depth, walkers: Array, levels: int, rng: np.random.Generator
) -> tuple[Array, int, bool]:
    """Walkers inside the class, the levels that it took in all, and whether they got there."""
    depths = depth(walkers)
    if not levels and np.mean(depths >= 0) > KEPT:
        return walkers, 0, True
    while (depths < 0).any() and levels <= LEVELS:
        floor = min(float(np.quantile(depths, 1 - KEPT, method="lower")), 0)
        rows = np.resize(np.flatnonzero(depths >= floor), len(walkers))
        walkers, depths, levels = walkers[rows], depths[rows], levels + (floor < 0 or not levels)
        for step in STEPS:  # this move leaves the normal distribution as it is
            moved = np.sqrt(1 - step**2) * walkers + step * rng.normal(size=walkers.shape)
            there = depth(moved)
            walkers[there >= floor], depths[there >= floor] = (
                each[there >= floor] for each in (moved, there)
            )
    return walkers, levels, bool((depths >= 0).all())


def _normals(walkers: Array) -> list[Normal]:
    """For each k-means cluster, one as narrow as it and one of sd 1; and one for them all."""
    groups = vq(
        walkers, kmeans(walkers, walkers[farthest_first(walkers, CLUSTERS)], thresh=0.01)[0]
    )[0]
    ones = np.ones(walkers.shape[1])
    normals = [(1.0, walkers.mean(axis=0), ones)]
    for each in np.unique(groups):
        own = walkers[groups == each]
        weight = (len(own) / len(walkers) + 1 / CLUSTERS) / 2
        sds = np.clip(1.2 * own.std(axis=0), 0.01, 1)
        normals += [(weight, own.mean(axis=0), sds), (weight, own.mean(axis=0), ones)]
    return normals


def _draw(aimed: list[Normal], n: int, dim: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Normal scores, and their density over the mixture's (Owen and Zhou, 2000)."""
    plain = PLAIN / (1 - PLAIN) * sum(each[0] for each in aimed) or 1
    normals = [(plain, np.zeros(dim), np.ones(dim)), *aimed]
    shares, means, sds = map(np.array, zip(*normals, strict=True))
    counts = np.ceil(n * shares / shares.sum()).astype(int)
    owners = np.repeat(np.arange(len(counts)), counts)
    even = np.clip(shifted_sobol(n + n // 8, dim, rng), 1e-12, 1 - 1e-12)
    scores = means[owners] + sds[owners] * ndtri(np.resize(even, (len(owners), dim)))
    logs = scores @ (means / sds**2).T - scores**2 @ (sds**-2 - 1).T / 2
    logs += np.log(counts) - (np.log(sds) + (means / sds) ** 2 / 2).sum(axis=1)
    return scores, np.exp(-logsumexp(logs, axis=1))
