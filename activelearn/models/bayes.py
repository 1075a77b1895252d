"""The Bayes point: the centre of all the borders that agree with the labels."""

import numpy as np

from activelearn.arrays import Array
from activelearn.models.base import CubeClassifier
from activelearn.models.fitting import fit_borders
from activelearn.models.pieces import Memo
from activelearn.models.posterior import Border, Posterior


class BayesPoint(CubeClassifier):
    """A Gaussian process classifier that takes its scales, smoothness and noise from the data."""

    def fit_cube(
        self, X: Array, codes: Array, memo: Memo | None = None, retune: bool = False
    ) -> None:
        """`memo` is the `memo_` of a fit to earlier data, which makes this one quick."""
        self.pieces_, self.memo_ = fit_borders(X, codes, memo, retune)
        borders = []
        for (low, high), pieces in self.pieces_.items():
            inside, outside = (high, low) if pieces.inside > 0 else (low, high)
            borders.append(Border(inside, outside, tuple(fit.latent for fit in pieces.fits)))
        self.posterior_ = Posterior(int(codes.max()) + 1, tuple(borders))

    def adopt(self, posterior: Posterior) -> None:
        """Answer from a posterior that was fitted to numbers."""
        self.posterior_ = posterior

    def proba_cube(self, X: Array) -> Array:
        posterior = self.posterior_
        chances = posterior.probabilities(self._scores(X))
        flip = max(latent.kernel.flip for latent in posterior.latents)
        return np.asarray((1 - 2 * flip) * chances + 2 * flip / posterior.classes)

    def predict_cube(self, X: Array) -> Array:
        standing = self.posterior_.standing(self._sides(X))
        codes = standing.argmax(axis=1)
        # Only where no class beats all the others are the dearer variances needed.
        open_ = standing.max(axis=1) <= 0
        if open_.any():
            codes[open_] = self.proba_cube(X[open_]).argmax(axis=1)
        return np.asarray(codes)

    def _sides(self, X: Array) -> Array:
        """For each piece, a function whose sign is the answer."""
        return self.posterior_.means(X)

    def _scores(self, X: Array) -> Array:
        return self.posterior_.scores(X, observed=True)
