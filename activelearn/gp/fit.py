"""The one entry point: observations and a memo in, a posterior and a memo out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from activelearn.arrays import Array
from activelearn.gp.inference.averaging import FEWEST_SAMPLES, SAMPLES
from activelearn.gp.inference.updating import Effort, Memo
from activelearn.gp.limits import Measured, Modelled, fit_labels, fit_number
from activelearn.gp.model.hypothesis import Data
from activelearn.gp.model.kernels import Guess
from activelearn.gp.posterior.classes import Posterior
from activelearn.gp.posterior.conditions import mixture
from activelearn.gp.posterior.neighbours import Neighbours

VERSION = 5  # of the memo. It only saves time, so one of another version is dropped


@dataclass(frozen=True)
class Observations:
    X: Array  # (n, d), in the unit cube
    codes: Array  # (n,): the classes 0, 1, ...
    numbers: tuple[Measured, ...] = ()  # if given, they stand for the codes
    met: int = 1  # the code, 0 or 1, of the class that keeps all their limits
    guess: Callable[[int, int], Guess | None] | None = None  # for the border between two codes
    expects_scatter: bool = False  # whether the user does
    blocks: Array | None = None  # (n,), as in `Data`


@dataclass(frozen=True)
class Fitted:
    posterior: Posterior | None  # if there is anything to say of a border
    numbers: tuple[Modelled, ...]  # one for each of the observations' numbers
    memo: Memo  # which speeds the next fit


def fit(observations: Observations, memo: Memo | None = None, final: bool = False) -> Fitted:
    """A `final` posterior is searched afresh and sampled. For speed, others rest on the modes."""
    X, codes, header = observations.X, observations.codes, [VERSION, observations.X.shape[1]]
    memo = dict(memo) if memo and memo.get("header") == header else {"header": header}
    numbers, effort = [], Effort(final, SAMPLES * final, rough=True)
    for index, number in enumerate(observations.numbers):
        name = f"number {index}"
        found, memo[name] = fit_number(number, observations.met, memo.get(name, {}), effort)
        numbers.append(found)
    if conditions := [condition for each in numbers for condition in each.conditions]:
        unmodelled = float(np.prod([each.unmodelled for each in numbers]))
        return Fitted(Posterior(2, tuple(conditions), None, unmodelled), tuple(numbers), memo)
    classes = int(codes.max(initial=0)) + 1
    neighbours = Neighbours(X, codes) if classes > 2 else None
    pairs = neighbours.pairs if neighbours else [(0, 1)] * (classes - 1)
    effort = effort._replace(samples=final * max(SAMPLES // max(len(pairs), 1), FEWEST_SAMPLES))
    for low, high in pairs:
        rows, name = np.flatnonzero((codes == low) | (codes == high)), f"border {low} {high}"
        guess = observations.guess(low, high) if observations.guess else None
        data = Data.of(X[rows], np.where(codes[rows] == high, 1.0, -1.0), rows, guess)
        blocks = None if observations.blocks is None else observations.blocks[rows]
        data = replace(data, expects_scatter=observations.expects_scatter, blocks=blocks)
        belief, memo[name] = fit_labels(data, memo.get(name), effort, classes > 2)
        conditions.append(mixture(high, low, *belief))
    posterior = Posterior(classes, tuple(conditions), neighbours) if conditions else None
    return Fitted(posterior, tuple(numbers), memo)
