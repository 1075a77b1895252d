"""Studies on which a promise is easily too bold, or of no use."""

import numpy as np
import pytest
from scipy import stats
from scipy.stats import qmc

from activelearn import ActiveLearnError, Choice, Study

STAR = 1.414
COMPOSITE = [(-1, -1), (1, -1), (-1, 1), (1, 1), (-STAR, 0), (STAR, 0), (0, -STAR), (0, STAR)]
SQUARE = {"x": (0, 1), "z": (0, 1)}
NORMALS = {"a": stats.norm(0, 1), "b": stats.norm(0, 1)}


def told(space, points, answers, **options):
    study = Study(space, budget=len(points), **options)
    for point, answer in zip(points, answers, strict=True):
        study.add(dict(zip(space, point, strict=True)), answer)
    return study


def composite(values, limit):
    space, answers = dict.fromkeys("ab", (-STAR, STAR)), [{"y": y} for y in values]
    options = {"specs": [f"y > {limit}"], "level": {"pass": 0.9}}
    return told(space, COMPOSITE + [(0, 0)] * 5, answers, **options)


def even(count, dim=2, seed=0):
    return qmc.Halton(dim, rng=seed).random(count)


def assert_range_and_chance_agree(table, limit):
    straddles = (table.y_low < limit) & (table.y_high > limit)
    assert straddles.any()
    assert table.y_meets[straddles].between(0.024, 0.976).all()
    assert (table.y_meets[table.y_low > limit] > 0.974).all()
    assert (table.y_meets[table.y_high < limit] < 0.026).all()


def test_a_range_and_its_chance_agree():
    study = composite([29.5, 20, 29, 37, 31.5, 35.5, 20, 37.5, 30.5, 35, 30.5, 35.5, 34.5], 28)
    assert_range_and_chance_agree(study.predict_values(STAR * (2 * even(200) - 1)), 28)


def test_they_agree_where_a_number_jumps_and_is_set_aside():
    X = even(40)
    answers = [{"y": 10 * (x + z > 1) + x} for x, z in X]
    study = told(SQUARE, X, answers, specs=["y > 5"])
    assert study.summary().learned.set_aside == ("y",)
    assert_range_and_chance_agree(study.predict_values(even(300, seed=1)), 5)


def test_a_textbook_surface_has_a_window_within_the_books_contour():
    """Myers and Montgomery's yield. Scheffé's bands round their quadratic leave about 15%."""
    values = [76.5, 78, 77, 79.5, 75.6, 78.4, 77, 78.5, 79.9, 80.3, 80, 79.7, 79.8]
    window = composite(values, 78.5).window("pass")
    a, b = np.meshgrid(*window.ranges.values())
    fitted = 79.94 + 0.995 * a + 0.515 * b - 1.376 * a**2 - 1.001 * b**2 + 0.25 * a * b
    assert window.share > 0.1
    assert fitted.min() > 78.5 + stats.norm.ppf(0.9) * 0.266


@pytest.mark.usefixtures("few_samples")
@pytest.mark.parametrize(
    ("overload", "top"), [(9.9e37, 4.5), (np.inf, 4.5), (99, 5), (10, 4.5), (4.5, 4.5)]
)
def test_an_overload_counts_as_far_beyond_and_no_more(overload, top):
    def response(X):
        return 1 + 3 * X[:, 0] + 2 * X[:, 1] ** 2

    X, probes = even(30), even(2000, seed=1)
    values = np.where(response(X) > top, overload, response(X))
    assert overload in values
    study = told(SQUARE, X, [{"y": y} for y in values.tolist()], specs=["y < 3"])
    assert np.mean((study.predict(probes) == "pass") != (response(probes) < 3)) < 0.004


@pytest.mark.usefixtures("few_samples")
def test_no_promise_covers_a_measured_failure_until_a_repeat_clears_it():
    X, values = even(51), np.random.default_rng(0).normal(10, 0.3, 51)
    values[20], point = 30, dict(zip(SQUARE, X[20], strict=True))
    study = told(SQUARE, X, [{"y": y} for y in values], specs=["y < 20"])
    window = study.window("pass")
    assert window.share > 0.3
    assert not all(low <= point[name] <= high for name, (low, high) in window.ranges.items())
    assert study.probability("fail", at=point).high > 0.9
    study.add(point, {"y": 10.2})
    assert study.window("pass").share == 1


def test_scatter_without_a_level_gets_a_window_for_nine_in_ten():
    X = even(40)
    values = X[:, 0] + np.random.default_rng(0).normal(0, 0.1, 40)
    window = told(SQUARE, X, values.tolist(), threshold=0.4).window("above")
    assert window.level == 0.9
    assert "at least 90% of experiments" in str(window)
    assert 0.4 + 0.1 * stats.norm.ppf(0.9) < window.ranges["x"][0] < 0.8


@pytest.mark.usefixtures("few_samples")
@pytest.mark.parametrize("seed", range(3))
def test_noisy_labels_that_a_border_could_part_are_not_taken_for_exact_under_a_level(seed):
    X, rng = even(60, 4, seed), np.random.default_rng(seed)
    labels = X.sum(axis=1) + rng.normal(0, 0.15, 60) > 2
    study = told(dict.fromkeys("abcd", (0, 1)), X, labels.tolist(), level={True: 0.9})
    assert study.summary().learned.random


@pytest.mark.usefixtures("rough_model")
@pytest.mark.parametrize(("width", "least", "most"), [((1, 4), 5, 6), (stats.norm(2, 0.1), 4, 4.6)])
def test_beside_settings_calls_go_farther_into_the_tails(width, least, most):
    """That is where a second way to fail shows. `benchmarks/probabilities.py` measures the gain."""
    study = Study({"width": width, "load": stats.norm()}, budget=200, storage=False)
    assert least < max(abs(trial.params["load"]) for trial in study.ask(40)) < most


@pytest.mark.usefixtures("rough_model")
def test_holding_a_choice_finds_no_larger_box():
    space, shifts = SQUARE | {"kind": Choice(["p", "q", "r"])}, {"p": 0, "q": 0.5, "r": -0.4}
    points = [(x, z, "pqr"[int(3 * k)]) for x, z, k in even(24, 3)]
    study = told(space, points, [x + z + shifts[k] for x, z, k in points], threshold=1.2)
    share = study.window("above").share
    assert share > 0.1
    assert max(study.window("above", at={"kind": k}).share for k in "pq") / 3 <= share + 1e-3


@pytest.fixture(scope="module")
def correlated():
    X = 8 * even(16) - 4
    return told(NORMALS, X, X.sum(axis=1).tolist(), threshold=4, correlation={("a", "b"): 0.8})


PEARSON = 2 * np.sin(np.pi * 0.8 / 6)


@pytest.mark.parametrize(
    ("given", "truth"),
    [
        (stats.norm(0.1, 1), stats.norm(0.1, (2 + 2 * PEARSON) ** 0.5).sf(4)),
        (1.5, stats.norm(1.5 * PEARSON, (1 - PEARSON**2) ** 0.5).sf(2.5)),
    ],
)
def test_at_keeps_correlations_and_conditions_on_what_it_holds(correlated, given, truth):
    assert correlated.probability("above", at={"a": given}).value == pytest.approx(truth, rel=0.03)


def test_a_range_keeps_the_rank_correlation(correlated):
    a, b = (
        np.random.default_rng(0).multivariate_normal([0, 0], [[1, PEARSON], [PEARSON, 1]], 10**6).T
    )
    truth = np.mean(3 * stats.norm.cdf(a) + b > 4)
    assert correlated.probability("above", at={"a": (0, 3)}).value == pytest.approx(truth, rel=0.04)


def test_what_lies_outside_the_map_may_be_any_outcome():
    X = even(12)
    study = told(SQUARE, X, (X[:, 0] + 5).tolist(), threshold=0)
    at = {"x": stats.norm(0.9, 0.1)}
    assert study.probability("below", at=at).high == pytest.approx(stats.norm.sf(1), rel=0.02)
    assert study.probability("above", at=at).low == pytest.approx(stats.norm.cdf(1), rel=0.02)
    assert "lie outside what was mapped" in str(study.probability("below", at=at))


def test_cases_that_crash_the_solver_may_be_any_outcome():
    def solver(a, b):
        if b > stats.norm.isf(0.017):
            raise RuntimeError("diverged")
        return 3.5 - a

    study = Study(NORMALS, budget=30, threshold=0)
    study.run(solver, progress=False)
    found = study.probability("below")
    assert found.low < stats.norm.sf(3.5) < 0.017 < found.high < 0.3


@pytest.mark.parametrize("given", [0.7, (0.2, 0.6), stats.norm(0.5, 0.1)])
def test_a_fixed_parameter_takes_no_other_value(given):
    points = [(x, 0.5) for x in np.linspace(0, 1, 8)]
    study = told(SQUARE | {"z": 0.5}, points, [x for x, _ in points], threshold=0.5)
    with pytest.raises(ActiveLearnError, match="fixes it at 0.5"):
        study.probability("above", at={"z": given})
