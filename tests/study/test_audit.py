import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, kstest

from activelearn import ActiveLearnError, Integer, Study, StudyWarning
from activelearn.study.auditing import upper_bound


def side(x, y):
    return "right" if x > 0.7 else "left"


@pytest.fixture
def study(quick, path):
    study = quick(budget=10, storage=path)
    study.run(side)
    return study


def trials_of(study, audit):
    return [trial for trial in study.trials if trial.id in audit.ids]


def predicted(study, audit):
    return study.predict([trial.params for trial in trials_of(study, audit)]).tolist()


@given(st.integers(1, 2000), st.floats(0, 1))
def test_the_bound_is_scipys_exact_one(n, rate):
    wrong = round(n * rate)
    exact = binomtest(wrong, n, alternative="less").proportion_ci(0.95, method="exact").high
    assert upper_bound(wrong, n) == pytest.approx(exact, abs=1e-8)


def test_the_rule_of_three():
    assert upper_bound(0, 1000) == pytest.approx(3 / 1000, rel=0.005)
    assert upper_bound(0, 59) < 0.05 < upper_bound(0, 58)


def test_the_verdict_is_on_the_map_before_the_calls(study, quick):
    twin = quick(budget=10)
    twin.run(side)
    audit = study.audit(side, n=80)
    calls = trials_of(study, audit)
    wrong = sum(twin.predict([t.params for t in calls]) != [t.label for t in calls])
    assert (audit.wrong, audit.right, audit.results) == (wrong, 80 - wrong, 10) and wrong > 0
    assert audit.bound == upper_bound(wrong, 80)
    assert {trial.origin for trial in calls} == {"audit"}
    summary = study.summary()
    assert (summary.spent, summary.done, summary.audits) == (10, 90, (audit,))
    assert "the map from 10 results, as it was before trial 11" in str(summary)
    assert json.loads(json.dumps(summary.to_dict()))["audits"][0]["bound"] == audit.bound


def test_points_are_uniform_and_fresh_each_time(study):
    first = study.audit(side, n=5)
    second = study.audit(n=300)
    xs = [[trial.params["x"] for trial in trials_of(study, each)] for each in (first, second)]
    assert not set(xs[0]) & set(xs[1])
    assert kstest(xs[1], "uniform").pvalue > 0.01


def test_within_draws_from_the_predicted_class(study):
    audit = study.audit(n=30, within="right")
    assert predicted(study, audit) == ["right"] * 30
    for trial_id in audit.ids:
        study.tell(trial_id, "right")
    assert "at most 9.51% of what it called right" in str(study.summary())


def test_a_person_tells_across_restarts_and_corrects(study, path):
    audit = study.audit(n=6)
    answers = dict(zip(audit.ids, predicted(study, audit), strict=True))
    assert study.run(side).pending == 6
    for trial_id, answer in answers.items():
        assert study.audit().bound is None
        Study.load(path).tell(trial_id, answer)
    assert study.summary().audits[0].bound == upper_bound(0, 6)
    for trial in study.trials[:10]:  # turns the present map round, but not the audited one
        study.tell(trial.id, "left" if trial.label == "right" else "right")
    study.tell(audit.ids[0], "neither")
    assert study.summary().audits[0].bound == upper_bound(1, 6)


def test_errors_cancelled_and_moved_calls_are_not_right(study):
    audit = study.audit(n=5)
    answers = predicted(study, audit)
    study.tell(audit.ids[0], None)
    study.cancel(audit.ids[1])
    study.tell(audit.ids[2], answers[2], params={"y": 0.5})
    study.tell(audit.ids[3], answers[3])
    study.tell(audit.ids[4], answers[4])
    (audit,) = study.summary().audits
    assert (audit.right, audit.wrong, audit.unanswered) == (2, 0, 3)
    assert audit.bound == upper_bound(3, 5) and "3 with no answer" in str(audit)


def test_an_interrupted_audit_resumes(study, path, scripted):
    with pytest.raises(KeyboardInterrupt):
        study.audit(scripted(["left", "left", KeyboardInterrupt()]), n=5)
    for other in ({"n": 6}, {"n": 5, "within": "left"}):
        with pytest.raises(ActiveLearnError, match="has 3 pending"):
            study.audit(side, **other)
    audit = Study.load(path).audit(scripted(["left"] * 3), n=5)
    assert (audit.ids, audit.results, audit.pending) == ((11, 12, 13, 14, 15), 10, 0)
    assert len(study.trials) == 15 and audit.unanswered == 0


def test_other_limits_or_bounds_suspend_the_verdict(quick, path):
    study = quick(storage=path, budget=10, threshold=0.5)
    study.run(lambda x, y: x)
    audit = study.audit(lambda x, y: x, n=10)
    for change in ({"threshold": 0.2}, {"threshold": 0.5, "space": {"x": (0, 2), "y": (0, 1)}}):
        with pytest.warns(StudyWarning, match="now"):
            summary = quick(storage=path, **change).summary()
        assert summary.audits[0].bound is None and summary.audits[0].right == audit.right
        assert "no verdict" in str(summary)
    with pytest.warns(StudyWarning, match="x is now from 0 to 1"):
        assert quick(storage=path, threshold=0.5).summary().audits == (audit,)
    study.audit(n=2)
    with (
        pytest.warns(StudyWarning, match="now"),
        pytest.warns(StudyWarning, match="trials 21, 22"),
    ):
        assert quick(storage=path, threshold=0.2).audit(lambda x, y: x, n=3).ids == (23, 24, 25)


def test_a_small_space_is_drawn_with_repeats():
    study = Study({"k": Integer(1, 8)}, budget=8)
    study.run(lambda k: k > 3)
    assert study.audit(lambda k: k > 3, n=20, within=np.False_).right == 20
    assert study.summary().shares == {False: 3 / 8, True: 5 / 8}


def test_refusals_record_nothing(study, quick):
    with pytest.raises(ActiveLearnError, match="no map to audit"):
        quick().audit(side, n=5)
    for options, words in (
        ({}, "Give n"),
        ({"n": 0}, "whole number"),
        ({"n": 5, "within": "rihgt"}, "Did you mean 'right'"),
        ({"n": 5, "oracle": lambda z: z}, "is called as"),
    ):
        with pytest.raises(ActiveLearnError, match=words):
            study.audit(**options)
    assert len(study.trials) == 10 and not study.summary().audits
