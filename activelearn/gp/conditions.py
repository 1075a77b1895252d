"""One thing that an experiment may meet or not, under each hypothesis that is still believed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from activelearn.arrays import Array
from activelearn.gp.inference import Fit
from activelearn.gp.latent import Latent
from activelearn.gp.regions import Region

REACHABLE = 0.99  # calls aim at no chance beyond this, if lapses put a level out of reach

# For a piece and some of the draws, by their rows: its values (rows, m) and the sd of its scatter.
Sampler = Callable[[Latent, Array], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class Account:
    """Under one hypothesis, the condition is met where the pieces plus noise lie in the region."""

    weight: float  # its posterior chance
    fit: Fit
    pieces: tuple[Latent, ...]
    region: Region

    @classmethod
    def of(cls, weight: float, fit: Fit) -> "Account":
        return cls(weight, fit, fit.latents, fit.hypothesis.region)

    def chances(self, scores: Array, lapsing: bool = True) -> Array:
        """(2, ...): of being met and of not being met, from each piece's score (k, ...)."""
        shape, flat = scores.shape[1:], scores.reshape(len(scores), -1)
        chances = np.array(self.region.chances(ndtr(flat), ndtr(-flat))[:2])
        if lapsing and any(lapses := self.fit.hypothesis.lapses):
            chances = np.array(lapses)[:, None] + (1 - sum(lapses)) * chances
        return chances.reshape(2, *shape)

    def aimed(self, level: float) -> "Account":
        """With each piece zero where it alone would give the condition this chance."""
        floor, drop = self.fit.hypothesis.lapses
        own = (level - floor) / (1 - floor - drop)
        own = np.clip(own, min(level, 1 - REACHABLE), max(level, REACHABLE))
        pieces = tuple(replace(piece, clearance=float(ndtri(own))) for piece in self.pieces)
        return replace(self, pieces=pieces)


@dataclass(frozen=True, eq=False)
class Condition:
    """Class `inside` must meet it to beat class `outside`. The likeliest account comes first."""

    inside: int
    outside: int
    accounts: tuple[Account, ...]
    limits: tuple[int, ...] = ()  # those of the numeric answers that it stands for

    @classmethod
    def of(cls, inside: int, outside: int, fits: Sequence[tuple[float, Fit]]) -> "Condition":
        return cls(inside, outside, tuple(Account.of(*each) for each in fits))

    @cached_property
    def noisy(self) -> bool:
        """Whether it more likely than not scatters."""
        return sum(each.weight for each in self.accounts if not each.fit.hypothesis.exact) > 0.5

    def only(self, account: Account) -> "Condition":
        return replace(self, accounts=(replace(account, weight=1.0),))

    def chances(self, X: Array, observed: bool) -> Array:
        """(2, m): that it is met, and that it is not. Unless `observed`, scatter is left out."""
        total = np.zeros((2, len(X)))
        for account in self.accounts:
            scores, whole = [], account.fit.latents[0]
            for piece in account.pieces:
                if piece.numeric:  # its limits are all on one function
                    mean, sd = whole.settled(X)
                    mean = piece.along(whole, mean) - piece.shift(X)
                else:
                    mean, sd = piece.settled(X)
                scores.append(mean / np.sqrt(sd**2 + observed * piece.noise(X)))
            total += account.weight * account.chances(np.array(scores), observed)
        return total

    def sampled(self, sample: Sampler, picks: Array) -> Array:
        """(2, draws, m): the true chances in each draw, whose account `picks` chooses in [0, 1)."""
        chosen = np.searchsorted(np.cumsum([each.weight for each in self.accounts])[:-1], picks)
        parts, order = [], np.argsort(np.argsort(chosen, kind="stable"))
        for index in np.unique(chosen):
            account, rows = self.accounts[index], np.flatnonzero(chosen == index)
            values, scatter = sample(account.fit.latents[0], rows)
            scores = [values / scatter]
            if account.pieces[0].numeric:  # its limits are all on one function
                whole = account.fit.latents[0]
                scores = [piece.along(whole, values) / scatter for piece in account.pieces]
            else:
                scores += [np.divide(*sample(piece, rows)) for piece in account.pieces[1:]]
            parts.append(account.chances(np.array(scores)))
        return np.concatenate(parts, axis=1)[:, order]
