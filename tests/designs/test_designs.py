import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from activelearn.designs import DESIGNS, SEQUENCES, dispersion, make_design, minimax, seed_design
from activelearn.designs.lattices import Lattice, best_grid
from activelearn.errors import ActiveLearnError


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    monkeypatch.setattr(minimax, "EFFORT", 2e5)


def assert_design(points, n, d):
    assert points.shape == (n, d)
    assert ((points >= 0) & (points <= 1)).all()
    assert (pdist(points) > 1e-6).all()


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize(("n", "d"), [(0, 2), (1, 3), (5, 1), (2, 4), (7, 2), (3, 20)])
def test_designs_are_distinct_points_in_the_cube(name, n, d):
    assert_design(make_design(name, n, d), n, d)


@settings(max_examples=12)
@given(st.integers(1, 40), st.integers(1, 20), st.integers(0, 2**70))
def test_seed_designs_are_distinct_points_in_the_cube(n, d, seed):
    assert_design(seed_design("minimax", n, d, seed), n, d)


@pytest.mark.parametrize("name", DESIGNS)
def test_the_seed_decides_the_design(name):
    first = make_design(name, 7, 2, seed=1)
    assert np.array_equal(first, make_design(name, 7, 2, seed=1))
    assert not np.array_equal(first, make_design(name, 7, 2, seed=2))


def test_changing_a_seed_design_leaves_the_next_one_whole():
    points = seed_design("minimax", 5, 2, 0)
    kept = points.copy()
    points[:] = 0
    assert np.array_equal(seed_design("minimax", 5, 2, 0), kept)


@pytest.mark.parametrize("name", SEQUENCES)
def test_sequences_extend(name):
    assert np.array_equal(make_design(name, 37, 3, 5)[:11], make_design(name, 11, 3, 5))


@pytest.mark.parametrize(("name", "rows", "columns"), [("sobol", 4, 8), ("halton", 4, 9)])
def test_sequences_put_a_point_in_each_elementary_box(name, rows, columns):
    boxes = (make_design(name, rows * columns, 2) * [rows, columns]).astype(int)
    assert len(np.unique(boxes, axis=0)) == rows * columns


@pytest.mark.parametrize(
    ("n", "d", "radius"),
    [(5, 1, 0.1), (1, 9, 1.5), (2, 2, 5**0.5 / 4), (3, 2, 65**0.5 / 16), (4, 2, 2**0.5 / 4)],
)
def test_minimax_finds_the_proven_optima(n, d, radius):
    assert dispersion(make_design("minimax", n, d)) == pytest.approx(radius, rel=2e-3)


@pytest.mark.parametrize(("n", "d"), [(100, 2), (64, 3), (81, 4), (44, 7)])
def test_minimax_covers_closer_than_grids_and_sequences(n, d):
    rivals = [best_grid(n, d), *(make_design(name, n, d) for name in SEQUENCES)]
    points = make_design("minimax", n, d)
    assert_design(points, n, d)
    assert dispersion(points) < min(map(dispersion, rivals))


def test_minimax_uses_a_point_that_a_grid_cannot(monkeypatch):
    monkeypatch.setattr(minimax, "EFFORT", 1e6)
    assert dispersion(make_design("minimax", 17, 5)) < 0.999 * dispersion(best_grid(17, 5))


@pytest.mark.parametrize(("n", "d"), [(16, 4), (32, 8), (40, 20)])
def test_seed_designs_span_every_axis(n, d):
    values = np.sort(seed_design("minimax", n, d, 0), axis=0)
    assert np.abs(values - (np.arange(n)[:, None] + 0.5) / n).max() <= minimax.AXIS_SLACK
    assert np.diff(values, axis=0).min() > 1e-3


def test_each_row_is_the_farthest_from_those_before_it():
    points = seed_design("minimax", 30, 2, 0)
    for k in range(1, 30):
        gaps = cdist(points[k:], points[:k]).min(axis=1)
        assert gaps[0] == pytest.approx(gaps.max())


@given(
    st.sampled_from(["grid", "body-centred", "chequered"]),
    st.lists(st.integers(2, 7), min_size=2, max_size=4),
    st.integers(0, 1),
)
def test_lattices_count_their_points(kind, layers, parity):
    lattice = Lattice(kind, tuple(layers), parity, (0.25,) * len(layers))
    assert_design(lattice.points(), lattice.size(), len(layers))


@pytest.mark.parametrize("make", [make_design, seed_design])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sobel", 4, 2), "Did you mean 'sobol'"),
        ((["sobol"], 4, 2), "no design"),
        (("sobol", -1, 2), "not -1"),
        (("sobol", 2.5, 2), "not 2.5"),
        (("minimax", 20_001, 2), "to 20,000"),
        (("sobol", 4, 21), "from 1 to 20"),
        (("sobol", 4, 2, None), "seed must be"),
    ],
)
def test_bad_requests_are_named(make, arguments, message):
    with pytest.raises(ActiveLearnError, match=message):
        make(*arguments)
