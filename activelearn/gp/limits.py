"""Limits on a measured number, modelled by regression or, where that does worse, by labels."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.gp import corners, directions, outliers, rivals
from activelearn.gp.conditions import Account, Condition
from activelearn.gp.hypothesis import Data
from activelearn.gp.inference import Fit
from activelearn.gp.kernels import Guess
from activelearn.gp.likelihoods import Labels, Numbers
from activelearn.gp.regions import Region
from activelearn.gp.selection import Proposer
from activelearn.gp.updating import Memo, update

COORDINATES = (directions.other_features, directions.other_blends, directions.other_bends)
FOR_LABELS: tuple[Proposer, ...] = (
    rivals.other_trust,
    rivals.other_label_noises,
    *COORDINATES,
    rivals.other_families,
    rivals.uneven_noise,
    corners.an_island,
    corners.fewer_pieces,
    corners.more_pieces,
)
FOR_NUMBERS = (
    rivals.other_trust,
    rivals.fine_detail,
    rivals.other_number_noises,
    rivals.other_warps,
    *COORDINATES,
    rivals.other_families,
    rivals.uneven_noise,
)
# All tried out.
LONG_BORDER = 30  # labels for each feature
HAIR = 1e-3  # of the unit cube
MARGIN = 3.0  # nats by which the numbers must beat exact labels, or may trail noisy ones
NOISY_MARGIN = 7.0  # noisy numbers may trail by more: their labels can be bent to look exact
RARE_MARGIN = 10.0  # and so may any in a tail, which labels alone place poorly
JUMP = 0.5  # of a number's range: so wide a gap across its limit is taken for a jump
ENDLESS = 1e100  # from which a number counts as infinite, as its square would soon overflow
SLIP = 0.01  # so that no single label decides the contest

Fits = list[tuple[float, Fit]]


@dataclass(frozen=True)
class Bound:
    """One limit: a number must lie above the value, or with the sign -1 below it."""

    index: int  # among all the limits
    value: float
    sign: int
    met: Array  # (n,): whether each of the number's values keeps it


@dataclass(frozen=True)
class Measured:
    """A number where it was measured, with a lower limit, an upper one, or one of each."""

    X: Array  # (n, d)
    values: Array  # (n,)
    bounds: tuple[Bound, ...]
    rare: bool = field(default=False, kw_only=True)  # whether a far tail is what matters
    expects_scatter: bool = field(default=False, kw_only=True)
    guess: Guess | None = None


@dataclass(frozen=True)
class Modelled:
    """What is believed of a number. Its `regression` is kept even if the map does not use it."""

    measured: Measured
    conditions: tuple[Condition, ...]
    regression: Condition | None
    unmodelled: float  # the chance of keeping those of its limits that no condition stands for
    left_out: tuple[outliers.Outlying, ...] = ()  # of the regression

    @property
    def set_aside(self) -> bool:
        return self.regression is not None and self.regression not in self.conditions


def fit_labels(
    data: Data, memo: Memo | None, retune: bool, one_of_many: bool = False
) -> tuple[Fits, Memo]:
    """`one_of_many` borders is short, and has too few labels for its coordinates to show."""
    dim = data.X.shape[1]
    # With so few of one class, no rival could earn its keep.
    few = min(np.count_nonzero(data.y > 0), np.count_nonzero(data.y < 0)) < 3 or len(data) < 4 * dim
    proposers = FOR_LABELS[:2] if few and len(data) < 30 else FOR_LABELS
    if one_of_many and len(data) < LONG_BORDER * dim:
        proposers = tuple(each for each in proposers if each not in COORDINATES)
    return update(data, rivals.plainest(dim, Labels()), proposers, memo, retune)


def fit_number(number: Measured, met: int, memo: Memo, retune: bool) -> tuple[Modelled, Memo]:
    """`met` is the code, 0 or 1, of the class that keeps every limit."""
    X, header = number.X, [[each.value, each.sign] for each in number.bounds]
    memo = dict(memo) if memo.get("bounds") == header else {"bounds": header}
    rows, centre, regression = np.arange(len(X)), number.bounds[0].value, None
    slips: list[outliers.Outlying] = []
    excess = np.append(number.values, [each.value for each in number.bounds]) - centre
    largest = 2 * np.abs(excess[np.abs(excess) < ENDLESS]).max()
    values = np.clip(number.values, centre - largest, centre + largest)
    if len(X) > X.shape[1] + 2 and len(np.unique(values)) > 2:
        data = Data.of(X, values, rows, number.guess)
        data = replace(data, expects_scatter=number.expects_scatter)
        fits, slips = _regress(data, centre, memo, retune)
        accounts = tuple(_within(*each, number.bounds) for each in fits)
        regression = Condition(met, 1 - met, accounts, tuple(b.index for b in number.bounds))
        retune = memo["numbers"]["tuned_at"] == len(X)
    by_labels, lead, unmodelled = [], 0.0, 1.0
    for side, bound in enumerate(number.bounds):
        if bound.met.all() or not bound.met.any():
            # Laplace's rule of succession, until the results outnumber the ways to lean.
            few = len(X) <= X.shape[1] + 2
            unmodelled *= (bound.met.sum() + few) / (len(X) + 2 * few)
        elif retune or not regression or memo.get("set_aside", True):
            signs, name = (
                Data.of(X, np.where(bound.met, 1.0, -1.0), rows, number.guess),
                f"labels {side}",
            )
            fits, memo[name] = fit_labels(signs, memo.get(name), False)
            by_labels.append(replace(Condition.of(met, 1 - met, fits), limits=(bound.index,)))
            if regression:
                lead += _lead(regression.accounts[0], side, fits[0][1], number.rare)
    if regression and by_labels and (retune or "set_aside" not in memo):
        memo["set_aside"] = bool(lead <= 0)
    if regression and not (by_labels and memo["set_aside"]):
        return Modelled(number, (regression,), regression, 1.0, tuple(slips)), memo
    return Modelled(number, tuple(by_labels), regression, float(unmodelled), tuple(slips)), memo


def _regress(
    data: Data, centre: float, memo: Memo, retune: bool
) -> tuple[Fits, list[outliers.Outlying]]:
    """Without the slips, if the other numbers scatter. In an exact response, a peak is real."""

    def fitted(part: Data, name: str) -> Fits:
        first = rivals.plainest(part.X.shape[1], rivals.warps(part.y, centre)[0])
        fits, memo[name] = update(part, first, FOR_NUMBERS, memo.get(name), retune)
        return fits

    fits, known = fitted(data, "numbers"), np.isin(data.keys, memo.pop("slips", []))
    named = {each.row for each in outliers.outlying(fits[0][1], len(data))}
    suspect = outliers.lone(data, named | set(data.rows[known].tolist()))
    while suspect.any() and len(np.unique(data.y[~suspect])) > 2:
        others = fitted(data.take(~suspect), "other numbers")
        if others[0][1].hypothesis.exact:
            break
        slips = outliers.gross(others[0][1], data.take(suspect))
        if len(slips) == suspect.sum():
            memo["slips"] = data.keys[suspect].tolist()
            return others, slips
        suspect = np.isin(data.rows, [each.row for each in slips])
    return fits, []


def _within(weight: float, fit: Fit, bounds: tuple[Bound, ...]) -> Account:
    (latent,), warp = fit.latents, fit.hypothesis.likelihood
    assert isinstance(warp, Numbers)
    places = warp(np.array([each.value for each in bounds]))[0] / latent.amplitude
    pieces = tuple(map(latent.beyond, places.tolist(), [each.sign for each in bounds]))
    region = Region("between", (Region(),) * 2) if len(bounds) > 1 else Region()
    return Account(weight, fit, pieces, region)


def _lead(account: Account, side: int, labels: Fit, rare: bool) -> float:
    """By how many nats the regression predicts the labels better, each from all other results."""
    numbers, piece = account.fit, account.pieces[side]
    means, (sds,) = piece.along(numbers.latents[0], numbers.means[0]), numbers.sds
    _, here, there = np.intersect1d(numbers.data.rows, labels.data.rows, return_indices=True)
    values, gradient = piece.mean_and_gradient(piece.X)
    # A result on a boundary that is known to a hair is a coin toss, through no fault of the fit.
    steepness = np.minimum(np.linalg.norm(gradient, axis=1), 10 * values.std())
    pinned = (sds + np.abs(means) < HAIR * steepness)[here]
    ours = np.where(pinned, 1, ndtr(labels.data.y[there] * (means / sds)[here]))
    chances = SLIP + (1 - 2 * SLIP) * np.array([ours, np.exp(-labels.surprise[there])])
    by_numbers, by_labels = -np.log(chances).sum(axis=1)
    # A jump across the limit passes for scatter, but scatter would put values near the limit.
    told, met = numbers.data.y[here], labels.data.y[there] > 0
    covered = sum(np.ptp(told[each]) for each in (met, ~met) if each.any())
    jumps = covered < (1 - JUMP) * np.ptp(told)
    if rare or not (numbers.hypothesis.exact or jumps):
        return float(by_labels - by_numbers + (RARE_MARGIN if rare else NOISY_MARGIN))
    if not (labels.hypothesis.exact or jumps):
        return float(by_labels - by_numbers + MARGIN)
    # A few labels leave less than the margin to be gained. Half of what they leave will do.
    return float(by_labels - by_numbers - min(MARGIN, by_labels / 2))
