from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.stats import multivariate_normal
from sklearn.gaussian_process.kernels import Matern

from activelearn.models.kernels import BIAS, FAMILIES, Kernel
from activelearn.models.propagation import propagate
from activelearn.models.svm import widest_margin

X = np.random.default_rng(0).random((7, 2))
SIGNS = np.where(X[:, 0] + X[:, 1] ** 2 > 0.9, 1.0, -1.0)


def kernel_of(family, **settings):
    return Kernel(family, (0.4, 0.7), **{"trend": 0.5, "noise": 0.01} | settings)


@pytest.mark.parametrize(("family", "nu"), list(zip(FAMILIES, [np.inf, 2.5, 1.5], strict=True)))
def test_smooth_part_is_scikit_learns(family, nu):
    assert kernel_of(family, trend=0)(X, X) - BIAS == pytest.approx(Matern([0.4, 0.7], nu=nu)(X))


@pytest.mark.parametrize("family", FAMILIES)
def test_gradient_in_space_matches_differences(family):
    latent = propagate(kernel_of(family), X, SIGNS).latent
    point = np.array([0.3, 0.6])
    expected = approx_fprime(point, lambda x: latent.mean(x[None])[0])
    assert latent.mean_and_gradient(point[None])[1][0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_gradient_of_the_evidence_matches_differences(family):
    def fit(logs):
        a, b, trend, noise = np.exp(logs)
        return propagate(Kernel(family, (a, b), trend, noise), X, SIGNS, tolerance=1e-9)

    logs = np.log([0.4, 0.7, 0.5, 0.3])
    expected = approx_fprime(logs, lambda at: fit(at).evidence, 1e-5)
    assert fit(logs).evidence_gradient() == pytest.approx(expected, abs=2e-3)


def test_evidence_is_the_orthant_probability():
    kernel = kernel_of("matern52")
    covariance = kernel.observed(X) * np.outer(SIGNS, SIGNS)
    orthant = multivariate_normal(cov=covariance, seed=0).cdf(np.zeros(len(X)))
    assert propagate(kernel, X, SIGNS).evidence == pytest.approx(np.log(orthant), rel=0.05)


def test_evidence_is_exact_for_labels_that_are_coin_tosses():
    fit = propagate(kernel_of("rbf", noise=1e6), X, SIGNS, tolerance=1e-9)
    assert fit.evidence == pytest.approx(len(X) * np.log(0.5), abs=1e-4)


@pytest.mark.parametrize("flip", [0.0, 0.02])
def test_posterior_matches_weighted_draws_from_the_prior(flip):
    kernel, probes = replace(kernel_of("rbf"), flip=flip), np.array([[0.5, 0.5], [0.9, 0.1]])
    both = np.vstack([X, probes])
    draws = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(both)), kernel.observed(both), 300_000
    )
    weights = np.where(draws[:, : len(X)] * SIGNS > 0, 1 - flip, flip).prod(axis=1)
    expected = np.average(draws[:, len(X) :], axis=0, weights=weights)
    spread = np.sqrt(np.average((draws[:, len(X) :] - expected) ** 2, axis=0, weights=weights))
    mean, sd = propagate(kernel, X, SIGNS, tolerance=1e-3).latent.mean_and_sd(probes)
    assert mean == pytest.approx(expected, abs=0.08)
    assert sd == pytest.approx(spread, rel=0.2)


def test_svm_solves_the_dual():
    kernel = kernel_of("rbf")
    matrix = kernel.observed(X) * np.outer(SIGNS, SIGNS)
    duals = minimize(
        lambda a: (a @ matrix @ a / 2 - a.sum(), matrix @ a - 1),
        np.ones(len(X)),
        jac=True,
        bounds=[(0, None)] * len(X),
        tol=1e-14,
    ).x
    expected = kernel(X, X) @ (duals * SIGNS)
    assert widest_margin(kernel, X, SIGNS)(X) == pytest.approx(expected, abs=1e-4)
