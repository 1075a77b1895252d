"""`probability` against closed forms."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad
from spending import spend

from activelearn import ActiveLearnError, Choice, Integer, Mixture, Study, sheets
from activelearn.cli import main
from activelearn.decisions.probability import _in_draws
from activelearn.gp import Draws
from activelearn.maps.rare import weighted_cloud
from activelearn.maps.suspects import suspects
from activelearn.report import render
from activelearn.space import Estimate
from activelearn.study import snapshot_of

Z, TAIL = stats.norm(), stats.norm.sf


def run(space, oracle, budget=16, batch_size=4, **options):
    return spend(Study(space, budget=budget, **options), oracle, batch_size)


def check(estimate, truth, within=0.04):
    assert estimate.value == pytest.approx(truth, rel=within)
    assert estimate.low <= truth <= estimate.high < (1 + 4 * within) * estimate.low


@pytest.fixture(scope="module")
def beam():
    """It fails where the load exceeds the strength, which is 4 sds away on average."""
    space = {"strength": stats.norm(50, 3), "load": stats.norm(30, 4)}
    return run(space, lambda strength, load: strength - load, threshold=0)


def test_a_rare_failure_and_its_complement(beam):
    check(found := beam.probability("below"), TAIL(4))
    assert 1 - beam.probability("above").value == pytest.approx(found.value, rel=0.01)
    assert "1 in 3" in str(found)
    summary = beam.summary()
    assert summary.shares["below"] == pytest.approx(TAIL(4), rel=0.08)
    assert "e-5 of all cases" in str(summary)


def test_one_in_ten_million_with_correlation():
    pearson = 2 * np.sin(np.pi * 0.5 / 6)
    limit = 5.2 * np.sqrt(3 + 2 * pearson)
    space, correlation = dict.fromkeys("abc", Z), {("a", "c"): 0.5}
    study = run(space, lambda a, b, c: a + b + c, threshold=limit, correlation=correlation)
    check(study.probability("above"), TAIL(5.2))
    rest = (limit - 4 * (1 + pearson)) / np.sqrt(2 - pearson**2)
    check(study.probability("above", at={"a": 4}), TAIL(rest))


def test_at_answers_for_other_tolerances_values_and_ranges(beam):
    check(beam.probability("below", at={"load": stats.norm(35, 3)}), TAIL(15 / np.hypot(3, 3)))
    check(beam.probability("below", at={"strength": 42}), TAIL(3))
    truth = quad(lambda x: TAIL((x - 30) / 4) / 10, 38, 48)[0]
    check(beam.probability("below", at={"strength": (38, 48)}), truth)
    assert beam.probability("below", at={"strength": 40, "load": 45}).value == 1
    outside = beam.probability("below", at={"load": stats.norm(46, 4)})
    assert "% of the values of load lie outside" in str(outside)


@pytest.mark.parametrize(
    ("label", "at", "words"),
    [
        ("belwo", None, "Did you mean 'below'"),
        ("below", {"lod": 1}, "Did you mean 'load'"),
        ("below", {"load": 500}, "500 lies outside what was mapped"),
        ("below", {"load": "high"}, "must be a finite number"),
        ("below", {"load": stats.norm(0, -1)}, "impossible"),
        ("below", ["load"], "must be a dict"),
    ],
)
def test_bad_questions(beam, label, at, words):
    with pytest.raises(ActiveLearnError, match=words):
        beam.probability(label, at=at)


@pytest.mark.usefixtures("few_samples")
def test_ranges_choices_and_constraints_mix_with_distributions():
    space = {"load": stats.expon(), "width": (4, 8), "alloy": Choice(["soft", "hard"])}

    def margin(load, width, alloy):
        return width + 2 * (alloy == "hard") - load

    study = run(space, margin, 24, threshold=0, constraints=["width < 6"])
    soft = (np.exp(-4) - np.exp(-6)) / 2
    check(study.probability("below"), soft * (1 + np.exp(-2)) / 2)
    check(study.probability("below", at={"alloy": ["soft"]}), soft)
    check(study.probability("below", at={"alloy": "hard", "width": 5}), np.exp(-7))
    with pytest.raises(ActiveLearnError, match="No point was found that meets 'width < 6'"):
        study.probability("below", at={"width": 7})


def test_a_map_of_ranges_answers_for_distributions_given_later():
    study = run({"x": (0, 10), "y": (0, 10)}, lambda x, y: x + y, threshold=16)
    check(study.probability("above"), 0.08)
    at = dict.fromkeys("xy", stats.norm(6, 0.7))
    check(study.probability("above", at=at), TAIL(4 / np.hypot(0.7, 0.7)))


@pytest.mark.usefixtures("few_samples")
def test_a_mixture_and_a_finite_space():
    space, mixture = dict.fromkeys("abc", (0, 1)), Mixture(list("abc"), 1)
    study = run(space, lambda a, b, c: a, threshold=0.9, mixture=mixture)
    check(study.probability("above"), 0.1**2)
    study = run({"n": Integer(1, 10)}, lambda n: n > 7, 10)
    assert study.probability(True).value == pytest.approx(0.3)


def test_two_separate_ways_to_fail():
    study = run({"a": Z, "b": Z}, lambda a, b: {"x": a + b}, specs=["-5 < x < 5.5"])
    check(study.probability("fail"), TAIL(5 / np.sqrt(2)) + TAIL(5.5 / np.sqrt(2)))


@pytest.mark.usefixtures("rough_probabilities")
def test_three_labels():
    study = Study({"a": Z}, budget=50)
    for a in np.append(np.linspace(-5.2, 5.2, 40), [-3.01, -2.99, 1.99, 2.01]):
        study.add({"a": a}, "low" if a < -3 else "high" if a > 2 else "fine")
    check(study.probability("low"), TAIL(3), 0.1)
    check(study.probability("high"), TAIL(2), 0.1)


def test_faint_doubt_in_the_bulk_does_not_hide_the_doubt_at_several_rare_regions():
    """The draws are read at a sample of the points. Read at all of them, they must agree."""
    study, rng = Study({"a": Z, "b": Z}, budget=128), np.random.default_rng(0)
    for a, b in 10 * stats.qmc.Sobol(2, seed=0).random(128) - 5:
        study.add({"a": a, "b": b}, bool(abs(a * b) > 12.5))
    map_, found = snapshot_of(study).map, study.probability(True)
    posterior, code = map_.classifier.posterior, map_.classes.index(True)
    X, weights = weighted_cloud(posterior, map_.space.domain, 4096, rng)
    sampled = _in_draws(posterior, X, weights, posterior.sketch.chances(X), rng)[:, code]
    whole = Draws(posterior, len(sampled)).chances(X, code) @ weights
    shares = [0.1, 0.5, 0.8]
    assert np.quantile(sampled, shares) == pytest.approx(np.quantile(whole, shares), rel=0.25)
    truth = quad(lambda a: 4 * Z.pdf(a) * TAIL(12.5 / a), 1, 12)[0]
    assert found.low < truth < found.high


@pytest.mark.usefixtures("rough_probabilities")
def test_scatter_of_the_outcome_is_included():
    rng = np.random.default_rng(0)
    study = run({"a": Z}, lambda a: a + rng.normal(), 200, 100, threshold=3)
    found = study.probability("above")
    assert TAIL(3) * 4 < found.low < TAIL(3 / np.sqrt(2)) < found.high < 4 * found.low


@pytest.mark.usefixtures("rough_probabilities")
def test_the_interval_holds_the_truth_across_a_kink():
    study = run({"a": Z, "b": Z}, lambda a, b: max(a, b), 12, threshold=2.5)
    found = study.probability("above")
    assert found.low < 1 - (1 - TAIL(2.5)) ** 2 < found.high


@pytest.mark.usefixtures("rough_probabilities")
def test_with_no_failure_seen_there_is_a_bound():
    space = {"a": Z, "b": Z}
    labels = [run(space, lambda a, b: "pass", n).probability("fail") for n in (8, 40)]
    assert 0 < labels[1].high < labels[0].high < 0.6
    assert labels[1].high > 1 - 0.05 ** (1 / 40)  # never better than that of random calls
    numbers = run(space, lambda a, b: a + b, threshold=50).probability("above")
    assert 0 < numbers.high < 1e-6
    for found in (*labels, numbers):
        assert not found.seen
        assert "at most" in str(found)
    with pytest.raises(ActiveLearnError, match="no result"):
        Study(space, budget=5).probability("fail")


@pytest.mark.usefixtures("few_samples")
@pytest.mark.parametrize("model", ["svm", "knn"])
@pytest.mark.usefixtures("rough_probabilities")
def test_other_models_say_what_their_interval_leaves_out(model):
    study = run({"a": Z, "b": Z}, lambda a, b: a + b > 4, 60, 10, model=model)
    found = study.probability(True)
    assert found.value == pytest.approx(TAIL(4 / np.sqrt(2)), rel=0.5)
    assert found.low < TAIL(4 / np.sqrt(2)) < found.high
    assert "leaves out this model's own error" in str(found)


@pytest.mark.usefixtures("rough_model")
def test_a_target_stops_the_run_once_the_rare_class_is_known():
    study = Study({"a": Z, "b": Z}, budget=100)
    summary = study.run(lambda a, b: a + b > 5, batch_size=10, target_error=0.2)
    assert summary.stopped == "target"
    assert study.probability(True).value == pytest.approx(TAIL(5 / np.sqrt(2)), rel=0.2)


@pytest.mark.usefixtures("few_samples")
def test_with_numbers_one_failure_is_enough_for_a_target():
    study = Study({"a": Z, "b": Z}, budget=100, threshold=7)
    study.run(lambda a, b: a + b, batch_size=5, target_error=0.1)
    assert len(study.trials) <= 45
    check(study.probability("above"), TAIL(7 / np.sqrt(2)))


def test_an_audit_draws_from_the_distributions_and_its_sheet_can_be_told():
    study = run({"a": stats.lognorm(2, scale=1e-6)}, lambda a: a > 1e-4, 8)
    audit = study.audit(n=200)
    values = [study.trials[i - 1].params["a"] for i in audit.ids]
    assert stats.kstest(values, stats.lognorm(2, scale=1e-6).cdf).pvalue > 0.01
    assert len(sheets.tell(study, sheets.export(study, format="csv").data).added) == 0


def test_the_report_opens_with_it(beam):
    page = render(beam)
    assert page.index(beam.probability("below").headline) < page.index("<h2>The map")
    assert "distributed as norm(loc=50, scale=3)" in page


def test_a_window_is_the_largest_by_the_distributions(beam):
    # The best corner halves the 20 between the means in proportion to the sds, about.
    found = beam.window("above")
    assert found.share == pytest.approx(stats.norm.cdf(20 / 7) ** 2, abs=0.003)
    assert "% of all cases." in str(found)


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ((0.0334, 0.0328, 0.034), "3.34%, or 1 in 30 (95% interval: 3.28% to 3.40%)"),
        ((4e-5, 4e-6, 1.07e-4), "4.00e-5, or 1 in 25,000 (95% interval: 4.00e-6 to 1.07e-4)"),
        ((2e-4, 5e-5, 1e-3), "0.0200%, or 1 in 5,000 (95% interval: 0.00500% to 0.100%)"),
        ((0.5, 0, 1), "50.0% (95% interval: 0% to 100%)"),
    ],
)
def test_an_estimate_is_written_in_one_notation(figures, words):
    assert str(Estimate("fail", *figures)) == f"The probability of fail is {words}."


def test_a_number_within_rounding_of_its_limit_deserves_no_repeat():
    study = Study({"x": (0, 1)}, budget=20, threshold=0.5)
    for x in np.linspace(0, 1, 10):
        study.add({"x": x}, x)
    for step in (-1e-7, 1e-7):  # each on the other side by its last digits
        study.add({"x": 0.5 + step}, 0.5 - step)
    assert not suspects(snapshot_of(study).map)


@pytest.mark.usefixtures("few_samples")
def test_the_command(tmp_path, capsys):
    (tmp_path / "model.py").write_text("def f(a, b):\n    return a + b\n")
    (path := tmp_path / "study.toml").write_text(
        'budget = 10\nthreshold = 6\ncorrelation = [["a", "b", 0.5]]\n[parameters]\n'
        'a = { distribution = "normal", mean = 0, sd = 1 }\n'
        'b = { distribution = "normal", mean = 1, sd = 1 }\n[oracle]\nfunction = "model.py:f"\n'
    )

    def printed(command, *words):
        with pytest.raises(SystemExit, match="0"):
            main([command, str(path), *words])
        return capsys.readouterr().out

    printed("run")
    rare, common = json.loads(printed("probability", "--json"))["probabilities"]
    assert (rare["label"], common["label"]) == ("above", "below")
    truth = TAIL(5 / np.sqrt(2 + 4 * np.sin(np.pi / 12)))
    assert rare["value"] == pytest.approx(truth, rel=0.04)
    words = printed("probability", "above", "--at", "a=normal(mean=2, sd=0.5)", "--at", "b=4")
    pearson = 2 * np.sin(np.pi / 12)  # b lies 3 sds up, and draws a with it
    truth = TAIL(-3 * pearson / np.sqrt(1 - pearson**2))
    assert float(words.split()[5].rstrip("%")) == pytest.approx(100 * truth, abs=0.5)
    with pytest.raises(SystemExit, match="1"):
        main(["probability", str(path), "--at", "a=normal(2, 0.5)"])
    assert "name each number" in capsys.readouterr().err
