"""Keep a fit up with growing data: when to search again, on which rows, and what to remember."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from activelearn.arrays import Array
from activelearn.gp.inference.averaging import Fits, averaged, with_roughness
from activelearn.gp.inference.propagation import Fit, infer
from activelearn.gp.inference.selection import Candidate, Proposer, climb, search
from activelearn.gp.model.hypothesis import Data, Hypothesis
from activelearn.gp.model.likelihoods import Numbers

Memo = dict[str, Any]  # in JSON's types

# All tried out. The search runs again:
GROWTH = 1.2  # when the data have grown by this factor
SURPRISE = 6.0  # when new results cost this many nats more than one each
BATCH, BATCH_SHARE = 4, 0.02  # and after a batch, as the next stakes many calls on one fit
ROUNDS = 3  # of a search that has no earlier one to build on
NUDGED = 0.3  # nats that a step must promise, between searches
KEPT, BELIEVED, FORGOTTEN = 4, 4.0, 10.0  # hypotheses; and nats behind the best, for each fate
STAGED = 3  # hypotheses that are fitted to more rows than the search sees
TWINS = 1e-4  # of the unit cube
FIRST_LOOK, TUNED_ON, STAGE, FITTED_ON = 300, 500, 350, 1550  # rows; the cost is cubic in them


@dataclass(frozen=True, eq=False)
class Remembered:
    """A hypothesis, and EP's sites for the observations with these keys."""

    hypothesis: Hypothesis
    keys: Array
    sites: Array
    lag: float  # nats behind the best

    @classmethod
    def of(cls, fit: Fit, lag: float = 0.0) -> "Remembered":
        active = fit.sites[..., 0].any(axis=0)
        return cls(fit.hypothesis, fit.data.keys[active], fit.sites[:, active], lag)

    @classmethod
    def from_memo(cls, memo: Memo) -> "Remembered":
        hypothesis = Hypothesis.from_memo(memo["hypothesis"])
        keys = np.array(memo["keys"], np.int64)
        sites = np.reshape(memo["sites"], (len(hypothesis.kernels), -1, 2))
        return cls(hypothesis, keys, sites, memo["lag"])

    def memo(self) -> Memo:
        arrays = {"keys": self.keys.tolist(), "sites": self.sites.ravel().tolist()}
        return {"hypothesis": self.hypothesis.memo(), "lag": self.lag, **arrays}

    def allows(self, data: Data) -> bool:
        if self.hypothesis.noises[0].shift and not data.blocked:
            return False
        likelihood = self.hypothesis.likelihood
        return not isinstance(likelihood, Numbers) or likelihood.allows(data.y)

    def refit(self, data: Data) -> Fit:
        sites = np.zeros((len(self.sites), len(data), 2))
        _, here, there = np.intersect1d(data.keys, self.keys, True, return_indices=True)
        sites[:, here] = self.sites[:, there]
        return infer(self.hypothesis, data, sites)


class Belief(NamedTuple):
    mode: Fit  # the likeliest hypothesis, at its likeliest hyperparameters
    fits: Fits  # which stand for the posterior over both
    quick: bool = False  # whether they are only the modes, to be read as Gaussians


class Effort(NamedTuple):
    retune: bool = False  # whether to search again, even if that is not due
    samples: int = 0  # of hyperparameters; with none, the modes stand for the posterior
    rough: bool = False  # whether, even then, the likeliest may have a rough part between labels


def update(
    data: Data, first: Hypothesis, proposers: Sequence[Proposer], memo: Memo | None, effort: Effort
) -> tuple[Belief, Memo]:
    """Without a memo that still suits the data, it starts from `first`."""
    memo = memo or {"kept": [], "seen": []}
    kept = [each for each in map(Remembered.from_memo, memo["kept"]) if each.allows(data)]
    seen, large = np.isin(data.keys, np.array(memo["seen"], np.int64)), len(data) > TUNED_ON
    if len(set(data.y[seen])) < 2 or not kept:
        rows = _even_share(data, first, FIRST_LOOK if large else TUNED_ON)
        fit, kept, rounds = infer(first, _untwinned(data.take(rows), first)), [], ROUNDS
    else:
        all_fit = np.count_nonzero(~seen) <= STAGE and len(data) <= FITTED_ON
        fit, new = kept[0].refit(data.take(seen | all_fit)), ~seen[seen | all_fit]
        due = effort.retune or len(kept) < len(memo["kept"])
        due = due or new.sum() >= max(BATCH, BATCH_SHARE * len(data))
        due = due or (fit.hypothesis.exact and fit.data.contradictory)
        due = due or (fit.surprise[new] - 1).sum() > SURPRISE
        rounds = int(due or not 1 / GROWTH < len(data) / memo["tuned_at"] < GROWTH)
    ranked, dormant = [(0.0, fit)], kept[1:]
    if rounds or not large:
        part = _untwinned(_most_telling(fit, data, TUNED_ON, False), first) if kept else fit.data
        dormant = [each for each in dormant if not rounds and each.lag > BELIEVED]
        starts = [_moved(fit, part), *(e.refit(part) for e in kept[1:] if e not in dormant)]
        if rounds:
            found = search(starts, proposers, rounds)
        else:
            steps = int(not seen.all())
            found = [climb(Candidate(each), steps=steps, least_gain=NUDGED) for each in starts]
            found.sort(key=lambda each: -each.score)
        if large and not kept:
            part = _untwinned(_most_telling(found[0].fit, data, TUNED_ON, False), first)
            found = search([_moved(found[0].fit, part)], proposers, 1)
        ranked = [(found[0].score - each.score, each.fit) for each in _worth_keeping(found)]
    odds = np.exp([-lag for lag, _ in ranked if lag <= BELIEVED])
    modes = list(zip((odds / odds.sum()).tolist(), (e for _, e in ranked), strict=False))
    samples: Fits = []
    if effort.samples:
        count = 0 if large else effort.samples // (1 + (len(data) > FIRST_LOOK))
        modes, samples = averaged([each for _, each in modes], count)
        samples = [(weight, _moved(each, data)) for weight, each in samples]
    if large:
        passes, kept_modes = 1 if seen.any() else 3, modes[: STAGED if effort.samples else 1]
        total = sum(weight for weight, _ in kept_modes)
        modes = [(weight / total, _in_stages(each, data, passes)) for weight, each in kept_modes]
        ranked[0] = ranked[0] if effort.samples else (0.0, modes[0][1])
    else:
        modes = [(weight, _moved(each, data)) for weight, each in modes[: 1 if samples else None]]
        if effort.rough and not effort.samples and not isinstance(first.likelihood, Numbers):
            # Calls that trust a smooth border never go where a kink would show.
            modes[0] = modes[0][0], with_roughness(modes[0][1], (0, 1))
        modes = [(weight, linearised(each)) for weight, each in modes]
    return Belief(modes[0][1], samples or modes, not effort.samples), {
        "kept": [each.memo() for each in (*(Remembered.of(f, lag) for lag, f in ranked), *dormant)],
        "seen": modes[0][1].data.keys.tolist(),
        "tuned_at": len(data) if rounds else memo["tuned_at"],
    }


def _worth_keeping(found: list[Candidate]) -> list[Candidate]:
    """The best few, and the best of each kind that a fresh start would be slow to find again."""

    def kind(each: Candidate) -> tuple[bool, ...]:
        hypothesis = each.fit.hypothesis
        blended = bool(hypothesis.kernels[0].coordinates.blends)
        return (
            hypothesis.exact,
            bool(hypothesis.noises[0].shift),
            len(hypothesis.kernels) > 1 or not hypothesis.kernels[0].smooth,
            blended,
            bool(hypothesis.kernels[0].trust),
        )

    firsts = {kind(each): each for each in reversed(found)}.values()
    smooth = next((each for each in found if len(each.fit.latents) == 1), None)
    return [
        each
        for place, each in enumerate(found)
        if each is smooth
        or (place < KEPT and each.score > found[0].score - BELIEVED)
        or (each in firsts and each.score > found[0].score - FORGOTTEN)
    ]


def linearised(fit: Fit) -> Fit:
    """With the doubt about its hyperparameters."""
    if not any(each.numeric or each.kernel.coordinates.blends for each in fit.latents):
        return fit
    return replace(fit, latents=fit.linearised(Candidate(fit).slope[1]))


def _in_stages(fit: Fit, data: Data, passes: int) -> Fit:
    """Many new sites at once would throw expectation propagation off."""
    stages = range(max(len(fit.data), TUNED_ON) + STAGE, FITTED_ON, STAGE)
    for size in [*stages, *[FITTED_ON] * passes]:
        fit = _moved(fit, _most_telling(fit, data, size, by_label=fit.hypothesis.exact))
    return fit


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
