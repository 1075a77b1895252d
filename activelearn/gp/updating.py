"""Keep a fit up with growing data: when to search again, on which rows, and what to remember."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.gp.hypothesis import Data, Hypothesis
from activelearn.gp.inference import Fit, infer
from activelearn.gp.likelihoods import Numbers
from activelearn.gp.selection import Proposer, search

Memo = dict[str, Any]  # in JSON's types

# All tried out. The search runs again:
GROWTH = 1.2  # when the data have grown by this factor
SURPRISE = 6.0  # when new results cost this many nats more than one each
BATCH, BATCH_SHARE = 4, 0.02  # and after a batch, as the next stakes many calls on one fit
ROUNDS = 3  # of a search that has no earlier one to build on
TWINS = 1e-4
FIRST_LOOK, TUNED_ON, STAGE, FITTED_ON = 300, 500, 350, 1550  # rows; the cost is cubic in them


@dataclass(frozen=True)
class Remembered:
    """A hypothesis, and EP's sites for the observations with these keys."""

    hypothesis: Hypothesis
    keys: Array
    sites: Array

    @classmethod
    def of(cls, fit: Fit) -> "Remembered":
        active = fit.sites[..., 0].any(axis=0)
        return cls(fit.hypothesis, fit.data.keys[active], fit.sites[:, active])

    @classmethod
    def from_memo(cls, memo: Memo) -> "Remembered":
        hypothesis = Hypothesis.from_memo(memo["hypothesis"])
        keys = np.array(memo["keys"], np.int64)
        return cls(hypothesis, keys, np.reshape(memo["sites"], (len(hypothesis.kernels), -1, 2)))

    def memo(self) -> Memo:
        sites = self.sites.ravel().tolist()
        return {"hypothesis": self.hypothesis.memo(), "keys": self.keys.tolist(), "sites": sites}

    def allows(self, data: Data) -> bool:
        likelihood = self.hypothesis.likelihood
        return not isinstance(likelihood, Numbers) or likelihood.allows(data.y)

    def refit(self, data: Data) -> Fit:
        sites = np.zeros((len(self.sites), len(data), 2))
        _, here, there = np.intersect1d(data.keys, self.keys, True, return_indices=True)
        sites[:, here] = self.sites[:, there]
        return infer(self.hypothesis, data, sites)


def update(
    data: Data, first: Hypothesis, proposers: Sequence[Proposer], memo: Memo | None, retune: bool
) -> tuple[Fit, Memo]:
    """The best fit to the data. Without a memo that still suits them, it starts from `first`."""
    memo = memo or {"kept": [], "seen": []}
    kept = [each for each in map(Remembered.from_memo, memo["kept"]) if each.allows(data)]
    seen = np.isin(data.keys, np.array(memo["seen"], np.int64))
    if len(set(data.y[seen])) < 2 or not kept:
        rows = _even_share(data, first, FIRST_LOOK if len(data) > TUNED_ON else TUNED_ON)
        fit, kept, rounds = infer(first, _untwinned(data.take(rows), first)), [], ROUNDS
    else:
        all_fit = np.count_nonzero(~seen) <= STAGE and len(data) <= FITTED_ON
        fit, new = kept[0].refit(data.take(seen | all_fit)), ~seen[seen | all_fit]
        due = retune or len(kept) < len(memo["kept"])
        due = due or new.sum() >= max(BATCH, BATCH_SHARE * len(data))
        due = due or (fit.surprise[new] - 1).sum() > SURPRISE
        rounds = int(due or not 1 / GROWTH < len(data) / memo["tuned_at"] < GROWTH)
    if rounds:
        part = _untwinned(_most_telling(fit, data, TUNED_ON, False), first) if kept else fit.data
        starts = [_moved(fit, part), *(each.refit(part) for each in kept[1:])]
        found = [each.fit for each in search(starts, proposers, rounds)]
        if not kept and len(data) > TUNED_ON:
            part = _untwinned(_most_telling(found[0], data, TUNED_ON, False), first)
            found = [each.fit for each in search([_moved(found[0], part)], proposers, 1)]
        # A smooth border stays in mind: pieces may be a wrong account of a wavy or noisy one.
        smooth = [each for each in found if len(each.latents) == 1][:1]
        fit, kept = found[0], [*map(Remembered.of, dict.fromkeys([found[0], *smooth]))]
    # In stages, since many new sites at once throw expectation propagation off.
    stages = range(max(len(fit.data), TUNED_ON) + STAGE, FITTED_ON, STAGE)
    for size in [*stages, *[FITTED_ON] * (1 if seen.any() else 3)]:
        fit = _moved(fit, _most_telling(fit, data, size, by_label=fit.hypothesis.exact))
    return fit, {
        "kept": [each.memo() for each in [Remembered.of(fit), *kept[1:]]],
        "seen": fit.data.keys.tolist(),
        "tuned_at": len(data) if rounds else memo["tuned_at"],
    }


def _moved(fit: Fit, data: Data) -> Fit:
    return fit if np.array_equal(fit.data.rows, data.rows) else Remembered.of(fit).refit(data)


def _untwinned(data: Data, like: Hypothesis) -> Data:
    """Opposite labels a hair apart look like noise to the evidence, so the search sees only one.

    Replicates at the very same point stay: if they disagree, that is noise.
    """
    keep = np.ones(len(data), dtype=bool)
    if not isinstance(like.likelihood, Numbers):
        for first, second in sorted(KDTree(data.X).query_pairs(TWINS)):
            if keep[first] and (data.X[first] != data.X[second]).any():
                keep[second] = False
    return data.take(keep) if len(set(data.y[keep])) > 1 else data


def _even_share(data: Data, like: Hypothesis, size: int) -> Array:
    """About `size` rows from all through the data, with a rare side kept in sight."""
    above, shares = data.y > getattr(like.likelihood, "centre", 0), []
    for rows in np.flatnonzero(above), np.flatnonzero(~above):
        count = min(len(rows), max(size // 5, size * len(rows) // len(data)))
        shares.append(rows[np.linspace(0, len(rows) - 1, count).round().astype(int)])
    return np.sort(np.concatenate(shares))


def _most_telling(fit: Fit, data: Data, size: int, by_label: bool) -> Data:
    """About `size` rows: those that shape the fit now, then the nearest to the border.

    Choosing `by_label` gathers the rows that the fit gets wrong, which would overstate noise.
    """
    if len(data) <= size:
        return data
    if isinstance(fit.hypothesis.likelihood, Numbers):
        rank = np.abs(data.y - fit.hypothesis.likelihood.centre)
        kept = _even_share(data, fit.hypothesis, size // 2)
    elif size < len(fit.data):
        return data.take(_even_share(data, fit.hypothesis, size))
    else:
        scores = np.array([np.divide(*latent.mean_and_sd(data.X)) for latent in fit.latents])
        depth = fit.hypothesis.region.depth(scores)
        rank = depth * data.y if by_label else np.abs(depth)
        kept = np.flatnonzero(np.isin(data.keys, Remembered.of(fit).keys))
    rank[kept[np.argsort(rank[kept], kind="stable")[: size - size // 20]]] = -np.inf
    return data.take(np.sort(np.argsort(rank, kind="stable")[:size]))
