"""What is believed about the whole map: borders between classes, each of smooth pieces."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from activelearn.arrays import Array
from activelearn.models.latent import Latent


@dataclass(frozen=True)
class Border:
    """Class `inside` beats class `outside` where every piece is positive."""

    inside: int
    outside: int
    pieces: tuple[Latent, ...]


@dataclass(frozen=True)
class Posterior:
    """Arrays that hold one row per piece follow the order of `latents`."""

    classes: int
    borders: tuple[Border, ...]
    limits: tuple[int, ...] = ()  # with numeric answers, the limit behind each piece

    @cached_property
    def latents(self) -> list[Latent]:
        return [piece for border in self.borders for piece in border.pieces]

    def means(self, X: Array) -> Array:
        return np.array([latent.mean(X) for latent in self.latents])

    def scores(self, X: Array, observed: bool = False) -> Array:
        """By how many sds each piece is positive; with `observed`, counting the noise too."""
        rows = []
        for latent in self.latents:
            mean, sd = latent.mean_and_sd(X)
            rows.append(mean / np.sqrt(sd**2 + observed * latent.kernel.noise))
        return np.array(rows)

    def by_border(self, rows: Array) -> Iterable[tuple[Border, Array]]:
        ends = np.cumsum([len(border.pieces) for border in self.borders])
        return zip(self.borders, np.split(rows, ends[:-1]), strict=False)

    def standing(self, rows: Array) -> Array:
        """(points, classes): each class's worst showing against another. Positive if it wins."""
        worst = np.full((self.classes, rows.shape[1]), np.inf)
        for border, pieces in self.by_border(rows):
            lead = pieces.min(axis=0)
            np.minimum(worst[border.inside], lead, out=worst[border.inside])
            np.minimum(worst[border.outside], -lead, out=worst[border.outside])
        return worst.T

    def probabilities(self, scores: Array) -> Array:
        chances = np.maximum(ndtr(self.standing(scores)), 1e-300)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def relevance(self, scores: Array) -> Array:
        """For each piece and point, the chance that this piece's sign decides the class."""
        beats = np.ones((self.classes, self.classes, scores.shape[1]))
        for border, chances in self.by_border(ndtr(scores)):
            beats[border.inside, border.outside] = chances.prod(axis=0)
            beats[border.outside, border.inside] = 1 - chances.prod(axis=0)
        rows = []
        for border, chances in self.by_border(ndtr(scores)):
            pair = [border.inside, border.outside]
            # It matters wherever either class has beaten all the others.
            contested = np.delete(beats[pair], pair, axis=1).prod(axis=1).max(axis=0)
            for piece in range(len(chances)):
                rows.append(contested * np.delete(chances, piece, axis=0).prod(axis=0))
        return np.array(rows)
