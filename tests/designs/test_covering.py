from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from activelearn.designs import cover, covering
from activelearn.errors import ActiveLearnError

LINE = np.linspace(0, 1, 401)[:, None]


def radius(cloud, points):
    return cdist(cloud, points).min(axis=1).max()


def rng(seed=0):
    return np.random.default_rng(seed)


def test_two_points_cover_a_line_from_its_quarters():
    assert np.sort(LINE[cover(LINE, 2, rng()), 0]) == pytest.approx([0.25, 0.75], abs=0.02)


def test_fixed_points_keep_their_share():
    assert LINE[cover(LINE, 1, rng(), fixed=[[0.0]]), 0] == pytest.approx(2 / 3, abs=0.02)


@given(st.integers(0, 1000), st.integers(1, 4), st.integers(0, 3))
def test_within_twice_the_best_radius(seed, n, placed):
    cloud, fixed = rng(seed).random((10, 2)), rng(seed + 1).random((placed, 2))
    best = min(radius(cloud, [*rows, *fixed]) for rows in combinations(cloud, n))
    assert radius(cloud, [*cloud[cover(cloud, n, rng(), fixed)], *fixed]) <= 2 * best


@given(st.integers(0, 1000), st.integers(0, 30))
def test_rows_are_distinct_and_repeats_come_last(seed, n):
    cloud = rng(seed).integers(0, 4, (30, 2)) / 3
    chosen = cover(cloud, n, rng(seed), fixed=cloud[:2])
    assert len(set(chosen)) == len(chosen) == n
    new = set(map(tuple, cloud)) - set(map(tuple, cloud[:2]))
    assert len(new & set(map(tuple, cloud[chosen[: len(new)]]))) == min(n, len(new))


def test_a_thinned_cloud_keeps_its_rare_rows(monkeypatch):
    monkeypatch.setattr(covering, "WORK", 100)
    cloud = np.vstack([np.zeros((1000, 2)), np.eye(2)])
    assert len(np.unique(cloud[cover(cloud, 3, rng())], axis=0)) == 3


def test_the_first_rows_visit_every_cluster():
    cloud = np.repeat(10 * np.eye(5), 40, axis=0) + rng().random((200, 5))
    assert set(cover(cloud, 20, rng())[:5] // 40) == set(range(5))


@pytest.mark.parametrize(
    ("n", "fixed", "message"),
    [(402, None, "from 0 to 401"), (2, [[0, 0]], "2 columns"), (2, [[np.nan]], r"fixed\[0, 0\]")],
)
def test_bad_requests_are_named(n, fixed, message):
    with pytest.raises(ActiveLearnError, match=message):
        cover(LINE, n, rng(), fixed)
