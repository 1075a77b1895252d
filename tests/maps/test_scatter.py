"""Random outcomes, held against chances that are known in closed form."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, softmax
from spending import spend

from activelearn import ActiveLearnError, Study, sheets
from activelearn.report import findings
from activelearn.study import snapshot_of

LINE, SQUARE = {"x": (0, 1)}, {"x": (0, 1), "y": (0, 1)}


def told(points, answers, **options):
    space = dict.fromkeys("xyz"[: points.shape[1]], (0, 1))
    study = Study(space, budget=9, **options)
    for point, answer in zip(points.tolist(), answers, strict=True):
        study.add(dict(zip(space, point, strict=True)), answer)
    return study


def wave(rng):
    """A random smooth function on the square."""
    slope, turn, phase = rng.normal(size=2), 3 * rng.normal(size=2), rng.uniform(0, 6)
    return lambda X: (X - 0.5) @ slope / np.hypot(*slope) + 0.15 * np.sin(X @ turn + phase)


@pytest.mark.parametrize("numbers", [False, True])
def test_stated_chances_come_true_on_random_problems(numbers):
    said, true, inside = [], [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        f, sd, X, new = wave(rng), rng.uniform(0.1, 0.25), rng.random((60, 2)), rng.random((500, 2))
        values = f(X) + rng.normal(0, sd, len(X))
        study = told(X, values, threshold=0) if numbers else told(X, (values > 0).tolist())
        said.append(study.predict_proba(new)[:, study.classes.index("above" if numbers else True)])
        true.append(ndtr(f(new) / sd))
        if numbers:
            table = study.predict_values(new)
            assert np.allclose(table.value_meets, said[-1], atol=1e-6)
            low, high = (ndtr((table[end] - f(new)) / sd) for end in ("value_low", "value_high"))
            inside.append(np.mean(high - low))
    said, true = np.concatenate(said), np.concatenate(true)
    for band in range(5):
        rows = np.digitize(said, [0.05, 0.3, 0.7, 0.95]) == band
        assert said[rows].mean() == pytest.approx(true[rows].mean(), abs=0.08 if band % 4 else 0.03)
    assert not numbers or 0.92 <= np.mean(inside) <= 0.98


@pytest.mark.parametrize("seed", [7, 11])
def test_noisy_labels_do_not_make_a_wavy_boundary_surely_flat(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((60, 2))
    labels = X[:, 0] - 0.5 + 0.12 * np.sin(7 * X[:, 1]) + rng.normal(0, 0.12, 60) > 0
    posterior = snapshot_of(told(X, labels.tolist(), level={True: 0.9})).map.classifier.posterior
    components = posterior.conditions[0].components
    assert posterior.noisy
    assert sum(each.weight for each in components if each.pieces[0].kernel.coordinates.blends) < 0.2


def test_three_independent_limits_pass_one_time_in_eight():
    rng = np.random.default_rng(1)
    answers = [dict(zip("abc", row, strict=True)) for row in rng.normal(size=(120, 3))]
    study = told(rng.random((120, 1)), answers, specs=["a > 0", "b > 0", "c > 0"])
    chances = study.predict_proba(rng.random((200, 1)))[:, study.classes.index("pass")]
    assert chances.mean() == pytest.approx(1 / 8, abs=0.04)


@pytest.mark.parametrize("seed", range(4))
def test_a_noisy_number_is_kept_and_its_scatter_told(seed):
    rng, study = np.random.default_rng(seed), Study(LINE, budget=40, threshold=0.5, seed=seed)
    summary = study.run(lambda x: x + rng.normal(0, 0.1), batch_size=8)
    assert summary.learned.random and summary.learned.set_aside == ()
    errors = np.std([trial.value - trial.params["x"] for trial in study.trials])
    assert summary.to_dict()["learned"]["scatter"]["value"] == pytest.approx(errors, rel=0.2)
    assert "level={'above': 0.9}" in str(summary) and "standard deviation: value" in str(summary)


@pytest.mark.parametrize("threshold", [None, 0])
def test_a_level_does_not_move_an_exact_boundary(threshold):
    def oracle(x, y):
        return x + y**2 - 0.7 if threshold == 0 else ("above" if x + y**2 > 0.7 else "below")

    plain, aimed = (
        Study(SQUARE, budget=24 if threshold == 0 else 56, threshold=threshold, level=level)
        for level in (None, {"above": 0.95})
    )
    summary = aimed.run(oracle, batch_size=8)
    points = np.random.default_rng(0).random((2000, 2))
    likeliest = np.array(aimed.classes)[aimed.predict_proba(points).argmax(axis=1)]
    assert (aimed.predict(points) == likeliest).all()
    assert summary.shares["below"] == pytest.approx(2 / 3 * 0.7**1.5, abs=0.05)
    assert not summary.learned.random and "changes nothing" in str(summary)
    if threshold == 0:
        assert "set a level" not in str(plain.run(oracle, batch_size=8))
        assert plain.trials == aimed.trials


def test_a_level_below_a_half_is_found_from_labels():
    rng, study = np.random.default_rng(0), Study(LINE, budget=160, level={"crack": 0.15})
    spend(study, lambda x: "crack" if x + rng.normal(0, 0.2) > 0.6 else "ok", batch_size=32)
    shares = snapshot_of(study).map.shares()
    assert ndtr((shares["ok"] - 0.6) / 0.2) == pytest.approx(0.15, abs=0.08)


def test_one_of_many_classes_has_a_level():
    def chances(X):
        return softmax(np.hstack([14 * (0.25 - X), 0 * X, 14 * (X - 0.75)]), axis=1)

    level, rng, grid = 0.8, np.random.default_rng(0), np.linspace(0, 1, 200)[:, None]
    X = rng.random((200, 1))
    study = told(X, [str(rng.choice(list("abc"), p=p)) for p in chances(X)], level={"b": level})
    truth = np.where(chances(grid)[:, 1] >= level, "b", np.where(grid[:, 0] < 0.5, "a", "c"))
    likeliest = np.array(list("abc"))[chances(grid).argmax(axis=1)]
    assert np.mean(study.predict(grid) != truth) < 0.7 * np.mean(likeliest != truth)


def test_the_parameters_that_matter_are_told_and_drawn():
    X = np.random.default_rng(0).random((20, 3))
    study = told(X, X[:, 1] + 3 * X[:, 2], threshold=2)
    summary = study.summary()
    assert list(summary.learned.importance) == ["z", "y", "x"]
    assert "Hardly any effect was found of x" in str(summary)
    figure = study.plot(number="value")
    assert {ax.get_xlabel() for ax in figure.axes} | {figure.axes[0].get_ylabel()} == {"", "y", "z"}


def test_a_limit_is_drawn_where_the_number_crosses_it():
    X = np.random.default_rng(0).random((16, 2))
    study = told(X, [{"h": 100 * x + 50 * y} for x, y in X], specs=["h >= 80"])
    (ax,) = study.plot(number="h").axes
    (line,) = (each for each in ax.collections if list(getattr(each, "levels", ())) == [80])
    assert line.get_paths()[0].vertices @ [100, 50] == pytest.approx(80, abs=0.5)
    with pytest.raises(ActiveLearnError, match="no number named 'H'"):
        study.plot(number="H")


def test_predicted_columns_never_clash():
    X = np.linspace(0, 1, 9)[:, None]
    answers = [{"A": x, "A_low": 2 * x} for x in X[:, 0]]
    study = told(X, answers, specs=["A > 0.4", "A_low < 9", "w < 1"], optional=["w"])
    table = study.predict_values(pd.DataFrame({"x": [0.3]}, index=["mine"]))
    assert table.loc["mine", ["A", "new_A_low", "A_low"]].tolist() == pytest.approx(
        [0.3, 0.3, 0.6], abs=0.01
    )
    header, row = sheets.predict(study, b"x,a\n0.3,1\n").data.decode("utf-8-sig").splitlines()
    assert header.startswith("x,a,predicted,probability,outside,new_A,new_A_low,A_high,A_meets,")
    assert row.endswith(",,,,0.5")  # w was never measured


def test_many_slips_are_named():
    rng = np.random.default_rng(1)
    X, slips = rng.random((66, 2)), rng.choice(66, 11, replace=False)
    labels = (X[:, 0] + X[:, 1] ** 2 > 0.8) ^ np.isin(np.arange(66), slips)
    named = set(findings.repeats(snapshot_of(told(X, labels.tolist()))))
    assert len(named & set(slips + 1)) >= 7 and len(named - set(slips + 1)) <= 3


def test_mistyped_numbers_are_named_though_their_labels_are_right():
    rng = np.random.default_rng(0)
    X = rng.random((40, 2))
    answers = [{"h": 50 + 60 * x + rng.normal(0, 2), "w": y} for x, y in X]
    answers[7]["w"] = None
    options = {"specs": ["h > 55", "w < 0.8"], "optional": ["w"], "level": {"pass": 0.9}}
    assert findings.repeats(snapshot_of(told(X, answers, **options))) == {}
    answers[7]["h"] += 30
    answers[20]["h"] += 27
    reasons = findings.repeats(snapshot_of(study := told(X, answers, **options)))
    assert f"h {answers[7]['h']:.6g}" in str(study.summary())
    assert set(reasons) == {8, 21} and reasons[8].startswith("Its h is")


def viscosity(X):
    return 20 + 18 * X[:, 0] + 7 * X[:, 1] ** 2


@pytest.mark.parametrize("factor", [10, -1])
def test_a_mistyped_number_is_left_out_of_the_map(factor):
    rng = np.random.default_rng(3)
    X, probes = rng.random((36, 2)), rng.random((500, 2))
    values = viscosity(X) + rng.normal(size=36)
    values[11] *= factor
    study = told(X, values.tolist(), threshold=35, level={"below": 0.9})
    truth = ndtr(35 - viscosity(probes)) > 0.9
    assert np.mean((study.predict(probes) == "below") != truth) < 0.04
    assert 0.7 < study.summary().learned.scatter["value"] < 1.4
    assert "(left out of the map)" in str(study.summary())
    assert findings.repeats(snapshot_of(study))[12].count("The map leaves it out.") == 1


def test_a_peak_stays_in_the_map_if_it_is_exact_or_a_repeat_confirms_it():
    rng = np.random.default_rng(3)
    X = rng.random((36, 2))
    X[12] = X[11] = 0.2
    for rows, scatter in (np.arange(36) != 12, 0), (np.arange(36), 1):
        values = viscosity(X) + scatter * rng.normal(size=36) + 200 * (X[:, 0] == 0.2)
        study = told(X[rows], values[rows].tolist(), threshold=35)
        assert study.predict([[0.2, 0.2]]).tolist() == ["above"]
        assert "left out" not in str(study.summary())


def test_a_smooth_noisy_number_is_kept_though_its_labels_look_exact():
    rng = np.random.default_rng(4)
    study = Study(SQUARE, budget=36, seed=4, specs=["v < 35"], level={"pass": 0.9})
    summary = study.run(
        lambda x, y: {"v": viscosity(np.array([[x, y]]))[0] + rng.normal()}, batch_size=6
    )
    assert summary.learned.random and not summary.learned.set_aside


def test_ripples_on_a_trend_are_not_taken_for_scatter():
    def response(X):
        return X[:, 0] + 0.05 * np.sin(25 * X[:, 1])

    X, probes = np.random.default_rng(0).random((2, 90, 2))
    study = told(X, response(X).tolist(), threshold=0.7)
    assert not study.summary().learned.random
    assert np.abs(study.predict_values(probes)["value"] - response(probes)).mean() < 1e-3


def test_one_contradiction_on_the_boundary_shows_that_outcomes_scatter():
    X = np.array([[x, y] for x in np.linspace(0, 1, 6) for y in np.linspace(0, 1, 6)])
    labels = (X[:, 0] > 0.5).tolist()
    assert not snapshot_of(told(X, labels)).map.random
    for row in 15, 20:
        assert snapshot_of(told(np.vstack([X, X[row]]), [*labels, not labels[row]])).map.random


def test_replicates_that_disagree_are_no_slips():
    rng = np.random.default_rng(0)
    X = np.repeat(np.linspace(0, 1, 8), 5)[:, None]
    study = told(X, (X[:, 0] + rng.normal(0, 0.25, 40) > 0.5).tolist())
    assert study.summary().learned.random and findings.repeats(snapshot_of(study)) == {}
