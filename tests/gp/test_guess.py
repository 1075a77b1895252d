from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process.kernels import RBF

from activelearn import Choice, Real, Study
from activelearn.gp.inference.propagation import infer
from activelearn.gp.model.hypothesis import Data, Hypothesis
from activelearn.gp.model.kernels import PATCH, Kernel, usual_scale
from activelearn.gp.model.likelihoods import Labels, Noise, Numbers
from activelearn.gp.model.priors import log_prior
from activelearn.study import snapshot_of


class Wave:
    unevenness = 0.3

    def __call__(self, X):
        return np.sin(5 * X[:, 0]) - X[:, 1]

    def basis(self, X):
        return np.column_stack([self(X), X[:, 1] ** 2])

    def gradient(self, X, weights):
        return np.column_stack(
            [5 * np.cos(5 * X[:, 0]) * weights[0], 2 * X[:, 1] * weights[1] - weights[0]]
        )


X = np.random.default_rng(0).random((9, 2))
DATA = Data.of(X, np.sign(Wave()(X) + 0.2), np.arange(9), Wave())
TIGHT = {"tolerance": 1e-9, "sweeps": 200}


def guided(likelihood):
    return Hypothesis((Kernel.usual(2, trust=3.0),), (Noise(0.2),), likelihood)


def test_a_guess_is_a_basis_function():
    kernel, g = replace(Kernel.usual(2, trust=3.0), guess=Wave()), Wave()(X)
    uneven = 1 + 0.3 * RBF(PATCH * usual_scale(2))(X)
    expected = np.outer(g, g) * uneven + np.outer(X[:, 1], X[:, 1]) ** 2
    assert kernel(X, X) == pytest.approx((Kernel.usual(2)(X, X) + 3 * expected) / 4)
    assert kernel.place(X).variance == pytest.approx(kernel(X, X).diagonal())


@pytest.mark.parametrize("likelihood", [Labels(), Numbers("linear", 0.0, 1.0)])
def test_gradients_with_a_guess_match_differences(likelihood):
    hypothesis, point = guided(likelihood), np.array([0.3, 0.6])
    fit, theta = infer(hypothesis, DATA, **TIGHT), hypothesis.theta
    expected = approx_fprime(
        theta, lambda at: infer(hypothesis.at(at), DATA, **TIGHT).log_evidence, 1e-5
    )
    assert fit.derivatives[0] == pytest.approx(expected, abs=2e-3)
    expected = approx_fprime(theta, lambda at: log_prior(hypothesis.at(at))[0])
    assert log_prior(hypothesis)[1] == pytest.approx(expected, abs=1e-4)
    expected = approx_fprime(point, lambda x: fit.latents[0].mean(x[None])[0])
    assert fit.latents[0].mean_and_gradient(point[None])[1][0] == pytest.approx(expected, abs=1e-4)


def test_doubt_about_the_trust_is_how_far_refitting_would_move_the_mean():
    hypothesis, probes = guided(Numbers("linear", 0.0, 1.0)), X[:3] / 2

    def mean(at):
        (latent,) = infer(hypothesis.at(at), DATA).latents
        return latent.amplitude * latent.mean(probes)

    (latent,) = infer(hypothesis, DATA).linearised(np.eye(len(hypothesis.theta)))
    expected = np.linalg.norm(approx_fprime(hypothesis.theta, mean), axis=1)
    doubt = latent.amplitude * np.linalg.norm(latent.moments(probes).doubt, axis=1)
    assert doubt == pytest.approx(expected, rel=1e-3)


def test_the_slope_of_a_guess_is_carried_across_scales_orders_and_choices():
    theirs = {"c": Choice(["p", "q", "r"]), "y": (0, 2), "x": Real(1, 10, log=True), "z": (0, 1)}
    other = Study(theirs, budget=30, specs=["u > 1"])
    for trial in other.ask(30):
        c, y, x, z = trial.params.values()
        other.tell(trial.id, {"u": y * np.log(x) - z + (c == "q")})
    study = Study(
        {"x": (2, 20), "w": (0, 1), "c": Choice(["q", "s"]), "y": (0, 1)}, budget=9, guess=other
    )
    depth = snapshot_of(study).results.guess.between("good", "bad")
    points = study.space.domain.features(study.space.domain.sample(12, np.random.default_rng(0)))
    weights = np.array([1.0, 2.0, 0.0, 0.0, -1.0])
    gradient = depth.gradient(points, weights)
    for axis in 0, 1, 3:
        step = 1e-4 * np.eye(4)[axis]
        expected = (depth.basis(points + step) - depth.basis(points - step)) / 2e-4
        assert depth.gradient(points, np.eye(5)[0])[:, axis] == pytest.approx(
            expected[:, 0], abs=0.01
        )
        within = points[:, 0] < 8 / 18
        assert gradient[within, axis] == pytest.approx(expected[within] @ weights, abs=0.02)
    assert np.abs(gradient[within][:, [0, 3]]).max(axis=0).min() > 0.1
