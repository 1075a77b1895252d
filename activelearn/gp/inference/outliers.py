"""Numbers that cannot be taken at face value: overloads, ceilings and typing mistakes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import ndtri, stdtrit

from activelearn.arrays import Array
from activelearn.gp.inference.averaging import Fits
from activelearn.gp.inference.propagation import Fit
from activelearn.gp.model.hypothesis import Data
from activelearn.gp.model.likelihoods import Numbers

FALSE_ALARMS = 0.05  # the chance that any number is called outlying, if all scatter normally
MAD_EFFICIENCY = 0.37  # of the median absolute deviation, against the sd, for normal values
# All tried out.
UNEVEN = 1.5  # how much more a raw miss must stand out, as scatter may really vary
FAR_OUT = 2.5  # sds of the fit itself, which an outlier has widened
GROSS = 6.0  # sds of a fit that has not seen it, past which a number is left out
SLIPS = 0.03  # of the numbers, beyond one; more than that are how the experiment scatters
GULF = 10.0  # a number that lies so many times farther from the limits than the rest is an overload
PEAK = 1e4  # ordinary distances from the limits, past which a peak would only swamp the sums
TIES = 3  # points with the very same extreme value, which is then a floor or a ceiling
REAL = 0.5  # the chance that a result which nothing explains is real; a prior, by indifference


class Censored(NamedTuple):
    values: Array  # (n,): with each overload moved in to the farthest of the other numbers
    sides: Array  # (n,): as in `Data.censored`
    ends: tuple[float, float]  # the floor and the ceiling of a measurement, or infinities


def censor(X: Array, values: Array, limits: Sequence[float]) -> Censored:
    """A number far beyond the limits, or at a ceiling, says only that it lies beyond."""
    low, high = min(limits), max(limits)
    reach = np.maximum(np.maximum(values - high, low - values), 0)
    ordinary = _ordinary_reach(reach, X.shape[1], high - low)
    far, usual = reach > ordinary, reach <= ordinary
    # Amid results on another side of the limits, it is a peak or a slip, and its height matters.
    places, rows = np.unique(X, axis=0, return_inverse=True)
    if far.any() and len(places) > (count := X.shape[1] + 2):
        zones = np.sign(np.sign(values - high) + np.sign(values - low))
        near = KDTree(places).query(X[far], k=range(2, count + 2))[1]
        alike = [
            np.isin(e, rows.ravel()[zones == zone]).any()
            for e, zone in zip(near, zones[far], strict=True)
        ]
        peaks = np.flatnonzero(far)[~np.array(alike)]
        values, far[peaks] = values.copy(), False
        values[peaks] = np.clip(values[peaks], low - PEAK * ordinary, high + PEAK * ordinary)
    sides, ends = np.zeros(len(values)), [-np.inf, np.inf]
    for end, (side, limit) in enumerate([(-1, low), (1, high)]):
        own = side * values
        beyond = far & (own > side * limit)
        edge = own[usual].max(initial=side * limit)
        tied, rest = own == edge, own[(own < edge) & usual]
        count = len(np.unique(X[tied], axis=0))
        if count > 1 and len(np.unique(rest)) > 2:
            if edge - (nearer := rest.max(initial=side * limit)) > nearer - rest.min():
                beyond, edge = beyond | tied, nearer  # a code for an overload
            elif count >= TIES and np.unique(rest, return_counts=True)[1].max() < tied.sum():
                beyond, ends[end] = beyond | tied, side * edge
        values, sides = np.where(beyond, side * edge, values), np.where(beyond, side, sides)
    return Censored(values, sides, (ends[0], ends[1]))


def _ordinary_reach(reach: Array, dim: int, width: float) -> float:
    """The distance from the limits at which a gulf opens, wider than all the decades below it."""
    finite = np.isfinite(reach) & (reach > 0)
    # Later calls crowd round a limit, so the first ones show what distance is usual.
    early = np.unique(reach[finite][: max(2 * dim + 2, len(reach) // 5)])
    if not len(early):
        return 0.0
    usual = max(early[len(early) // 4], width)
    rising = np.unique(np.append(usual, reach[finite & (reach > usual)]))
    steps = np.diff(logs := np.log(rising))
    gulfs = np.append(steps > np.maximum(np.log(GULF), logs[:-1] - logs[0]), True)
    return float(rising[gulfs.argmax()])


def with_pockets(fits: Fits, left_out: Data) -> Fits:
    """Each result that was left out may be real, in a pocket that reaches no other result.

    So no promise covers it. A repeat leaves the pocket no room, and results nearby shrink it.
    """
    found = []
    for index, (weight, fit) in enumerate(fits):
        (latent,), warp = fit.latents, fit.hypothesis.likelihood
        assert isinstance(warp, Numbers)
        rooms = KDTree(fit.data.X).query(left_out.X)[0] * (1 - index / len(fits))
        heights = warp(left_out.y)[0] / latent.amplitude - latent.mean(left_out.X)
        pockets = tuple(e for e in zip(left_out.X, rooms, heights, strict=True) if e[1] > 1e-9)
        real = replace(fit, latents=(replace(latent, pockets=pockets),))
        found += [(weight * REAL, real), (weight * (1 - REAL), fit)]
    return found


class Outlying(NamedTuple):
    row: int  # among the number's values
    score: float  # in sds
    expected: float  # from the other values
    left_out: bool = False  # of the regression


def outlying(fit: Fit, tests: int) -> list[Outlying]:
    """Leave-one-out residuals (R&W eq. 5.12), held against their own median.

    Thus several outliers cannot hide each other. The threshold is Bonferroni's, for so many tests.
    """
    warp, scores, y = fit.hypothesis.likelihood, np.sqrt(2 * fit.surprise), fit.data.y
    assert isinstance(warp, Numbers)
    threshold = -stdtrit(MAD_EFFICIENCY * len(scores), FALSE_ALARMS / (2 * tests))
    expected = warp.inverse(fit.latents[0].amplitude * fit.means[0])
    misses = np.abs(y - expected)
    # A warp or uneven noise may have been chosen to excuse an outlier, so raw misses count too.
    robust = np.maximum(_robust(scores), _robust(misses) / UNEVEN)
    return [
        Outlying(int(fit.data.rows[at]), float(robust[at]), float(expected[at]))
        for at in np.flatnonzero((scores > FAR_OUT) & (robust > threshold))
        # In an exact response a miss is a feature, unless it dwarfs all the rest.
        if not fit.hypothesis.exact or misses[at] > np.ptp(np.delete(y, at))
    ]


def gross(fit: Fit, left_out: Data) -> list[Outlying]:
    """Those of the numbers left out that no scatter explains, by a fit to the others."""
    (latent,), warp = fit.latents, fit.hypothesis.likelihood
    assert isinstance(warp, Numbers)
    mean, sd = latent.mean_and_sd(left_out.X)
    misses = np.abs(warp(left_out.y)[0] / latent.amplitude - mean)
    scores = misses / np.sqrt(sd**2 + latent.noise(left_out.X))
    found = zip(left_out.rows, scores, warp.inverse(latent.amplitude * mean), strict=True)
    return [Outlying(int(row), float(z), float(y), True) for row, z, y in found if z > GROSS]


def lone(data: Data, rows: set[int]) -> Array:
    """Whether each observation is among the rows, while the one nearest to it is not.

    None is, if they are too many for slips.
    """
    named = np.isin(data.rows, list(rows))
    if not 0 < named.sum() <= 1 + SLIPS * len(data):
        return np.zeros(len(data), dtype=bool)
    pairs = KDTree(data.X).query(data.X, k=2)[1]
    return np.asarray(named & ~named[pairs].all(axis=1))


def _robust(sizes: Array) -> Array:
    """In sds, as estimated from their median."""
    return np.asarray(sizes * ndtri(0.75) / max(float(np.median(sizes)), 1e-100))
