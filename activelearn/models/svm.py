"""A support vector machine on the kernels that the evidence chose."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from activelearn.arrays import Array
from activelearn.models.bayes import BayesPoint
from activelearn.models.kernels import Kernel
from activelearn.models.latent import chunks
from activelearn.models.pieces import Memo
from activelearn.models.propagation import Fit

# In double precision, a smooth kernel cannot tell points 1e-6 apart. A trace of a rough one can.
ROUGHNESS = (0.0, 1e-6, 1e-4, 1e-2, 1.0)


@dataclass(frozen=True)
class Machine:
    kernel: Kernel
    roughness: float
    support: Array
    weights: Array

    def __call__(self, points: Array) -> Array:
        return np.concatenate([self._matrix(part) @ self.weights for part in chunks(points)])

    def _matrix(self, points: Array) -> Array:
        smooth = self.kernel(points, self.support)
        return smooth + _rough(points, self.support, self.roughness) if self.roughness else smooth


def _rough(A: Array, B: Array, weight: float) -> Array:
    return np.asarray(weight * np.exp(-cdist(A, B)))


def widest_margin(kernel: Kernel, X: Array, signs: Array, roughness: float = 0.0) -> Machine:
    """With the intercept in the kernel, the dual is a non-negative least-squares problem.

    The kernel's noise, on the diagonal, makes the margin soft.
    """
    matrix = kernel.observed(X) + (_rough(X, X, roughness) if roughness else 0)
    factor = cholesky(matrix * np.outer(signs, signs), lower=True, check_finite=False)
    target = solve_triangular(factor, np.ones(len(X)), lower=True, check_finite=False)
    duals = nnls(factor.T, target, maxiter=50 * len(X))[0]
    return Machine(kernel, roughness, X[duals > 0], (duals * signs)[duals > 0])


def _train(fit: Fit, X: Array, signs: Array) -> Machine:
    if fit.kernel.flip:
        believed = signs * fit.latent.mean(X) > 0
        X, signs = (X[believed], signs[believed]) if believed.any() else (X, signs)
    for roughness in ROUGHNESS:
        machine = widest_margin(fit.kernel, X, signs, roughness)
        wrong = signs * machine(X) <= 0
        # No kernel can part replicates that disagree.
        if not fit.kernel.exact or (cdist(X[wrong], X) == 0).sum(axis=1).min(initial=2) > 1:
            break
    return machine


class SupportVectorMachine(BayesPoint):
    """A self-tuning SVM, with a hard margin unless the labels are noisy.

    Its probabilities are the Bayes point's, held at one half where the two disagree.
    """

    def fit_cube(
        self, X: Array, codes: Array, memo: Memo | None = None, retune: bool = False
    ) -> None:
        super().fit_cube(X, codes, memo, retune)
        self.machines_ = [
            _train(fit, *pieces.data(k))
            for pieces in self.pieces_.values()
            for k, fit in enumerate(pieces.fits)
        ]

    def _sides(self, X: Array) -> Array:
        return np.array([machine(X) for machine in self.machines_])

    def _scores(self, X: Array) -> Array:
        sides = np.sign(self._sides(X))
        return np.asarray(sides * np.maximum(sides * super()._scores(X), 1e-6))
