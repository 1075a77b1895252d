from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from activelearn.designs import dispersion, largest_empty_ball
from activelearn.designs.holes import all_holes
from activelearn.errors import ActiveLearnError


def grid(values, d):
    return np.array(list(product(values, repeat=d)))


def brute_force(points):
    """Try every meeting of d planes among the bisectors and the faces."""
    d = points.shape[1]
    planes = [np.append(axis, side) for axis in np.eye(d) for side in (0, 1)]
    planes += [np.append(2 * (p - q), p @ p - q @ q) for p, q in combinations(points, 2)]
    systems = np.array(list(combinations(planes, d)))
    systems = systems[np.abs(np.linalg.det(systems[:, :, :d])) > 1e-12]
    places = np.linalg.solve(systems[:, :, :d], systems[:, :, d:])[:, :, 0]
    return cdist(np.clip(places, 0, 1), points).min(axis=1).max()


@pytest.mark.parametrize(("d", "k"), [(1, 1), (1, 7), (2, 2), (2, 30), (3, 6), (4, 4), (8, 2)])
def test_grids_have_half_a_cell_diagonal(d, k):
    half_diagonal = pytest.approx(np.sqrt(d) / (2 * k), abs=1e-8)
    assert dispersion(grid((np.arange(k) + 0.5) / k, d)) == half_diagonal
    assert dispersion(grid(np.linspace(0, 1, k + 1), d)) == half_diagonal


def test_body_centred_cubic_lattice():
    points = np.vstack([grid(np.linspace(0, 1, 5), 3), grid((np.arange(4) + 0.5) / 4, 3)])
    assert dispersion(points) == pytest.approx(np.sqrt(5) / 16, abs=1e-8)


@pytest.mark.parametrize("d", [1, 2, 4, 7, 20])
@pytest.mark.parametrize("place", [0.0, 0.3, -2.0, -1e6])
def test_one_point_is_farthest_from_the_opposite_corner(d, place):
    centre, radius = largest_empty_ball(np.full((3, d), place))
    assert centre == pytest.approx(np.ones(d), abs=1e-8)
    assert radius == pytest.approx(np.sqrt(d) * (1 - place))


def test_collinear_points():
    points = np.column_stack([np.linspace(0, 1, 11), np.full(11, 0.5)])
    assert dispersion(points) == pytest.approx(np.hypot(0.05, 0.5), abs=1e-8)


def test_a_far_point_changes_nothing():
    points = np.random.default_rng(0).random((20, 3))
    assert dispersion([*points, [1e12, 0, -1e9]]) == pytest.approx(dispersion(points), abs=1e-8)


COORDINATES = st.sampled_from([0.0, 0.25, 0.5, 0.5 + 1e-9, 1.0]) | st.floats(-1, 2)


@settings(max_examples=100)
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 6), st.integers(1, 4)),
        elements=COORDINATES,
        fill=st.nothing(),
    )
)
def test_agrees_with_brute_force(points):
    centre, radius = largest_empty_ball(points)
    assert radius == pytest.approx(brute_force(points), abs=1e-7)
    assert ((centre >= 0) & (centre <= 1)).all()
    assert cdist([centre], points).min() == pytest.approx(radius, abs=1e-7)


@pytest.mark.parametrize(("n", "d"), [(400, 5), (80, 6), (20, 8)])
def test_the_lower_bound_is_tight(n, d):
    points = np.random.default_rng(n).random((n, d))
    exact = cdist(all_holes(points)[0], points).min(axis=1).max()
    assert 0.99 * exact <= dispersion(points) <= exact + 1e-8


def test_the_search_finds_a_hole_far_from_the_faces():
    points = grid([0, 0.5, 1], 6)
    hollow = points[np.abs(points - 0.5).sum(axis=1) > 1]
    assert dispersion(hollow) == pytest.approx(np.sqrt(3) / 2)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([0.1, 0.2], "reshape"),
        (np.empty((0, 2)), "at least one point"),
        ([[0.1, 0.2], [0.3, np.nan]], r"points\[1, 1\] is nan"),
        ([[np.inf]], "is inf"),
        ([[0.1], [0.2, 0.3]], "one length"),
        ([["a"]], "numbers"),
        (np.zeros((2, 21)), "limit is 20"),
        (np.zeros((1_000_001, 1)), "limit is 1,000,000"),
    ],
)
def test_bad_points_are_named(points, message):
    with pytest.raises(ActiveLearnError, match=message):
        dispersion(points)
