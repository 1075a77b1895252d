"""A region in which several numbers all keep their limits.

Each limit is modelled by its number where that predicts the labels better than the labels
themselves do. A response that jumps or saturates falls back on its labels.
"""

from dataclasses import asdict

import numpy as np

from activelearn.arrays import Array
from activelearn.models.fitting import FITTED_ON, GROWTH, even_share, fit_border
from activelearn.models.kernels import Kernel
from activelearn.models.latent import Latent
from activelearn.models.pieces import Memo, Pieces
from activelearn.models.propagation import Fit, log_likelihood
from activelearn.models.regression import Warp, regress, tune_regression

TUNED_ON = 300
HAIR = 1e-3
MARGIN = 3.0  # nats by which the numbers must beat exact labels, or may trail noisy ones


def fit_limit(
    X: Array,
    excess: Array,
    signs: Array,
    bound: float,
    memo: Memo | None,
    retune: bool,
    alone: bool,
) -> tuple[list[Latent], int, Memo]:
    """Pieces, the sign of the points inside them, and a memo. No pieces if nothing is known.

    `excess` is the number less `bound`, both with the sign that makes a kept limit positive.
    Unless the limit is `alone`, the kept side must be the inside, to intersect with others.
    """
    memo = dict(memo or {})
    finite = excess[np.isfinite(excess)]
    largest = 2 * np.abs(finite).max(initial=0)
    excess = np.clip(excess, -largest, largest)
    both = len(set(signs.tolist())) == 2
    tuned_at = memo.get("tuned_at", 0)
    retune = retune or not tuned_at / GROWTH < len(X) < tuned_at * GROWTH
    warp = Warp(**memo["warp"]) if memo.get("warp") else None
    retune = retune or not (warp.allows(excess) if warp else both)

    pieces = None
    if both and (retune or not warp):
        pieces, memo["labels"] = fit_border(X, signs, memo.get("labels"), retune, not alone)
    if retune:
        warp, memo["tuned_at"] = None, len(X)
        rows = _nearest_the_bound(excess, signs, TUNED_ON)
        if len(rows) > X.shape[1] + 2 and len(np.unique(excess[rows])) > 2:
            start = (
                Kernel.from_memo(memo["kernel"]) if "kernel" in memo else Kernel.usual(X.shape[1])
            )
            fit, warp = tune_regression(start, X[rows], excess[rows], signs[rows], bound)
            memo["kernel"] = asdict(fit.kernel)
            if not warp.allows(excess) or (pieces and not _beats(fit, pieces, signs[rows])):
                warp = None
        memo["warp"] = warp and asdict(warp)
    if warp:
        rows = _nearest_the_bound(excess, signs, FITTED_ON)
        fit = regress(Kernel.from_memo(memo["kernel"]), X[rows], excess[rows], signs[rows], warp)
        return [fit.latent], 1, memo
    return ([fit.latent for fit in pieces.fits], pieces.inside, memo) if pieces else ([], 1, memo)


def _beats(numbers: Fit, labels: Pieces, signs: Array) -> bool:
    """Whether the regression predicts each label from all the other results better."""
    latent = numbers.latent
    values, gradient = latent.mean_and_gradient(latent.X)
    miss = (1 + np.abs(numbers.margins)) / np.linalg.norm(latent.root, axis=0)
    # A result on a boundary that is known to a hair is a coin toss, through no fault of the fit.
    pinned = miss < HAIR * np.minimum(np.linalg.norm(gradient, axis=1), 10 * values.std())
    ours = log_likelihood(np.where(pinned, np.inf, numbers.margins), 0.01).sum()
    theirs = log_likelihood(labels.margins_at(latent.X, signs), 0.01).sum()
    return bool(ours - theirs > (MARGIN if labels.exact else -MARGIN))


def _nearest_the_bound(excess: Array, signs: Array, size: int) -> Array:
    if len(excess) <= size:
        return np.arange(len(excess))
    rank = np.abs(excess)
    rank[even_share(signs, size // 2)] = -1
    return np.sort(np.argsort(rank, kind="stable")[:size])
