"""The generated families, the textbook laws and the random problems, against known values."""

import pickle

import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import brentq

from oracles.problems import RANDOM, SCIENCE, drawn
from oracles.problems.families import FAMILIES


def spread(problem, n=2000):
    low, high = np.transpose(list(problem.bounds.values()))
    return np.random.default_rng(0).uniform(low, high, (n, len(low)))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_draw_has_a_boundary_differs_from_the_next_and_can_be_pickled(family):
    for draw in range(4):
        problem, other = drawn(family, draw), drawn(family, draw + 4)
        points = spread(problem)
        labels = problem.label(points)
        assert np.unique(labels, return_counts=True)[1].max() < 0.99 * len(points)
        assert (pickle.loads(pickle.dumps(problem)).label(points) == labels).all()
        assert (other.label(points) != labels).any()
        assert problem(**dict(zip(problem.bounds, points[0], strict=True))) == labels[0]


def test_islands_lie_apart_from_the_mainland():
    grid = np.indices((80, 80)).reshape(2, -1).T / 79
    for draw in range(8):
        land = drawn("islands", draw).label(grid).reshape(80, 80) == "above"
        assert ndimage.label(land)[1] > 1


@pytest.mark.parametrize("problem", [*SCIENCE.values(), *RANDOM.values()], ids=lambda p: p.name)
def test_no_outcome_fills_the_space(problem):
    counts = np.unique(problem.label(spread(problem)), return_counts=True)[1]
    assert counts.max() < 0.92 * counts.sum()


@pytest.mark.parametrize(
    ("name", "point", "expected"),
    [
        ("pipe", [0.5, 10, 20], 32 * 0.02 * 0.5 / 0.01**2 / 1000),  # Hagen and Poiseuille
        ("strut", [3000, 10, 1, 300], np.pi**2 * 70 * np.pi * 10**3 / 3000**2),  # Euler
        ("epidemic", [2, 0, 0], brentq(lambda z: z - 1 + np.exp(-2 * z), 0.1, 1)),
        ("titration", [0.1, 0.05, 6], 6),  # half way, the pH is the pKa
        ("coating", [0, 0], (0.52 / 2.52) ** 2),  # Fresnel
        ("coating", [550 / 4 / 1.38, 0], ((1.52 - 1.38**2) / (1.52 + 1.38**2)) ** 2),
        ("absorber", [0.8, 1, 0, 0.1], 1 / (1 - 0.8**2)),  # with no mass on it
    ],
)
def test_laws_give_their_textbook_values(name, point, expected):
    assert SCIENCE[name].response(np.array([point], float))[0] == pytest.approx(expected, rel=1e-3)


def test_a_shock_detaches_at_23_degrees_at_mach_2():
    assert SCIENCE["shock"].label([[2, 22.9], [2, 23.1]]).tolist() == ["attached", "detached"]


def test_chatter_needs_a_depth_of_2_zeta_times_1_plus_zeta():
    points = np.column_stack([np.linspace(0.3, 1.4, 2000), np.full(2000, 2 * 0.05 * 1.05)])
    assert SCIENCE["chatter"].response(points).max() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("problem", RANDOM.values(), ids=RANDOM)
def test_experiments_pass_as_often_as_the_chance_says(problem):
    points, rng = spread(problem), np.random.default_rng(1)
    chances = problem.chance(points)
    row = np.argmin(np.abs(chances - problem.level))
    params = dict(zip(problem.bounds, points[row], strict=True))
    passes = [[problem.experiment(params, rng) == "pass" for _ in range(600)]]
    if problem.has_values:
        answers = [problem.experiment(params, rng, values=True) for _ in range(600)]
        passes.append([all(eval(spec, {}, each) for spec in problem.specs) for each in answers])
    tolerance = 4 * np.sqrt(chances[row] * (1 - chances[row]) / 600)
    assert np.mean(passes, axis=1) == pytest.approx(chances[row], abs=tolerance)
