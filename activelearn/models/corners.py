"""Find out whether a border is several smooth pieces that meet at edges.

One smooth function cannot make an edge, yet most pass-or-fail rules are several limits at once.
Outside points are grouped by the way that the border faces near them, each group gets a piece,
and the evidence decides.
"""

import contextlib
import warnings
from dataclasses import replace

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.models.kernels import Kernel
from activelearn.models.pieces import INSIDE, UNASSIGNED, Pieces
from activelearn.models.propagation import Fit, propagate
from activelearn.models.tuning import climb

MOST_PIECES = 8
POINTS_PER_PIECE = 2  # times the dimension, outside points that shape it
PIECE_PENALTY = 0.5  # nats
FIRST = (2, 3, 4)  # the numbers of pieces that a smooth border is tried as
REACH = 20.0  # nats that an untuned split may trail by, and still be tuned
ROUNDS = 3


def worth(pieces: Pieces) -> float:
    return pieces.merit - PIECE_PENALTY * len(pieces.fits)


def best_split(pieces: Pieces, held: bool) -> Pieces:
    """The most promising way to have more pieces, or else these. `held` keeps the inside."""
    rivals = []
    for piece in range(len(pieces.fits)):
        for count in FIRST if len(pieces.fits) == 1 else (2,):
            with contextlib.suppress(np.linalg.LinAlgError):
                rival = _split(pieces, piece, count)
                if rival and not (held and rival.inside != pieces.inside):
                    rivals.append(settle(rival, rounds=1))
    rival = max(rivals, key=worth, default=None)
    if rival is None or worth(rival) < worth(pieces) - REACH:
        return pieces
    return max(pieces, settle(rival, ROUNDS, steps=3), key=worth)


def _split(pieces: Pieces, piece: int, count: int) -> Pieces | None:
    X, fit, inside = pieces.X, pieces.fits[piece], pieces.inside
    shaping = pieces.sites(piece)[:, 0] > 0
    outward = -fit.latent.mean_and_gradient(X)[1]
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-300
    owners = pieces.owners.copy()
    if len(pieces.fits) == 1:
        # An intersection is convex at its edges, so its normals spread as its points do.
        if np.sum(outward[shaping] * (X[shaping] - X[shaping].mean(axis=0))) < 0:
            inside = -inside
        owners = np.where(pieces.signs == inside, INSIDE, piece)
    rows = np.flatnonzero(shaping & (owners == piece))
    total = len(pieces.fits) - 1 + count
    if len(rows) < POINTS_PER_PIECE * X.shape[1] * count or total > MOST_PIECES:
        return None
    groups, typical = _group(np.hstack([outward[rows], X[rows]]), count)
    names = np.array([piece, *range(len(pieces.fits), total)])
    owners[owners == piece] = UNASSIGNED
    owners[rows[typical]] = names[groups[typical]]
    split = Pieces(X, pieces.signs, inside, owners, ())
    usual = np.array(Kernel.usual(X.shape[1]).scales)
    gentle = Kernel("rbf", tuple(np.maximum(fit.kernel.scales, 1.5 * usual).tolist()), trend=3.0)
    fits = [
        propagate(gentle, *split.data(k), tolerance=0.3, rounds=25)
        if k in names
        else pieces.fits[k]
        for k in range(total)
    ]
    return replace(split, fits=tuple(fits))


def _group(features: Array, count: int) -> tuple[Array, Array]:
    """k-means from far-apart starts: each row's group, and whether it is typical of it."""
    centres = features[[int(np.argmax(((features - features.mean(axis=0)) ** 2).sum(axis=1)))]]
    while len(centres) < count:
        centres = np.vstack([centres, features[cdist(features, centres).min(axis=1).argmax()]])
    with warnings.catch_warnings(action="ignore"):  # an empty group is dropped later
        centres, groups = kmeans2(features, centres, minit="matrix")
    nearest, second = np.sort(cdist(features, centres), axis=1).T[:2]
    return groups, nearest < 0.8 * second


def settle(pieces: Pieces, rounds: int, steps: int = 0) -> Pieces:
    """Give each outside point to the piece that best explains it, refit, and repeat."""
    for _ in range(rounds):
        outside = np.flatnonzero(pieces.owners != INSIDE)
        margins = np.zeros((len(pieces.fits), len(pieces.X)))
        margins[:, outside] = -pieces.scores(pieces.X[outside])
        for k, fit in enumerate(pieces.fits):
            margins[k, pieces.rows(k)] = fit.margins
        # Beyond 3 sds every piece explains a point alike, and it need not move.
        margins = np.minimum(margins, 3) + 0.1 * (pieces.owners == np.arange(len(margins))[:, None])
        kept, best = np.unique(margins[:, outside].argmax(axis=0), return_inverse=True)
        owners = pieces.owners.copy()
        owners[outside] = best
        moved = replace(pieces, owners=owners)
        fits = [_refit(pieces, old, moved, new, steps) for new, old in enumerate(kept)]
        pieces, before = replace(moved, fits=tuple(fits)), pieces
        if np.array_equal(owners, before.owners):
            break
    return pieces


def _refit(before: Pieces, old: int, after: Pieces, new: int, steps: int) -> Fit:
    fit, data = before.fits[old], after.data(new)
    if not np.array_equal(before.rows(old), after.rows(new)):
        fit = propagate(fit.kernel, *data, before.sites(old)[after.rows(new)], 0.2, rounds=25)
    if not steps:
        return fit
    return climb(fit, lambda kernel, near: propagate(kernel, *data, near.sites, 0.2, 25), steps)
