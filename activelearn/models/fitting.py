"""Fit the border between every two classes, tuning only when the data have grown or surprised."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.models.corners import best_split, settle, worth
from activelearn.models.pieces import Memo, Pieces, find, fingerprints
from activelearn.models.tuning import tune

GROWTH = 1.2  # tune again when the data have grown by this factor
SURPRISE = 6.0  # or when new labels cost this many nats more than coin tosses would
BATCH, BATCH_SHARE = 4, 0.02  # or after a batch: the next one stakes many calls on one fit
TWINS = 1e-4
FIRST_LOOK, TUNED_ON, STAGE, FITTED_ON = 300, 500, 350, 1550  # points; the cost is cubic in them


def fit_borders(
    X: Array, codes: Array, memo: Memo | None, retune: bool
) -> tuple[dict[tuple[int, int], Pieces], Memo]:
    """For each pair of classes i < j, the pieces fitted with j as the positive sign."""
    shape = [X.shape[1], int(codes.max()) + 1]
    known = memo["borders"] if memo and memo.get("shape") == shape else {}
    borders, memos = {}, {}
    for low, high in combinations(range(shape[1]), 2):
        rows, name = (codes == low) | (codes == high), f"{low}-{high}"
        signs = np.where(codes[rows] == high, 1.0, -1.0)
        borders[low, high], memos[name] = fit_border(X[rows], signs, known.get(name), retune)
    return borders, {"shape": shape, "borders": memos}


def fit_border(
    X: Array, signs: Array, memo: Memo | None, retune: bool, held: bool = False
) -> tuple[Pieces, Memo]:
    """With `held`, the positive sign stays the inside."""
    seen = np.zeros(len(X), dtype=bool)
    if memo:
        seen = find(fingerprints(X, signs), memo["keys"]) >= 0
    if not memo or len(set(signs[seen])) < 2:
        rows = even_share(signs, FIRST_LOOK if len(X) > TUNED_ON else TUNED_ON)
        rows = rows[_untwinned(X[rows], signs[rows])]
        pieces = _tuned(Pieces.smooth(X[rows], signs[rows]), held)
        tuned_at, retune = len(X), True
    else:
        rows = np.flatnonzero(seen | (np.count_nonzero(~seen) <= STAGE and len(X) <= FITTED_ON))
        pieces, tuned_at = Pieces.resume(memo, X[rows], signs[rows]), memo["tuned_at"]
        new = int(np.count_nonzero(~seen[rows]))
        cost = memo["evidence"] - pieces.evidence - new
        retune = retune or new >= max(BATCH, BATCH_SHARE * len(X))
        retune = retune or cost > SURPRISE or not tuned_at / GROWTH < len(X) < tuned_at * GROWTH
    if retune:
        rows = _most_telling(pieces, X, signs, TUNED_ON, by_label=False)
        rows = rows[_untwinned(X[rows], signs[rows])]
        pieces, tuned_at = _tuned(_moved(pieces, X[rows], signs[rows]), held), len(X)
    size = max(len(pieces.X), TUNED_ON)
    while True:
        # In stages, since many new sites at once throw expectation propagation off.
        size = min(size + STAGE, FITTED_ON)
        rows = _most_telling(pieces, X, signs, size, by_label=pieces.exact)
        pieces = _moved(pieces, X[rows], signs[rows])
        if size >= min(len(X), FITTED_ON):
            break
    return pieces, pieces.memo() | {"tuned_at": tuned_at}


def _tuned(pieces: Pieces, held: bool) -> Pieces:
    single = len(pieces.fits) == 1
    pieces = pieces if single else settle(pieces, rounds=2)
    fits = tuple(tune(fit, *pieces.data(k), noise=single) for k, fit in enumerate(pieces.fits))
    pieces = replace(pieces, fits=fits)
    if not single:
        # Pieces may have been the first, wrong account of a wavy or a noisy border.
        smooth = Pieces.smooth(pieces.X, pieces.signs)
        smooth = replace(smooth, fits=(tune(smooth.fits[0], *smooth.data(0)),))
        pieces = max(pieces, smooth, key=worth)
    return best_split(pieces, held) if pieces.exact else pieces


def _moved(pieces: Pieces, X: Array, signs: Array) -> Pieces:
    return pieces if np.array_equal(pieces.X, X) else Pieces.resume(pieces.memo(), X, signs)


def _untwinned(X: Array, signs: Array) -> Array:
    """Opposite labels a hair apart look like noise to the evidence, so tuning sees only one.

    Replicates at the very same point stay: if they disagree, that is noise.
    """
    keep = np.ones(len(X), dtype=bool)
    for first, second in sorted(KDTree(X).query_pairs(TWINS)):
        if keep[first] and (X[first] != X[second]).any():
            keep[second] = False
    return keep if len(set(signs[keep])) == 2 else np.ones(len(X), dtype=bool)


def even_share(signs: Array, size: int) -> Array:
    """About `size` rows from all through the data, with a rare class kept in sight."""
    shares = []
    for sign in (-1, 1):
        rows = np.flatnonzero(signs == sign)
        count = min(len(rows), max(size // 5, size * len(rows) // len(signs)))
        shares.append(rows[np.linspace(0, len(rows) - 1, count).round().astype(int)])
    return np.sort(np.concatenate(shares))


def _most_telling(pieces: Pieces, X: Array, signs: Array, size: int, by_label: bool) -> Array:
    """About `size` rows: those that shape the pieces now, then the most doubtful others.

    Choosing `by_label` gathers the rows that the pieces get wrong, which would overstate noise.
    """
    if len(X) <= size:
        return np.arange(len(X))
    if size < len(pieces.X):
        return even_share(signs, size)
    scores = pieces.scores(X).min(axis=0) * pieces.inside
    rank = scores * signs if by_label else np.abs(scores)
    shaping = np.any([pieces.sites(k)[:, 0] for k in range(len(pieces.fits))], axis=0)
    known = fingerprints(pieces.X, pieces.signs)[shaping]
    kept = np.flatnonzero(np.isin(fingerprints(X, signs), known))
    rank[kept[np.argsort(rank[kept], kind="stable")[: size - size // 20]]] = -np.inf
    return np.sort(np.argsort(rank, kind="stable")[:size])
