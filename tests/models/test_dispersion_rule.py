from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from activelearn.models import make_model


def grid(side, d=2):
    return np.array(list(product(np.linspace(0, 1, side), repeat=d)))


def rings(X, width):
    """A central ball and shells around it, of three classes; the last reaches the corners."""
    return np.digitize(np.linalg.norm(X, axis=1), [width, 2 * width])


@given(st.integers(0, 10_000), st.integers(1, 3), st.floats(0, 0.04))
def test_it_is_never_wrong_where_it_is_certain(seed, d, slack):
    rng = np.random.default_rng(seed)
    X = np.vstack([grid(9, d), rng.random((30, d))])
    radius = np.sqrt(d) / 16  # the grid's dispersion, which more points can only lower
    width = 2.01 * radius + slack
    model = make_model("dispersion-rule").fit(X, rings(X, width))
    probes = rng.random((2000, d))
    certain = model.certain(probes)
    assert model.dispersion_ <= radius + 1e-8
    assert 0 < certain.sum() < len(probes)
    assert (model.predict(probes) == rings(probes, width))[certain].all()
    assert (certain == (model.predict_proba(probes).max(axis=1) == 1)).all()


def test_certainty_is_the_papers_rule():
    X, probes = grid(11), np.random.default_rng(0).random((3000, 2))
    y = rings(X, 0.6) == 0
    far = [cdist(probes, X[y == side]).min(axis=1) >= 2 * 0.05 * 2**0.5 for side in (False, True)]
    assert (make_model("dispersion-rule").fit(X, y).certain(probes) == (far[0] | far[1])).all()


def test_error_and_doubt_fall_in_proportion_to_the_dispersion():
    probes = np.random.default_rng(0).random((40_000, 2))

    def disc(X):
        return np.linalg.norm(X - [0.48, 0.53], axis=1) < 0.3

    rows = []
    for side in (12, 24, 48, 96):
        model = make_model("dispersion-rule").fit(grid(side), disc(grid(side)))
        error, doubt = 1 - model.score(probes, disc(probes)), 1 - model.certain(probes).mean()
        assert error < doubt < 4 * model.dispersion_ * 2 * np.pi * 0.3  # the proof's band
        rows.append((model.dispersion_, error, doubt))
    logs = np.log(rows)
    assert np.polyfit(logs[:, 0], logs[:, 1:], 1)[0] == pytest.approx([1, 1], abs=0.15)


@pytest.mark.parametrize("edge", [0.5, 2])
def test_nothing_is_certain_beyond_the_samples(edge):
    model = make_model("dispersion-rule").fit(grid(9), grid(9)[:, 0] > edge)
    assert list(model.certain([[0, 0.5], [-0.01, 0.5], [9, 9]])) == [True, False, False]


def test_nothing_is_certain_with_too_many_columns_to_measure():
    X = np.random.default_rng(0).random((30, 25))
    model = make_model("dispersion-rule").fit(X, X[:, 0] > 0.5)
    assert model.score(X, X[:, 0] > 0.5) == 1
    assert not model.certain(X).any()
