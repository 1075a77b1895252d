import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from activelearn.designs import dispersion, make_design, spring
from activelearn.errors import ActiveLearnError

clouds = st.builds(
    make_design, st.just("random"), st.integers(1, 25), st.integers(1, 4), st.integers(0, 999)
)


@settings(max_examples=25)
@given(clouds)
def test_a_full_step_is_the_papers_pseudocode(points):
    n, d = points.shape
    threshold, expected = 1 / n ** (1 / d), points.copy()
    for row, x in enumerate(points):
        for y in points:
            if (distance := np.linalg.norm(x - y)) < threshold:
                expected[row] += (2 * threshold - distance) / (2 * threshold) * (x - y)
    expected = expected.clip(threshold / 4, 1 - threshold / 4)
    firsts = np.unique(expected, axis=0, return_index=True)[1]  # twins are parted
    moved = spring(points, rounds=1, step=1, edge_rule=False)
    assert moved[firsts] == pytest.approx(expected[firsts])


@settings(max_examples=15)
@given(clouds, st.sampled_from([0.2, 1]))
def test_one_round_at_a_time_follows_the_same_path(points, step):
    given_points, traced = points.copy(), points
    for _ in range(12):
        traced = spring(traced, rounds=1, step=step)
    assert np.array_equal(traced, spring(np.asfortranarray(points), rounds=12, step=step))
    assert np.array_equal(points, given_points)


@pytest.mark.parametrize(("crowd", "sent"), [(3, 0), (4, 1), (7, 1)])
def test_a_crowded_edge_sends_one_point_to_the_middle(crowd, sent):
    points = np.column_stack([np.linspace(0.2, 0.8, 9), np.where(np.arange(9) < crowd, 0, 0.8)])
    ruled, free = (spring(points, rounds=1, edge_rule=rule) for rule in (True, False))
    changed = (ruled != free).any(axis=1)
    assert changed.sum() == changed[:crowd].sum() == sent
    assert (np.abs(ruled[changed] - 0.5) <= 0.25).all()


@pytest.mark.parametrize("name", ["random", "halton"])
def test_springs_close_holes(name):
    points = make_design(name, 100, 2)
    assert dispersion(spring(points)) < 0.85 * dispersion(points)


def test_equal_points_part():
    assert pdist(spring(np.zeros((6, 2)))).min() > 0.1


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[0.5, 20]], {}, r"points\[0, 1\] is 20.0. Scale"),
        (np.empty((0, 2)), {}, "0 rows"),
        (np.zeros((20_001, 2)), {}, "to 20,000"),
        (np.zeros((4000, 2)), {}, "7,998,000 pairs"),
        ([[0.5]], {"rounds": -1}, "rounds must"),
        ([[0.5]], {"step": float("nan")}, "not nan"),
        ([[0.5]], {"step": "1"}, "step must"),
        ([[0.5]], {"edge_rule": "no"}, "True or False"),
    ],
)
def test_bad_requests_are_named(points, options, message):
    with pytest.raises(ActiveLearnError, match=message):
        spring(points, **options)
