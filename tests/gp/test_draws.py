import numpy as np
import pytest
from scipy.stats import multivariate_normal

from activelearn import gp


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
