from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist

from activelearn.designs import make_design, separation, star_discrepancy
from activelearn.errors import ActiveLearnError


def clouds(rows, columns):
    """With ties, repeats and points on the faces."""
    values = st.sampled_from([0, 0.25, 0.5, 1]) | st.floats(0, 1)
    return arrays(float, st.tuples(st.integers(*rows), st.integers(*columns)), elements=values)


def every_box(points):
    boxes = np.array(list(product(*(np.unique([*values, 1]) for values in points.T))))
    closed = (points <= boxes[:, None]).all(axis=2).mean(axis=1)
    opened = (points < boxes[:, None]).all(axis=2).mean(axis=1)
    return max((closed - boxes.prod(axis=1)).max(), (boxes.prod(axis=1) - opened).max())


@settings(max_examples=80)
@given(clouds((1, 15), (1, 2)))
def test_star_discrepancy_is_exact_in_the_plane(points):
    assert star_discrepancy(points) == pytest.approx(every_box(points))


@settings(max_examples=15)
@given(clouds((1, 8), (3, 4)))
def test_star_discrepancy_is_a_close_lower_bound_above(points):
    assert 0.9 * every_box(points) <= star_discrepancy(points) <= every_box(points) + 1e-12


@pytest.mark.parametrize(("m", "d"), [(9, 1), (10, 2), (4, 3), (2, 6)])
def test_a_centred_grid_has_its_closed_forms(m, d):
    points = make_design("sukharev", m**d, d)
    assert star_discrepancy(points) == pytest.approx(1 - (1 - 0.5 / m) ** d)
    assert separation(points) == pytest.approx(1 / m)
    assert separation(points, walls=True) == pytest.approx(0.5 / m)


@settings(max_examples=30)
@given(clouds((2, 12), (1, 20)))
def test_separation_is_the_least_of_all_distances(points):
    least = pdist(points).min()
    assert separation(points) == pytest.approx(least)
    walls = np.minimum(points, 1 - points).min()
    assert separation(points, walls=True) == pytest.approx(min(least, walls))


def test_separation_finds_a_late_pair():
    points = make_design("halton", 900, 3)
    points[-1] = points[-2] + 1e-5
    assert separation(points) == pytest.approx(3**0.5 * 1e-5)


def test_one_point_is_separated_from_the_walls_alone():
    assert separation([[0.3, 0.9]], walls=True) == pytest.approx(0.1)
    with pytest.raises(ActiveLearnError, match="needs two"):
        separation([[0.3, 0.9]])


@pytest.mark.parametrize("measure", [separation, star_discrepancy])
@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([0.1, 0.2], "reshape"),
        ([[0.1], [-3]], r"points\[1, 0\] is -3"),
        ([[0.1], [np.nan]], "is nan"),
        (np.zeros((2, 21)), "limit is 20"),
        (np.zeros((100_001, 11)), "100,001 rows"),
    ],
)
def test_bad_points_are_named(measure, points, message):
    with pytest.raises(ActiveLearnError, match=message):
        measure(points)
