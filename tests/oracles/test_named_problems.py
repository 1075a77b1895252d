import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from activelearn import Study
from oracles import Noisy
from oracles.problems import PROBLEMS


def sample(problem, n):
    low, high = np.array(list(problem.bounds.values())).T
    return np.random.default_rng(0).uniform(low, high, (n, len(low)))


@pytest.mark.parametrize(
    ("name", "point", "published"),
    [
        ("branin", (-math.pi, 12.275), 0.397887),
        ("branin", (9.42478, 2.475), 0.397887),
        ("himmelblau", (3, 2), 0),
        ("himmelblau", (-2.805118, 3.131312), 0),
        ("himmelblau", (-0.270845, -0.923039), 181.6165),
        ("hartmann3", (0.114614, 0.555649, 0.852547), 3.86278),
        ("hartmann6", (0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573), 3.32237),
    ],
)
def test_published_extremes(name, point, published):
    assert PROBLEMS[name].response(np.array([point]))[0] == pytest.approx(published, abs=1e-4)


def test_ishigami_has_its_known_mean_and_variance():
    values = PROBLEMS["ishigami"].response(sample(PROBLEMS["ishigami"], 400_000))
    assert (values.mean(), values.var()) == pytest.approx((3.5, 13.8446), rel=0.01)


def test_four_branch_fails_as_often_as_echard_reports():
    points = np.random.default_rng(0).normal(size=(1_000_000, 2))
    assert np.mean(PROBLEMS["four_branch"].response(points) < 0) == pytest.approx(4.42e-3, rel=0.05)


def test_oscillator_fails_as_often_as_echard_reports():
    means, spreads = [1, 1, 0.1, 0.5, 1, 1], [0.05, 0.1, 0.01, 0.05, 0.2, 0.2]
    points = np.random.default_rng(0).normal(means, spreads, (300_000, 6))
    assert np.mean(PROBLEMS["oscillator"].response(points) < 0) == pytest.approx(2.85e-2, rel=0.04)


def test_pid_agrees_with_the_poles():
    points = sample(PROBLEMS["pid"], 300)
    stable = [np.roots([1, 3, 3 + kd, 1 + kp, ki]).real.max() < 0 for kp, ki, kd in points]
    assert (PROBLEMS["pid"].label(points) == "stable").tolist() == stable


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_each_has_a_boundary_and_travels(problem):
    points = sample(problem, 500)
    labels = pickle.loads(pickle.dumps(problem)).label(points)
    assert len(set(labels)) == (4 if problem.name == "eutectic" else 2)
    assert problem(**dict(zip(problem.bounds, points[0], strict=True))) == labels[0]


@pytest.mark.parametrize("name", ["disc", "specifications"])
def test_values_mean_the_same_as_labels(name):
    problem = PROBLEMS[name]
    study = Study(problem.bounds, budget=5, threshold=problem.threshold, specs=problem.specs)
    for point in sample(problem, 150):
        params = dict(zip(problem.bounds, point, strict=True))
        assert study.add(params, problem.value(**params)).label == problem(**params)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.floats(0, 1), st.integers(0, 99))
def test_noise_has_its_rate_and_is_repeatable(rate, seed):
    noisy = Noisy(lambda x: "a", rate, "abc", seed=seed)
    answers = [noisy(x=x) for x in range(1500)]
    for other in "bc":
        assert answers.count(other) / 1500 == pytest.approx(rate / 2, abs=0.05)
    assert [noisy(x=float(x)) for x in range(50)] == answers[:50]


def test_noise_makes_no_label_of_an_error():
    assert Noisy(lambda x: None, 1, "ab")(x=0) is None
    with pytest.raises(ValueError, match="rate is 10"):
        Noisy(print, 10, "ab")
