import numpy as np
import pytest
from spending import spend

from activelearn import Choice, Integer, Study
from activelearn.designs import make_design
from activelearn.gp.inference.propagation import infer
from activelearn.gp.model.hypothesis import Data, Hypothesis
from activelearn.gp.model.kernels import Kernel
from activelearn.gp.model.likelihoods import Noise, Numbers
from activelearn.strategies.variance import VarianceReduction

SQUARE = {"x": (0, 1), "y": (0, 1)}
PROBES = make_design("sobol", 2**14, 2, seed=9)


def height(x, y):
    return y - 0.5 - 0.2 * np.sin(5 * x)


def error_of(study, label, truth):
    return np.mean((study.predict(PROBES) == label) != truth)


def uses_numbers(study):
    return [latent.numeric for latent in study._map().classifier.posterior.pieces]


def test_the_gain_of_a_call_is_what_a_refit_would_remove():
    known, references, calls = np.split(make_design("random", 24, 2), [8, 20])
    risk = np.linspace(1, 2, 12)
    hypothesis = Hypothesis((Kernel.usual(2),), (Noise(1e-3),), Numbers("linear", 0, 1))

    def sd_after(points):
        values = points[:, 0] - 0.5
        (latent,) = infer(hypothesis, Data.of(points, values, np.arange(len(points)))).latents
        return latent, latent.mean_and_sd(references)[1]

    latent, before = sd_after(known)
    reduction = VarianceReduction(latent, references, risk, calls)
    for _ in range(2):
        now = sd_after(known)[1]
        falls = [now - sd_after(np.vstack([known, call]))[1] for call in calls]
        assert reduction.gains() == pytest.approx(falls @ (risk / before), rel=1e-5)
        reduction.expect(0)
        known = np.vstack([known, calls[0]])


def test_the_estimated_error_is_near_the_true_one_even_when_tiny():
    study = Study(SQUARE, budget=70)
    summary = study.run(lambda x, y: height(x, y) > 0, batch_size=2)
    assert 1 / 4 < summary.estimated_error / error_of(study, True, height(*PROBES.T) > 0) < 4


def test_a_wrong_label_is_checked_and_overruled():
    study = Study(SQUARE, budget=70)
    for x, y in make_design("sobol", 16, 2):
        study.add({"x": x, "y": y}, y > 0.5)
    study.add({"x": 0.5, "y": 0.4}, True)
    study.run(lambda x, y: y > 0.5, calls=36, batch_size=3)
    assert any(np.hypot(t.params["x"] - 0.5, t.params["y"] - 0.4) < 2e-3 for t in study.trials[17:])
    assert not study.predict([[0.5, 0.4]])[0]


@pytest.mark.parametrize(
    ("response", "threshold", "numeric"),
    [
        (lambda h: h, 0, True),
        (lambda h: 10 ** (12 * h), 1, True),
        (lambda h: h + 5 * np.sign(h), 0, False),
        (lambda h: np.inf if h > 0 else -1.0, 0, False),
        (lambda h: max(h, 0), 0, True),
    ],
    ids=["smooth", "decades", "jump", "infinite", "floor"],
)
def test_numbers_are_used_only_where_they_help(response, threshold, numeric):
    study = Study(SQUARE, budget=40, threshold=threshold)
    spend(study, lambda x, y: response(height(x, y)), batch_size=8)
    assert uses_numbers(study) == [numeric]
    assert error_of(study, "above", height(*PROBES.T) > 0) < (0.001 if numeric else 0.03)


def test_numbers_lead_to_a_region_that_no_label_has_shown():
    study = Study(SQUARE, budget=25, threshold=0.02**2)
    study.run(lambda x, y: (x - 0.63) ** 2 + (y - 0.41) ** 2)
    assert study.predict([[0.63, 0.41], [0.63, 0.45]]).tolist() == ["below", "above"]


def test_each_spec_is_modelled_in_its_own_way():
    study = Study(SQUARE, budget=50, specs=["smooth < 0", "jumpy > 0", "idle < 9"])
    spend(study, lambda x, y: {"smooth": height(x, y), "jumpy": np.sign(x - 0.3), "idle": 1.0}, 6)
    assert uses_numbers(study) == [True, False]
    assert error_of(study, "pass", (height(*PROBES.T) < 0) & (PROBES[:, 0] > 0.3)) < 0.02
    assert study._map().limiting(np.array([[0.7, 0.9], [0.1, 0.1], [0.5, 0.1]])).tolist() == [
        0,
        1,
        -1,
    ]


def test_choices_and_integers_each_get_their_own_boundary():
    edges = {"a": 0.2, "b": 0.5, "c": 0.7}
    study = Study({"x": (0, 1), "n": Integer(1, 3), "c": Choice(list(edges))}, budget=70)
    spend(study, lambda x, n, c: x > edges[c] + 0.05 * n, batch_size=4)
    for shift in (-0.05, 0.05):
        points = [[edges[c] + 0.05 * n + shift, n, c] for c in edges for n in (1, 2, 3)]
        assert (study.predict(points) == (shift > 0)).all()


def test_a_lone_contrary_label_that_is_true_becomes_a_region():
    def oracle(x, y):
        return y > 0.5 or np.hypot(x - 0.5, y - 0.2) < 0.04

    study = Study(SQUARE, budget=70)
    for x, y in [*make_design("sobol", 32, 2), (0.5, 0.2)]:
        study.add({"x": x, "y": y}, oracle(x, y))
    study.run(oracle, calls=15)
    assert study.predict([[0.5, 0.2], [0.5, 0.35]]).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(2))
def test_numbers_stay_in_use_when_results_lie_within_rounding_of_the_boundary(seed):
    rng, study = np.random.default_rng(seed), Study(SQUARE, budget=40, threshold=0)
    along = rng.random(70)
    on_it = np.c_[along, 0.5 + 0.2 * np.sin(5 * along) + rng.normal(0, 1e-8, 70)]
    for x, y in np.vstack([make_design("sobol", 16, 2), on_it]):
        study.add({"x": x, "y": y}, height(x, y))
    assert error_of(study, "above", height(*PROBES.T) > 0) < 0.001


def test_every_batch_goes_mostly_to_the_boundary():
    study = Study({"x": (0, 1), "y": (0, 1)}, budget=80, threshold=1, storage=False)
    study.run(lambda x, y: x + y, calls=24, batch_size=8)
    for _ in range(2):
        points = [trial.params for trial in study.ask(8)]
        assert 1 <= sum(abs(each["x"] + each["y"] - 1) > 0.1 for each in points) <= 2
        for trial in study.trials[-8:]:
            study.tell(trial.id, trial.params["x"] + trial.params["y"])


def test_a_batch_of_labels_on_a_line_splits_the_bracket():
    study = Study({"x": (0, 1)}, budget=12, storage=False)
    for x in (0, 0.3, 0.7, 1):
        study.add({"x": x}, x > 0.5)
    inside = [x for trial in study.ask(4) if 0.3 < (x := trial.params["x"]) < 0.7]
    assert np.diff(np.sort([0.3, *inside, 0.7])).max() < 0.15
    assert np.diff(np.sort(inside)).min() > 0.03
