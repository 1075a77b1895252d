import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern

from activelearn.gp.inference.propagation import covariance, infer
from activelearn.gp.model.coordinates import Coordinates
from activelearn.gp.model.hypothesis import Data, Hypothesis
from activelearn.gp.model.kernels import BIAS, FAMILIES, Kernel
from activelearn.gp.model.likelihoods import Labels, Noise, Numbers
from activelearn.gp.model.priors import log_prior
from activelearn.gp.model.regions import Region
from activelearn.models.svm import widest_margin

X = np.random.default_rng(0).random((7, 2))
SIGNS = np.where(X[:, 0] + X[:, 1] ** 2 > 0.9, 1.0, -1.0)
DATA = Data.of(X, SIGNS, np.arange(7))
PROBES = np.array([[0.5, 0.5], [0.9, 0.1]])
PIECE = Region()
BOTH, EITHER = Region("all", (PIECE, PIECE)), Region("any", (PIECE, PIECE))
TIGHT = {"tolerance": 1e-9, "sweeps": 200}


PLAIN = Coordinates((0.4, 0.7))
LEARNED = [
    Coordinates((0.4, 0.7), bends=(2.0, -1.0)),
    Coordinates((0.5, 3.0), minor=(1,)),
    Coordinates((2.0, 2.0), minor=(0, 1), blends=((1.5, -0.8),), bends=(0.5, 1.0)),
]


def kernel_of(family="rbf", trend=0.5, coordinates=PLAIN):
    return Kernel(family, coordinates, trend)


def labels(family="rbf", noise=0.01, coordinates=PLAIN, **settings):
    likelihood = Labels(**settings)
    size = likelihood.region.size
    kernel = kernel_of(family, coordinates=coordinates)
    return Hypothesis((kernel,) * size, (Noise(noise),) * size, likelihood)


@pytest.mark.parametrize(
    ("family", "nu"), list(zip(list(FAMILIES)[1:], [np.inf, 2.5, 1.5], strict=True))
)
def test_smooth_part_is_scikit_learns(family, nu):
    assert kernel_of(family, trend=0)(X, X) - BIAS == pytest.approx(Matern([0.4, 0.7], nu=nu)(X))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("coordinates", [PLAIN, *LEARNED])
def test_gradient_in_space_matches_differences(family, coordinates):
    (latent,) = infer(labels(family, coordinates=coordinates), DATA).latents
    point = np.array([0.3, 0.6])
    expected = approx_fprime(point, lambda x: latent.mean(x[None])[0])
    assert latent.mean_and_gradient(point[None])[1][0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "hypothesis",
    [
        *(labels(family, noise=0.3) for family in FAMILIES),
        *(labels(noise=0.3, coordinates=each) for each in LEARNED),
        Hypothesis((Kernel("rbf", PLAIN, roughness=0.2),), (Noise(0.3),), Labels()),
        Hypothesis((Kernel("quadratic", PLAIN, roughness=0.2),), (Noise(0.3),), Labels()),
        labels(noise=1.0, lapses=(0.01, 0.02)),
        Hypothesis((kernel_of(),), (Noise(0.1, (1.0, -0.5)),), Numbers("linear", 0.0, 1.0)),
        Hypothesis((kernel_of(),), (Noise(0.1),), Numbers("asinh", 0.0, 1.0)),
    ],
)
def test_gradients_in_the_hyperparameters_match_differences(hypothesis):
    theta = hypothesis.theta
    expected = approx_fprime(
        theta, lambda at: infer(hypothesis.at(at), DATA, **TIGHT).log_evidence, 1e-5
    )
    assert infer(hypothesis, DATA, **TIGHT).derivatives[0] == pytest.approx(expected, abs=2e-3)
    expected = approx_fprime(theta, lambda at: log_prior(hypothesis.at(at))[0])
    assert log_prior(hypothesis)[1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("coordinates", [PLAIN, *LEARNED])
def test_doubt_about_the_kernel_is_how_far_refitting_would_move_the_mean(coordinates):
    kernel, values = kernel_of(coordinates=coordinates), np.sin(4 * X[:, 0]) + X[:, 1]
    hypothesis = Hypothesis((kernel,), (Noise(0.1),), Numbers("linear", 0.0, 1.0))
    data, theta = Data.of(X, values, np.arange(7)), hypothesis.theta

    def mean(at):
        (latent,) = infer(hypothesis.at(at), data).latents
        return latent.amplitude * latent.mean(PROBES)

    (latent,) = infer(hypothesis, data).linearised(np.eye(len(theta)))
    doubt = latent.amplitude * np.linalg.norm(latent.moments(PROBES).doubt, axis=1)
    assert doubt == pytest.approx(np.linalg.norm(approx_fprime(theta, mean), axis=1), rel=1e-3)


def test_gradient_in_space_matches_differences_outside_the_cube():
    kernel = Kernel("rbf", LEARNED[0], roughness=0.3)
    (latent,) = infer(Hypothesis((kernel,), (Noise(),), Labels()), DATA).latents
    point = np.array([1.2, -0.1])
    expected = approx_fprime(point, lambda x: latent.mean(x[None])[0])
    assert latent.mean_and_gradient(point[None])[1][0] == pytest.approx(expected, abs=1e-4)


def test_evidence_is_the_orthant_probability():
    matrix = covariance(kernel_of("matern52"), Noise(0.01), X) * np.outer(SIGNS, SIGNS)
    orthant = multivariate_normal(cov=matrix, seed=0).cdf(np.zeros(len(X)))
    assert infer(labels("matern52"), DATA).log_evidence == pytest.approx(np.log(orthant), rel=0.05)


def test_evidence_is_exact_for_labels_that_are_coin_tosses():
    fit = infer(labels(noise=1e6), DATA, **TIGHT)
    assert fit.log_evidence == pytest.approx(len(X) * np.log(0.5), abs=1e-4)


def prior_draws(count):
    both = np.vstack([X, PROBES])
    matrix = covariance(kernel_of(), Noise(0.01), both)
    return np.random.default_rng(0).multivariate_normal(np.zeros(len(both)), matrix, count)


@pytest.mark.parametrize("flip", [0.0, 0.02])
def test_posterior_matches_weighted_draws_from_the_prior(flip):
    draws = prior_draws(300_000)
    weights = np.where(draws[:, : len(X)] * SIGNS > 0, 1 - flip, flip).prod(axis=1)
    expected = np.average(draws[:, len(X) :], axis=0, weights=weights)
    spread = np.sqrt(np.average((draws[:, len(X) :] - expected) ** 2, axis=0, weights=weights))
    mean, sd = (
        infer(labels(lapses=(flip, flip)), DATA, tolerance=1e-3).latents[0].mean_and_sd(PROBES)
    )
    assert mean == pytest.approx(expected, abs=0.08)
    assert sd == pytest.approx(spread, rel=0.2)


@pytest.mark.parametrize(("region", "join"), [(BOTH, np.min), (EITHER, np.max)])
def test_noisy_corners_match_draws_from_the_prior(region, join):
    inside = join(prior_draws((2, 300_000)), axis=0) > 0
    agree = (inside[:, : len(X)] == (SIGNS > 0)).all(axis=1)
    fit = infer(labels(region=region), DATA, tolerance=1e-3)
    # EP finds one of the two ways to number the pieces, or a blend of both.
    assert -np.log(2) - 0.2 < fit.log_evidence - np.log(agree.mean()) < 0.2


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_the_chance_of_a_region_is_the_sum_over_its_pieces_signs(chances):
    region, positive = Region("any", (BOTH, Region("all", (PIECE, PIECE)))), np.c_[chances]
    signs = np.indices((2,) * 4).reshape(4, -1)
    weights = np.where(signs, positive, 1 - positive)
    inside = (signs[0] & signs[1]) | (signs[2] & signs[3])
    found = region.chances(positive, 1 - positive)
    assert found.inside == pytest.approx(weights.prod(axis=0) @ inside)
    assert found.outside == pytest.approx(1 - found.inside, abs=1e-12)
    assert found.relevance[0] == pytest.approx(
        weights[1:].prod(axis=0) @ (inside * (2 * signs[0] - 1)), abs=1e-12
    )
    assert np.array_equal(region.depth(signs - 0.5) > 0, inside)


def test_regression_is_scikit_learns():
    values = np.sin(4 * X[:, 0]) + X[:, 1]
    hypothesis = Hypothesis((kernel_of(trend=0.0),), (Noise(1e-3),), Numbers("linear", 0.0, 1.0))
    (ours,) = infer(hypothesis, Data.of(X, values, np.arange(7))).latents
    theirs = GaussianProcessRegressor(
        RBF([0.4, 0.7]) + ConstantKernel(0.3), alpha=1e-3, optimizer=None
    ).fit(X, values - values.mean())
    mean, sd = ours.mean_and_sd(PROBES)
    expected_mean, expected_sd = theirs.predict(PROBES, return_std=True)
    assert mean * values.mean() / ours.offset == pytest.approx(expected_mean + values.mean())
    assert sd == pytest.approx(expected_sd, rel=1e-4)


@pytest.mark.parametrize("kind_and_scale", [("log", 2.0), ("log", -2.0), ("asinh", 0.3)], ids=str)
def test_a_warp_keeps_the_sign_and_knows_its_slope(kind_and_scale):
    warp, excess = (
        Numbers(kind_and_scale[0], 0.0, kind_and_scale[1]),
        np.array([-1.5, -0.1, 0.2, 1.7]),
    )
    values, log_slopes = warp(excess)
    assert (np.sign(values) == np.sign(excess)).all()
    assert warp.inverse(values) == pytest.approx(excess)
    assert log_slopes == pytest.approx(np.log((warp(excess + 1e-7)[0] - values) / 1e-7), abs=1e-5)


def test_svm_solves_the_dual():
    kernel, noise = kernel_of(), Noise(0.01)
    matrix = covariance(kernel, noise, X) * np.outer(SIGNS, SIGNS)
    duals = minimize(
        lambda a: (a @ matrix @ a / 2 - a.sum(), matrix @ a - 1),
        np.ones(len(X)),
        jac=True,
        bounds=[(0, None)] * len(X),
        tol=1e-14,
    ).x
    expected = kernel(X, X) @ (duals * SIGNS)
    assert widest_margin(kernel, noise, X, SIGNS)(X) == pytest.approx(expected, abs=1e-4)
