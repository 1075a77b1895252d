"""The one entry point: observations and a memo in, a posterior and a memo out."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.hypothesis import Data
from activelearn.gp.limits import Measured, fit_labels, fit_limit
from activelearn.gp.posterior import Border, Posterior
from activelearn.gp.regions import Region
from activelearn.gp.updating import Memo

VERSION = 2  # of the memo. It only saves time, so one of another version is dropped


@dataclass(frozen=True)
class Observations:
    X: Array  # (n, d), in the unit cube
    codes: Array  # (n,): the classes 0, 1, ...
    numbers: tuple[Measured, ...] = ()  # if given, they stand for the codes
    met: int = 1  # the code, 0 or 1, of the class that keeps all their limits


def fit(
    observations: Observations, memo: Memo | None = None, retune: bool = False
) -> tuple[Posterior | None, Memo]:
    """The posterior, if there is anything to say of a border, and a memo that speeds the next fit.

    With `retune`, the hypotheses are searched again even if that is not due.
    """
    X, codes, header = observations.X, observations.codes, [VERSION, observations.X.shape[1]]
    memo = dict(memo) if memo and memo.get("header") == header else {"header": header}
    fits, limits = [], []
    for index, number in enumerate(observations.numbers):
        name = f"limit {index}"
        found, memo[name] = fit_limit(X, number, memo.get(name, {}), retune)
        if found:
            fits.append(found)
            limits += [index] * len(found.latents)
    if fits:
        region = Region.of("all", [each.hypothesis.region for each in fits])
        border = Border(observations.met, 1 - observations.met, region, tuple(fits))
        return Posterior(2, (border,), tuple(limits)), memo
    borders, classes = [], int(codes.max(initial=0)) + 1
    for low, high in combinations(range(classes), 2):
        rows, name = np.flatnonzero((codes == low) | (codes == high)), f"border {low} {high}"
        data = Data.of(X[rows], np.where(codes[rows] == high, 1.0, -1.0), rows)
        found, memo[name] = fit_labels(data, memo.get(name), retune)
        borders.append(Border(high, low, found.hypothesis.region, (found,)))
    return Posterior(classes, tuple(borders)) if borders else None, memo
