"""Rank correlations between parameters that scatter, through a Gaussian copula."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from activelearn.arrays import Array
from activelearn.errors import ActiveLearnError, suggest
from activelearn.space.distributed import Distributed
from activelearn.space.parameters import is_number, plain

Correlation: TypeAlias = dict[tuple[str, str], float]


def check_correlation(given: Any, parameters: Mapping[str, Any]) -> Correlation:
    """Each pair once, its names and the pairs in alphabetical order."""
    example = '{("a", "b"): 0.6}'
    if not isinstance(given, Mapping | None):
        raise ActiveLearnError(f"correlation must be a dict such as {example}, not {given!r}.")
    pairs: Correlation = {}
    for pair, value in (given or {}).items():
        if not (isinstance(pair, tuple) and len(set(pair)) == len(pair) == 2):
            raise ActiveLearnError(
                f"A correlation is between two different parameters, not {pair!r}."
            )
        for name in pair:
            if name not in parameters:
                raise ActiveLearnError(
                    f"correlation names {name!r}, which is no parameter. "
                    + suggest(name, parameters)
                )
            if not isinstance(parameters[name], Distributed):
                raise ActiveLearnError(
                    f"correlation names {name!r}, which has no distribution. Give it one, or "
                    "remove the correlation."
                )
        said = f"The correlation of {pair[0]!r} and {pair[1]!r}"
        if not is_number(value) or not -1 < value < 1:
            raise ActiveLearnError(
                f"{said} must be a number above -1 and below 1, not {plain(value)!r}."
            )
        if pairs.setdefault((min(pair), max(pair)), float(value)) != value:
            raise ActiveLearnError(f"{said} is given twice, with different values. Keep one.")
    return {pair: value for pair, value in sorted(pairs.items()) if value}


def cholesky_factor(correlation: Correlation, parameters: Mapping[str, Any]) -> Array | None:
    """L, for which L z are correlated normal scores of the parameters that scatter."""
    if not correlation:
        return None
    names = [name for name, each in parameters.items() if isinstance(each, Distributed)]
    matrix = np.eye(len(names))
    for pair, spearman in correlation.items():
        a, b = map(names.index, pair)
        # For normal scores, Spearman's is 6 asin(r / 2) / pi of Pearson's r.
        matrix[a, b] = matrix[b, a] = 2 * np.sin(np.pi * spearman / 6)
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        listed = ", ".join(f"{a} with {b} {value:g}" for (a, b), value in correlation.items())
        raise ActiveLearnError(
            f"These correlations cannot all hold at once: {listed}. A pair that is not listed "
            "counts as 0. Weaken them, or add the pairs that they imply."
        ) from None


def conditioned(factor: Array, held: Mapping[int, float]) -> tuple[Array, Array]:
    """The factor and the means of the normal scores, given those that are `held` (R&W eq. A.6)."""
    known, matrix = list(held), factor @ factor.T
    free = np.setdiff1d(np.arange(len(factor)), known)
    slopes, given = np.linalg.solve(matrix[np.ix_(known, known)], matrix[known]).T, 0 * factor
    left = matrix - slopes @ matrix[known]
    given[np.ix_(free, free)] = np.linalg.cholesky(left[np.ix_(free, free)])
    return given, slopes @ list(held.values())
