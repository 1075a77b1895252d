"""The posterior of a study whose oracle answers with numbers."""

from typing import Any

import numpy as np

from activelearn.arrays import Array
from activelearn.maps.results import Results
from activelearn.models.limits import fit_limit
from activelearn.models.posterior import Border, Posterior


def fit_numbers(
    X: Array, results: Results, memos: list[Any] | None, retune: bool
) -> tuple[Posterior | None, list[Any]]:
    """Where every limit is met, and a memo per limit. With one class seen, that one has code 0."""
    assert results.values is not None
    met = np.array([label == results.met for label in results.classes])[results.labels]
    memos, alone = list(memos or [None] * len(results.limits)), len(results.limits) == 1
    pieces, behind, inside = [], [], 1
    for k, limit in enumerate(results.limits):
        side = 1 if limit.above else -1
        bound = side * limit.bound
        excess = side * results.values[:, k] - bound
        signs = np.where(met | (excess > 0), 1.0, -1.0)
        latents, inside, memos[k] = fit_limit(X, excess, signs, bound, memos[k], retune, alone)
        pieces += latents
        behind += [k] * len(latents)
    if not pieces:
        return None, memos
    code = int(results.labels[met][0] > results.labels.min()) if met.any() else 1
    if inside < 0:  # a lone limit's labels found the broken side to be the one with corners
        code = 1 - code
    return Posterior(2, (Border(code, 1 - code, tuple(pieces)),), tuple(behind)), memos
