"""A limit on a measured number, modelled by regression or, where that does worse, by its labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.gp import corners, rivals
from activelearn.gp.hypothesis import Data
from activelearn.gp.inference import Fit
from activelearn.gp.likelihoods import Labels
from activelearn.gp.updating import Memo, update

FOR_LABELS = (
    rivals.other_families,
    rivals.other_label_noises,
    corners.fewer_pieces,
    corners.more_pieces,
)
FOR_NUMBERS = (rivals.other_warps, rivals.other_families, rivals.other_number_noises)
# All tried out.
HAIR = 1e-3  # of the unit cube
MARGIN = 3.0  # nats by which the numbers must beat exact labels, or may trail noisy ones
SLIP = 0.01  # so that no single label decides the contest


@dataclass(frozen=True)
class Measured:
    """A number that must exceed a bound. For an upper limit, both come negated."""

    values: Array  # (n,)
    bound: float
    met: Array  # (n,): whether each keeps the limit


def fit_labels(data: Data, memo: Memo | None, retune: bool) -> tuple[Fit, Memo]:
    return update(data, rivals.plainest(data.X.shape[1], Labels()), FOR_LABELS, memo, retune)


def fit_limit(X: Array, number: Measured, memo: Memo, retune: bool) -> tuple[Fit | None, Memo]:
    """A fit whose region is where the limit is kept, if anything is known of that."""
    memo, rows, excess = dict(memo), np.arange(len(X)), number.values - number.bound
    largest = 2 * np.abs(excess[np.isfinite(excess)]).max(initial=0)
    values = number.bound + np.clip(excess, -largest, largest)
    numbers = labels = None
    if len(X) > X.shape[1] + 2 and len(np.unique(values)) > 2:
        first = rivals.plainest(X.shape[1], rivals.warps(values, number.bound)[0])
        earlier = memo.get("numbers") if memo.get("bound") == number.bound else None
        numbers, memo["numbers"] = update(
            Data.of(X, values, rows), first, FOR_NUMBERS, earlier, retune
        )
        memo["bound"], retune = number.bound, memo["numbers"]["tuned_at"] == len(X)
    if 0 < number.met.sum() < len(X) and (retune or not numbers or memo.get("set_aside", True)):
        signs = Data.of(X, np.where(number.met, 1.0, -1.0), rows)
        labels, memo["labels"] = fit_labels(signs, memo.get("labels"), False)
        if numbers and (retune or "set_aside" not in memo):
            memo["set_aside"] = not _beats(numbers, labels)
    return labels if labels and (memo.get("set_aside") or not numbers) else numbers, memo


def _beats(numbers: Fit, labels: Fit) -> bool:
    """Whether the regression predicts each label better, from all the other results."""
    (latent,), (means,), (sds,) = numbers.latents, numbers.means, numbers.sds
    _, here, there = np.intersect1d(numbers.data.rows, labels.data.rows, return_indices=True)
    values, gradient = latent.mean_and_gradient(latent.X)
    # A result on a boundary that is known to a hair is a coin toss, through no fault of the fit.
    steepness = np.minimum(np.linalg.norm(gradient, axis=1), 10 * values.std())
    pinned = (sds + np.abs(means) < HAIR * steepness)[here]
    ours = np.where(pinned, 1, ndtr(labels.data.y[there] * (means / sds)[here]))
    chances = SLIP + (1 - 2 * SLIP) * np.array([ours, np.exp(-labels.surprise[there])])
    lead = np.subtract(*np.log(chances).sum(axis=1))
    return bool(lead > (MARGIN if labels.hypothesis.exact else -MARGIN))
