"""What is believed about the whole map: a region for each two classes that may meet."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.gp.inference import Fit
from activelearn.gp.latent import Latent
from activelearn.gp.regions import Chances, Region


@dataclass(frozen=True)
class Border:
    """Class `inside` beats class `outside` in the region, whose pieces are those of the fits."""

    inside: int
    outside: int
    region: Region
    fits: tuple[Fit, ...]


@dataclass(frozen=True)
class Posterior:
    """Arrays that hold one row per piece follow the order of `pieces`."""

    classes: int
    borders: tuple[Border, ...]
    limits: tuple[int, ...] = ()  # with numeric answers, the limit behind each piece

    @cached_property
    def fits(self) -> list[Fit]:
        return [fit for border in self.borders for fit in border.fits]

    @cached_property
    def pieces(self) -> list[Latent]:
        return [latent for fit in self.fits for latent in fit.latents]

    def means(self, X: Array) -> Array:
        return np.array([piece.mean(X) for piece in self.pieces])

    def scores(self, X: Array, observed: bool = False) -> Array:
        """(k, m): each piece's mean over its sd; with `observed`, counting the noise too."""
        rows = []
        for piece in self.pieces:
            mean, sd = piece.mean_and_sd(X)
            rows.append(mean / np.sqrt(sd**2 + observed * piece.noise(X)))
        return np.array(rows)

    def standing(self, values: Array) -> Array:
        """(m, classes): each class's worst showing against another. Positive if it beats all."""
        worst = np.full((self.classes, values.shape[1]), np.inf)
        for border, rows in self._by_border(values):
            lead = border.region.depth(rows)
            np.minimum(worst[border.inside], lead, out=worst[border.inside])
            np.minimum(worst[border.outside], -lead, out=worst[border.outside])
        return worst.T

    def probabilities(self, scores: Array) -> Array:
        """(m, classes): in proportion to Phi of each class's standing."""
        chances = np.maximum(ndtr(self.standing(scores)), 1e-300)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def chances(self, scores: Array) -> Array:
        """As `probabilities`, for a label that may be flipped."""
        flip = max(piece.flip for piece in self.pieces)
        return np.asarray((1 - 2 * flip) * self.probabilities(scores) + 2 * flip / self.classes)

    def relevance(self, scores: Array) -> Array:
        """(k, m): the chance that each piece's sign decides the class."""
        duels: list[tuple[Border, Chances]] = [
            (border, border.region.chances(ndtr(rows), ndtr(-rows)))
            for border, rows in self._by_border(scores)
        ]
        beats = np.ones((self.classes, self.classes, scores.shape[1]))
        for border, duel in duels:
            beats[border.inside, border.outside], beats[border.outside, border.inside] = duel[:2]
        rows = []
        for border, duel in duels:
            pair = [border.inside, border.outside]
            # It matters wherever either class has beaten all the others.
            contested = np.delete(beats[pair], pair, axis=1).prod(axis=1).max(axis=0)
            rows.append(contested * duel.relevance)
        return np.vstack(rows)

    def _by_border(self, rows: Array) -> Iterator[tuple[Border, Array]]:
        ends = np.cumsum([border.region.size for border in self.borders])
        return zip(self.borders, np.split(rows, ends[:-1]), strict=False)
