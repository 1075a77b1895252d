import numpy as np
import pytest
from scipy.stats import multivariate_normal

from activelearn import gp
from activelearn.gp.posterior.truncation import normals_within


def posterior_of(kind):
    rng = np.random.default_rng(3)
    X = rng.random((24, 2))
    values = np.sin(4 * X[:, 0]) + X[:, 1] + (kind == "numbers") * rng.normal(0, 0.1, len(X))
    met = values > 0.9
    number = gp.Measured(X, values, (gp.Bound(0, 0.9, 1, met),))
    return gp.fit(gp.Observations(X, met.astype(int), (number,) * (kind == "numbers"))).posterior


@pytest.mark.parametrize("kind", ["labels", "numbers"])
def test_draws_agree_with_the_posterior_at_each_point_and_repeat(kind):
    posterior, X = posterior_of(kind), np.random.default_rng(0).random((200, 2))
    chances = gp.Draws(posterior, X[:20], 2000).chances(X)
    assert chances.mean(axis=0) == pytest.approx(posterior.chances(X), abs=0.05)
    assert np.array_equal(chances, gp.Draws(posterior, X[:20], 2000).chances(X))


def test_two_signs_agree_as_often_as_the_bivariate_normal_says():
    posterior, X = posterior_of("labels").single(), np.random.default_rng(0).random((400, 2))
    (piece,), draws = posterior.pieces, gp.Draws(posterior, X, 4000)
    mean, sd = piece.settled(X)
    pair = np.argsort(np.abs(mean / sd))[:6].reshape(3, 2)
    for rows in pair:
        at = piece.moments(X[rows])
        correlation = piece.covariance(at, at) / np.outer(at.sd, at.sd)
        expected = multivariate_normal(cov=correlation).cdf((mean / sd)[rows])
        first, second = (draws.labels(X[[row]]) for row in rows)  # in separate calls
        assert np.mean(first & second) == pytest.approx(expected, abs=0.03)


def test_normals_within_walls_agree_with_rejection():
    rng = np.random.default_rng(0)
    walls, offsets = rng.normal(size=(6, 3)), np.full(6, 1.2)
    free = rng.normal(size=(100_000, 3))
    kept = free[(free @ walls.T + offsets > 0).all(axis=1)]
    found = normals_within(walls, offsets, 4000, rng)
    assert (found @ walls.T + offsets > -1e-9).all()
    assert found.mean(axis=0) == pytest.approx(kept.mean(axis=0), abs=0.05)
    assert found.std(axis=0) == pytest.approx(kept.std(axis=0), abs=0.05)


def test_truncated_draws_keep_every_exact_label():
    posterior = posterior_of("labels").single()
    data = posterior.fits[0].data
    draws = gp.Draws(posterior, data.X, 300, widen=2, truncated=True)
    assert (draws.labels(data.X) == (data.y > 0)).all()
