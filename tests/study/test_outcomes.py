import enum
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from activelearn import ActiveLearnError, RunStopped, Study, StudyWarning

MIDDLE = {"x": 0.5, "y": 0.5}
Phase = enum.StrEnum("Phase", ["gel"])


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        (False, False),
        (np.True_, True),
        (0, 0),
        (np.int64(3), 3),
        (np.float32(0.5), 0.5),
        (np.array([[2]]), 2),
        (pd.Series(["a"]), "a"),
        (np.str_("a"), "a"),
        (Phase.gel, "gel"),
        (" gel\n", "gel"),
        ("fail", "fail"),
        ("None", "None"),
        ("1", "1"),
    ],
)
def test_labels_keep_their_type(quick, answer, label):
    told = quick().add(MIDDLE, answer).label
    assert (told, type(told)) == (label, type(label))


def test_one_and_one_point_zero_are_one_class(quick):
    study = quick()
    for x, answer in [(0.1, 1), (0.2, 1.0), (0.9, "other")]:
        study.add({"x": x, "y": 0.5}, answer)
    assert study.summary().counts == {1: 2, "other": 1}


@pytest.mark.parametrize("options", [{}, {"threshold": 0}, {"specs": ["gain > 1"]}])
def test_no_answer_is_an_error_with_its_reason(quick, scripted, options):
    answers = [KeyError("mesh"), None, math.nan, np.array([np.nan]), pd.NA, "", SystemExit(3)]
    study = quick(budget=len(answers), **options)
    with pytest.warns(StudyWarning, match="errors in a row"):
        study.run(scripted(answers))
    assert study.classes == ()
    reasons = ["KeyError: 'mesh'", "None", "NaN", "NaN", "None", "''", "SystemExit: 3"]
    for trial, reason in zip(study.trials, reasons, strict=True):
        assert (trial.state, trial.label) == ("error", None)
        assert reason in trial.error


@given(st.floats(allow_nan=False), st.floats(allow_nan=False, allow_infinity=False))
def test_above_means_strictly_greater(value, threshold):
    study = Study({"x": (0, 1)}, budget=1, threshold=threshold)
    trial = study.add({"x": 0.5}, value)
    assert (trial.value, trial.label) == (value, "above" if value > threshold else "below")
    assert study.add({"x": 0.5}, threshold).label == "below"


def test_infinities_survive_the_file_and_are_mapped(quick, path):
    quick(storage=path, budget=12, threshold=0).run(lambda x, y: math.copysign(math.inf, x - 0.5))
    study = Study.load(path)
    assert {trial.value for trial in study.trials} == {math.inf, -math.inf}
    assert list(study.predict([[0.02, 0.5], [0.98, 0.5]])) == ["below", "above"]


@pytest.mark.parametrize(
    ("gain", "power", "label"),
    [(40, 1, "pass"), (39, 1, "fail"), (50, 1, "fail"), (45, 2, "pass"), (45, 3, "fail")],
)
def test_specs(quick, gain, power, label):
    study = quick(specs=["gain >= 40", "gain<50", "power <= 2e0"])
    trial = study.add(MIDDLE, {"gain": np.float64(gain), "power": power, "log": "ok"})
    assert (trial.label, trial.value) == (label, {"gain": gain, "power": power})


def test_a_nan_among_the_numbers_is_an_error_that_keeps_the_rest(quick):
    trial = quick(specs=["gain > 1"]).add(MIDDLE, {"gain": math.nan, "power": 2})
    assert (trial.state, trial.error) == ("error", "The answer for 'gain' was NaN.")
    assert trial.history[0].outcome["power"] == 2


@pytest.mark.parametrize(
    ("options", "answer", "message"),
    [
        ({"outcomes": ["gel", "liquid"]}, "liqiud", "Did you mean 'liquid'"),
        ({"threshold": 1}, "high", "not a number"),
        ({"threshold": 1}, True, "not a number"),
        ({"specs": ["gain > 1"]}, {"gian": 2}, "has no 'gain'"),
        ({"specs": ["gain > 1"]}, {"gain": "big"}, "needs a number"),
        ({"specs": ["gain > 1"]}, 2, "not a dict"),
        ({}, {"gain": 2}, "give specs"),
        ({}, [1, 2], "not a label"),
    ],
)
def test_misfits_are_refused_from_people_and_kept_from_oracles(quick, options, answer, message):
    study = quick(**options)
    (asked,) = study.ask()
    with pytest.raises(ActiveLearnError, match=message):
        study.tell(asked.id, answer)
    with pytest.raises(ActiveLearnError, match=message):
        study.add(MIDDLE, answer)
    assert study.trials == [asked]
    with pytest.warns(StudyWarning, match=message):
        study.run(lambda x, y: answer, calls=1)
    assert (study.trials[1].state, study.trials[1].history[0].outcome) == ("error", answer)


def test_an_unlisted_answer_counts_once_it_is_listed(quick, path):
    with pytest.warns(StudyWarning):
        quick(storage=path, outcomes=["gel", "liquid"]).run(lambda x, y: "foam", calls=2)
    with pytest.warns(StudyWarning, match="now has outcomes"):
        study = quick(storage=path, outcomes=["gel", "liquid", "foam"])
    assert study.summary().counts == {"foam": 2}


def test_measurements_stop_early_and_count_once_there_is_a_threshold(quick, path):
    study = quick(storage=path)
    for _ in range(2):  # the second run spends nothing
        with pytest.raises(RunStopped, match="threshold"):
            study.run(lambda x, y: x + math.pi * y + 0.001)
        assert len(study.trials) == 5
    assert "threshold" in str(study.summary())
    with pytest.raises(ActiveLearnError, match="threshold"):
        study.ask()
    numbers = [trial.label for trial in study.trials]
    with pytest.warns(StudyWarning, match="now has threshold|now counts"):
        study = quick(storage=path, threshold=2)
    assert [trial.value for trial in study.trials] == numbers
    assert study.run(lambda x, y: x + math.pi * y).done == 40


def test_told_measurements_are_kept_with_a_warning(quick):
    study = quick()
    for value in (0.1, 0.2, 0.3, 0.4):
        study.add(MIDDLE, value)
    with pytest.warns(StudyWarning, match="threshold"):
        assert study.add(MIDDLE, 0.5).state == "done"


def test_fractions_that_repeat_or_are_listed_are_classes(quick, scripted):
    levels = [0.5, 1.5, 2.5, 3.5, 4.5]
    assert quick(budget=10).run(scripted(sorted(levels * 2))).done == 10
    assert quick(budget=5, outcomes=levels).run(scripted(levels)).done == 5


def test_at_most_thirty_classes(quick, scripted):
    study = quick()
    for label in range(30):
        study.add(MIDDLE, label)
    with pytest.raises(ActiveLearnError, match="at most 30"):
        study.add(MIDDLE, 30)
    with pytest.raises(RunStopped, match="at most 30"):
        study.run(scripted([99]))
    assert study.trials[-1].label == 99
