"""A support vector machine on the kernels that the evidence chose."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.gp import Posterior
from activelearn.gp.inference.corners import relevance
from activelearn.gp.inference.latent import chunks
from activelearn.gp.inference.propagation import Fit, covariance
from activelearn.gp.model.kernels import Kernel
from activelearn.gp.model.likelihoods import Noise
from activelearn.models.base import PosteriorClassifier

SURE = 3.5  # sds, beyond which a sign has a doubt of under 0.03%
# In double precision, a smooth kernel cannot tell points 1e-6 apart. A trace of a rough one can.
ROUGHNESS = (0.0, 1e-6, 1e-4, 1e-2, 1.0)  # its weights, tried in turn


@dataclass(frozen=True)
class Machine:
    kernel: Kernel
    roughness: float
    support: Array
    weights: Array

    def __call__(self, points: Array) -> Array:
        parts = chunks(points, len(self.support) + 1)
        return np.concatenate([self._matrix(part) @ self.weights for part in parts])

    def _matrix(self, points: Array) -> Array:
        smooth = self.kernel(points, self.support)
        return smooth + _rough(points, self.support, self.roughness) if self.roughness else smooth


def _rough(A: Array, B: Array, weight: float) -> Array:
    return np.asarray(weight * np.exp(-cdist(A, B)))


def widest_margin(
    kernel: Kernel, noise: Noise, X: Array, signs: Array, roughness: float = 0.0
) -> Machine:
    """With the intercept in the kernel, the dual is a non-negative least-squares problem.

    The noise, on the diagonal, makes the margin soft.
    """
    matrix = covariance(kernel, noise, X) + (_rough(X, X, roughness) if roughness else 0)
    factor = cholesky(matrix * np.outer(signs, signs), lower=True, check_finite=False)
    target = solve_triangular(factor, np.ones(len(X)), lower=True, check_finite=False)
    duals = nnls(factor.T, target, maxiter=50 * len(X))[0]
    return Machine(kernel, roughness, X[duals > 0], (duals * signs)[duals > 0])


def _train(fit: Fit, piece: int) -> Machine:
    """On the labels that this piece decides, or decides as much as any other."""
    latent, decides = fit.latents[piece], relevance(fit)
    own = decides[piece] >= np.minimum(0.5, decides.max(axis=0))
    if len(decides) > 1 or any(latent.lapses):
        believed = own & (fit.data.y * latent.mean(fit.data.X) > 0)
        own = believed if believed.any() else np.ones(len(own), dtype=bool)
    X, signs = fit.data.X[own], fit.data.y[own]
    for roughness in ROUGHNESS:
        machine = widest_margin(latent.kernel, latent.noise, X, signs, roughness)
        wrong = signs * machine(X) <= 0
        # No kernel can part replicates that disagree.
        if not latent.exact or (cdist(X[wrong], X) == 0).sum(axis=1).min(initial=2) > 1:
            break
    return machine


class SupportVectorMachine(PosteriorClassifier):
    """A self-tuning SVM, with a hard margin unless the labels are noisy.

    Its probabilities are the Bayes point's, with its own answer raised to the top where the two
    disagree. A margin knows of no level, so at one it answers as the Bayes point does.
    """

    def adopt(self, posterior: Posterior) -> None:
        super().adopt(posterior)
        self.machines_ = [_train(fit, k) for fit in posterior.fits for k in range(len(fit.latents))]

    def predict_cube(self, X: Array) -> Array:
        if self.posterior_.aim:
            return self.posterior_.predict(X)
        # Each side is as good as certain. Where no class beats all others, the margins decide.
        margins = np.array([machine(X) for machine in self.machines_])
        scores = np.sign(margins) * (SURE + np.minimum(np.abs(margins), 1))
        return np.asarray(self.posterior_.probabilities(X, scores).argmax(axis=1))

    def proba_cube(self, X: Array) -> Array:
        chances = self.posterior_.chances(X)
        if not self.posterior_.aim:
            rows, codes = np.arange(len(X)), self.predict_cube(X)
            beaten = chances.argmax(axis=1) != codes
            chances[rows[beaten], codes[beaten]] = chances[beaten].max(axis=1) * (1 + 1e-6)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))
