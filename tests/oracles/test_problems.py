import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from oracles.problems import Problem, hard, simple

BOX = {"name": "plate", "bounds": {"a": (0, 10), "b": (-5, 5)}, "budget": 20, "source": "a test"}


def difference(points):
    return points[:, 0] - points[:, 1]


PLATE = Problem(**BOX, response=difference, threshold=3)


def test_a_response_is_above_only_past_its_threshold():
    assert PLATE.label([[9, 1], [4, 1], [1, 4]]).tolist() == ["above", "below", "below"]
    assert PLATE(b=1, a=9) == "above"


def test_a_problem_may_name_its_own_outcomes():
    problem = Problem(**BOX, classify=lambda points: (points[:, 0] // 4).astype(int))
    assert problem.label([[1, 0], [5, 0], [9, 0]]).tolist() == [0, 1, 2]
    assert type(problem(a=5, b=0)) is int


def test_a_problem_is_frozen_and_hashable():
    assert {PLATE: 1}[pickle.loads(pickle.dumps(PLATE))] == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        PLATE.budget = 5


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: PLATE(a=1), "takes a, b, but was given a"),
        (lambda: PLATE(a=1, b=2, c=3), "given a, b, c"),
        (lambda: PLATE.label([1, 2]), "a row per point"),
        (lambda: PLATE.label([[1, 2, 3]]), "columns a, b"),
        (lambda: PLATE.label([[1, 2], [1, np.nan]]), r"points\[1\]"),
        (lambda: Problem(**BOX), "either classify"),
        (lambda: Problem(**BOX, response=difference), "with threshold"),
        (lambda: dataclasses.replace(PLATE, classify=difference), "either classify"),
        (lambda: dataclasses.replace(PLATE, bounds={"a": (2, 1)}), "bounds of a"),
        (lambda: simple(1), "dim is 1"),
        (lambda: hard(9), "from 2 to 8"),
        (lambda: hard(2, 0.5), "seed is 0.5"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.sampled_from([simple, hard]), st.integers(2, 8), st.integers(0, 2**32))
def test_generated_problems_are_balanced_seeded_and_picklable(generate, dim, seed):
    points = np.random.default_rng(0).random((2000, dim))
    problem = generate(dim, seed)
    labels = problem.label(points)
    assert 0.3 < np.mean(labels == "above") < 0.7
    assert (pickle.loads(pickle.dumps(generate(dim, seed))).label(points) == labels).all()
    assert (generate(dim, seed + 1).label(points) != labels).any()
    assert problem(**dict(zip(problem.bounds, points[0], strict=True))) == labels[0]


def on_grid(problem, side):
    shape = (side,) * len(problem.bounds)
    points = np.indices(shape).reshape(len(shape), -1).T / (side - 1)
    return (problem.label(points) == "above").reshape(shape)


def large_components(above):
    numbers, _ = ndimage.label(above)
    return np.sum(np.bincount(numbers.ravel())[1:] > 0.01 * above.size)


@pytest.mark.parametrize(("dim", "side"), [(2, 80), (3, 30)])
def test_flood_fill_finds_one_simple_region_and_several_hard_ones(dim, side):
    for seed in range(6):
        assert large_components(on_grid(simple(dim, seed), side)) == 1
        assert 3 <= large_components(on_grid(hard(dim, seed), side)) <= 6


def groups_in_sight(problem):
    """Join points "above" if the whole segment between them is, and count the large groups."""
    points = np.random.default_rng(0).random((200, len(problem.bounds)))
    points = points[problem.label(points) == "above"][:50]
    first, second = np.triu_indices(len(points), 1)
    joined = np.zeros((len(points), len(points)), dtype=bool)
    for share in np.linspace(0, 1, 50):
        inside = problem.label(share * points[first] + (1 - share) * points[second]) == "above"
        first, second = first[inside], second[inside]
    joined[first, second] = True
    return np.sum(np.bincount(connected_components(joined, directed=False)[1]) >= 3)


@pytest.mark.parametrize("dim", range(4, 9))
def test_hard_regions_stay_apart_in_many_dimensions(dim):
    for seed in range(2):
        assert groups_in_sight(simple(dim, seed)) == 1
        assert groups_in_sight(hard(dim, seed)) >= 3


def test_hard_boundaries_turn_more_often_than_simple_ones():
    def turns(problem):
        line = np.linspace([0, 0], [1, 1], 400)
        return np.count_nonzero(np.diff(np.sign(np.diff(problem.response(line)))))

    smooth, wavy = ([turns(generate(2, seed)) for seed in range(20)] for generate in (simple, hard))
    assert np.median(smooth) == 1
    assert np.median(wavy) >= 4


def test_importing_oracles_loads_no_problems():
    code = "import sys, oracles; print({'oracles.problems', 'numpy', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
