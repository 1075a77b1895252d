"""Audits and repeats in a study that has a level."""

import re

import numpy as np
import pytest
from scipy.stats import binomtest

from activelearn import Integer, Study, StudyWarning

STEPS = {"n": Integer(1, 6)}


def audited(labels, **options):
    study = Study({"x": (0, 1)}, budget=9, **{"level": {"ok": 0.9}} | options)
    for x in (0.1, 0.4, 0.6, 0.9):
        study.add({"x": x}, "ok" if x > 0.5 else "bad")
    for trial_id, label in zip(study.audit(n=len(labels), within="ok").ids, labels, strict=True):
        study.tell(trial_id, label)
    return study.summary().audits[0]


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [(29, 0, "reaches the level of 90%, as"), (28, 0, "not settle"), (20, 9, "below.*against")],
)
def test_an_audit_bounds_the_rate_and_blames_no_single_result(good, bad, words):
    audit = audited(["ok"] * good + ["bad"] * bad)
    (rate,), exact = audit.rates, binomtest(good, good + bad).proportion_ci(0.9)
    assert (rate.low, rate.high) == pytest.approx(exact)
    assert re.search(words, str(audit)) and "wrong" not in str(audit)


def test_a_call_without_an_answer_counts_against_both_bounds():
    (rate,) = audited(["ok"] * 8 + ["bad", None]).rates
    ends = binomtest(8, 10).proportion_ci(0.9).low, binomtest(9, 10).proportion_ci(0.9).high
    assert (rate.low, rate.high) == pytest.approx(ends)


def test_an_audit_follows_a_renaming_but_not_another_level(tmp_path):
    audited(["ok"] * 3, storage=tmp_path / "s.db")
    for chance, counts in ((0.9, [3]), (0.8, [])):
        options = {"renamed": {"ok": "good"}, "level": {"good": chance}}
        with pytest.warns(StudyWarning):
            study = Study({"x": (0, 1)}, budget=9, storage=tmp_path / "s.db", **options)
        assert [rate.count for rate in study.summary().audits[0].rates] == counts


@pytest.mark.parametrize(("threshold", "level", "calls"), [(None, True, 35), (3.5, "above", 9)])
def test_a_space_that_runs_out_is_repeated_until_it_is_shown_exact(threshold, level, calls):
    study = Study(STEPS, budget=60, threshold=threshold, level={level: 0.9})
    with pytest.warns(StudyWarning, match="run out"):
        summary = study.run(lambda n: n if threshold else n > 3)
    assert (summary.stopped, summary.done) == ("exhausted", calls)
    assert {trial.params["n"] for trial in study.trials[6:9]} <= {3, 4}


def test_repeats_find_scatter_that_one_result_at_each_point_hides():
    study, rng = Study(STEPS, budget=80, level={True: 0.9}), np.random.default_rng(0)
    for n in range(1, 7):
        study.add({"n": n}, n > 3)
    summary = study.run(
        lambda n: bool(rng.random() < [0, 0.1, 0.3, 0.6, 0.99, 1][n - 1]), batch_size=8
    )
    assert summary.stopped == "budget" and summary.learned.random
    assert study.predict([[4], [6]]).tolist() == [False, True]
