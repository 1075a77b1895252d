import json

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor

from activelearn.designs import make_design
from activelearn.models import fitting, make_model
from activelearn.models.kernels import Kernel
from activelearn.models.posterior import Border, Posterior
from activelearn.models.regression import Warp, regress

X = make_design("sobol", 200, 2)
PROBES = make_design("random", 4000, 2)


def fitted(X, y, memo=None):
    model = make_model("bayes")
    model.fit_cube(X, np.asarray(y, dtype=int), memo)
    return model


def only_kernel(model):
    (latent,) = model.posterior_.latents
    return latent.kernel


def test_an_axis_that_does_not_matter_gets_the_longer_scale():
    scales = only_kernel(fitted(X, np.sin(9 * X[:, 0]) > 0)).scales
    assert scales[1] > 3 * scales[0]


def test_noise_is_found_where_it_is_and_only_there():
    clean = X[:, 1] > 0.3 + 0.4 * X[:, 0] ** 2
    noisy = fitted(X, clean ^ (np.random.default_rng(0).random(200) < 0.12))
    assert only_kernel(fitted(X, clean)).exact
    assert 0.05 < only_kernel(noisy).flip < 0.2
    assert np.mean(noisy.predict_cube(X) != clean) < 0.04


def test_a_corner_is_made_of_two_pieces():
    rng = np.random.default_rng(0)
    along, across = rng.uniform(0, 0.6, 120), rng.normal(0.6, 0.01, 120)
    points = np.vstack([X[:40], np.c_[along, across][:60], np.c_[across, along][60:]])
    model = fitted(points, points.max(axis=1) < 0.6)
    assert len(model.posterior_.latents) == 2
    assert model.predict_cube(np.array([[0.59, 0.59], [0.61, 0.59]])).tolist() == [1, 0]


def test_a_warm_start_reaches_the_same_posterior_in_any_order_of_rows():
    y = X[:, 0] + X[:, 1] ** 2 > 0.8
    first = fitted(X, y)
    again = fitted(X[::-1], y[::-1], json.loads(json.dumps(first.memo_)))
    assert again.proba_cube(PROBES) == pytest.approx(first.proba_cube(PROBES), abs=1e-4)


def test_many_results_are_fitted_through_those_near_the_border(monkeypatch):
    for name, size in {"FIRST_LOOK": 30, "TUNED_ON": 50, "STAGE": 40, "FITTED_ON": 130}.items():
        monkeypatch.setattr(fitting, name, size)
    y = PROBES[:, 1] > 0.5 + 0.2 * np.sin(6 * PROBES[:, 0])
    model = fitted(PROBES, y)
    assert len(model.pieces_[0, 1].X) <= 130
    assert np.mean(model.predict_cube(PROBES) != y) < 0.002


def test_regression_is_scikit_learns():
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel

    points, values = X[:30], np.sin(4 * X[:30, 0]) + X[:30, 1]
    kernel = Kernel("rbf", (0.3, 0.5), trend=0.0, noise=1e-3)
    ours = regress(kernel, points, values, np.sign(values), Warp("linear", 1.0)).latent
    theirs = GaussianProcessRegressor(
        RBF([0.3, 0.5]) + ConstantKernel(0.3), alpha=1e-3, optimizer=None
    ).fit(points, values - values.mean())
    mean, sd = ours.mean_and_sd(PROBES[:20])
    expected_mean, expected_sd = theirs.predict(PROBES[:20], return_std=True)
    assert mean * values.mean() / ours.offset == pytest.approx(expected_mean + values.mean())
    assert sd == pytest.approx(expected_sd, rel=1e-4)


@pytest.mark.parametrize("warp", [Warp("log", 2.0), Warp("log", -2.0), Warp("asinh", 0.3)], ids=str)
def test_a_warp_keeps_the_sign_and_knows_its_slope(warp):
    excess = np.array([-1.5, -0.1, 0.2, 1.7])
    values, log_slopes = warp(excess)
    assert (np.sign(values) == np.sign(excess)).all()
    slopes = (warp(excess + 1e-7)[0] - values) / 1e-7
    assert log_slopes == pytest.approx(np.log(slopes).sum(), abs=1e-5)


def test_a_border_matters_where_one_of_its_classes_leads_whatever_the_other_does():
    piece = fitted(X[:20], X[:20, 0] > 0.5).posterior_.latents[0]
    posterior = Posterior(3, tuple(Border(i, j, (piece,)) for i, j in [(0, 1), (0, 2), (1, 2)]))
    # Class 0 beats class 2, which beats class 1. So the map shows 0 only if 0 beats 1.
    assert posterior.relevance(np.array([[0.0], [9.0], [-9.0]]))[0, 0] == pytest.approx(1)
