"""A few calls that test whether the labels can be trusted.

Calls on the boundary are coin tosses whether labels are exact or not, and a smooth boundary can
bend around a wrong one. Only a call just behind a suspect result tells the two apart, or, where
steps leave no room for that, its repeat.
"""

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.decisions.band import mean_and_gradient
from activelearn.strategies.view import View

# All tried out.
BEHIND = 1e-3  # of the unit cube
SUSPECT = -0.7  # sds on the wrong side, had the result been left out
OVERRULED, FEW = -2.0, 3  # the same under noise, and how many such may be a small region
STRICTER = 0.5  # sds more for each check made, since those have spoken for the labels
SHARE, MOST = 0.07, 7  # of the budget, and in all


def checks(view: View) -> Array:
    """Points just behind the results that the others speak against, the most doubtful first."""
    tried, none = view.tried, view.points[:0]
    allowed = min(int(SHARE * (len(tried) + view.remaining)), MOST)
    pairs = KDTree(tried).query_pairs(1.01 * BEHIND, output_type="ndarray")
    lengths = np.linalg.norm(np.diff(tried[pairs], axis=1), axis=2)
    repeats = (lengths == 0) & (not view.domain.is_cube)
    made = int(np.count_nonzero((lengths > 0.99 * BEHIND) | repeats))
    allowed -= made
    if allowed <= 0:
        return none
    paired, found = set(pairs.ravel().tolist()), []
    for fit in view.model.label_fits():
        rows, margins, exact = fit.data.rows, fit.margins, fit.hypothesis.exact
        suspects = np.flatnonzero(margins < (SUSPECT - STRICTER * made if exact else OVERRULED))
        # A few labels that were put down to noise may be a small region. Many are noise.
        for at in suspects if exact or len(suspects) <= FEW else ():
            if rows[at] in paired:
                continue
            point = view.points[[rows[at]]]
            piece = fit.latents[int(np.abs(fit.means[:, at] / fit.sds[:, at]).argmin())]
            inward = fit.data.y[at] * mean_and_gradient(piece, view.domain, point)[1]
            inward[np.abs(point - 0.5) > 0.5 - BEHIND] *= 0
            behind = view.fresh(point + BEHIND * inward / (np.linalg.norm(inward) + 1e-300))
            if not len(behind) and (not exact or view.model.alone[rows[at]]):
                behind = view.askable(point)
            found.append((margins[at], behind))
            paired.add(rows[at])
    found.sort(key=lambda pair: pair[0])
    return np.vstack([none, *(point for _, point in found)])[:allowed]
