import json

import numpy as np
import pytest

from activelearn import gp
from activelearn.designs import make_design
from activelearn.gp import updating
from activelearn.gp.posterior import Border, Posterior
from activelearn.gp.regions import Region
from activelearn.models import make_model

X = make_design("sobol", 200, 2)
PROBES = make_design("random", 4000, 2)


def fitted(X, y, memo=None):
    model = make_model("bayes")
    posterior, model.memo_ = gp.fit(gp.Observations(X, np.asarray(y, dtype=int)), memo)
    model.adopt(posterior)
    return model


def only_piece(model):
    (latent,) = model.posterior_.pieces
    return latent


def test_an_axis_that_does_not_matter_gets_the_longer_scale():
    scales = only_piece(fitted(X, np.sin(9 * X[:, 0]) > 0)).kernel.scales
    assert scales[1] > 3 * scales[0]


def test_noise_is_found_where_it_is_and_only_there():
    clean = X[:, 1] > 0.3 + 0.4 * X[:, 0] ** 2
    noisy = fitted(X, clean ^ (np.random.default_rng(0).random(200) < 0.12))
    assert only_piece(fitted(X, clean)).exact
    assert 0.05 < only_piece(noisy).flip < 0.2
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
    assert again.proba_cube(PROBES) == pytest.approx(first.proba_cube(PROBES), abs=1e-4)


def test_many_results_are_fitted_through_those_near_the_border(monkeypatch):
    for name, size in {"FIRST_LOOK": 30, "TUNED_ON": 50, "STAGE": 40, "FITTED_ON": 130}.items():
        monkeypatch.setattr(updating, name, size)
    y = PROBES[:, 1] > 0.5 + 0.2 * np.sin(6 * PROBES[:, 0])
    model = fitted(PROBES, y)
    assert len(model.posterior_.fits[0].data) <= 130
    assert np.mean(model.predict_cube(PROBES) != y) < 0.002


def test_a_border_matters_where_one_of_its_classes_leads_whatever_the_other_does():
    fits = tuple(fitted(X[:20], X[:20, 0] > 0.5).posterior_.fits)
    posterior = Posterior(
        3, tuple(Border(i, j, Region(), fits) for i, j in [(0, 1), (0, 2), (1, 2)])
    )
    # Class 0 beats class 2, which beats class 1. So the map shows 0 only if 0 beats 1.
    assert posterior.relevance(np.array([[0.0], [9.0], [-9.0]]))[0, 0] == pytest.approx(1)
