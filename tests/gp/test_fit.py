import json

import numpy as np
import pytest

from activelearn import gp
from activelearn.designs import make_design
from activelearn.gp.inference import updating
from activelearn.gp.posterior.conditions import mixture
from activelearn.models import make_model

X = make_design("sobol", 200, 2)
PROBES = make_design("random", 4000, 2)


def fitted(X, y, memo=None):
    model = make_model("bayes")
    found = gp.fit(gp.Observations(X, np.asarray(y, dtype=int)), memo)
    model.adopt(found.posterior)
    model.memo_ = found.memo
    return model


def only_piece(model):
    (latent,) = model.posterior_.pieces
    return latent


def test_an_axis_that_does_not_matter_gets_the_longer_scale():
    kernel = only_piece(fitted(X, np.sin(9 * X[:, 0]) > 0)).kernel
    weights = np.linalg.norm(kernel.coordinates.matrix, axis=0)
    assert weights[0] > 3 * weights[1]


def test_noise_is_found_where_it_is_and_only_there():
    clean = X[:, 1] > 0.3 + 0.4 * X[:, 0] ** 2
    noisy = fitted(X, clean ^ (np.random.default_rng(0).random(200) < 0.12))
    assert only_piece(fitted(X, clean)).exact
    assert 0.05 < np.mean(only_piece(noisy).lapses) < 0.2
    assert np.mean(noisy.predict_cube(X) != clean) < 0.04


def test_a_corner_is_made_of_two_pieces():
    rng = np.random.default_rng(0)
    along, across = rng.uniform(0, 0.6, 120), rng.normal(0.6, 0.01, 120)
    points = np.vstack([X[:40], np.c_[along, across][:60], np.c_[across, along][60:]])
    model = fitted(points, points.max(axis=1) < 0.6)
    assert len(model.posterior_.pieces) == 2
    assert model.predict_cube(np.array([[0.59, 0.59], [0.61, 0.59]])).tolist() == [1, 0]


def test_a_warm_start_reaches_the_same_posterior_in_any_order_of_rows():
    y = X[:, 0] + X[:, 1] ** 2 > 0.8
    first = fitted(X, y)
    again = fitted(X[::-1], y[::-1], json.loads(json.dumps(first.memo_)))
    assert again.proba_cube(PROBES) == pytest.approx(first.proba_cube(PROBES), abs=0.02)


def test_many_results_are_fitted_through_those_near_the_border(monkeypatch):
    for name, size in {"FIRST_LOOK": 30, "TUNED_ON": 50, "STAGE": 40, "FITTED_ON": 130}.items():
        monkeypatch.setattr(updating, name, size)
    y = PROBES[:, 1] > 0.5 + 0.2 * np.sin(6 * PROBES[:, 0])
    model = fitted(PROBES, y)
    assert len(model.posterior_.fits[0].data) <= 130
    assert np.mean(model.predict_cube(PROBES) != y) < 0.002


def test_a_border_matters_where_one_of_its_classes_leads_whatever_the_other_does():
    fits = [(1.0, fitted(X[:20], X[:20, 0] > 0.5).posterior_.fits[0])]
    posterior = gp.Posterior(
        3, tuple(mixture(*p, fits[0][1], fits) for p in [(0, 1), (0, 2), (1, 2)])
    )
    # Class 0 beats class 2, which beats class 1. So the map shows 0 only if 0 beats 1.
    assert posterior.relevance(X[:1], np.array([[0.0], [9.0], [-9.0]]))[0, 0] == pytest.approx(1)


def test_a_blend_of_many_features_is_found():
    points, probes = make_design("sobol", 128, 6), make_design("random", 2000, 6)
    blend = np.array([1, -1, 1, 1, -1, 1]) / 6**0.5
    model = fitted(points, np.abs((points - 0.5) @ blend) < 0.2)
    found = np.linalg.svd(model.posterior_.pieces[0].kernel.coordinates.matrix)[2][0]
    assert abs(found @ blend) > 0.98
    assert np.mean(model.predict_cube(probes) != (np.abs((probes - 0.5) @ blend) < 0.2)) < 0.08


def test_features_that_act_by_their_logarithms_are_found_to():
    def above(points):
        return np.sin(2 * np.log(points[:, 0] + 0.01)) > 2 * points[:, 1] - 1

    assert only_piece(fitted(X, above(X))).kernel.coordinates.bends[0] > 2
