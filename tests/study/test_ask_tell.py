import dataclasses
import json

import pytest

from activelearn import ActiveLearnError, Choice, Integer, StudyWarning

MIDDLE = {"x": 0.5, "y": 0.5}


def test_budget_by_origin(quick):
    study = quick(budget=6)
    study.add(MIDDLE, "a")
    first, second, _ = study.ask(3)
    study.tell(first.id, "b")
    study.cancel(second.id)
    assert study.summary().spent == 2
    summary = study.run(lambda x, y: "a")
    assert [(t.origin, t.state) for t in study.trials] == [
        ("add", "done"),
        ("ask", "done"),
        ("ask", "cancelled"),
        ("ask", "pending"),
        *[("run", "done")] * 4,
    ]
    assert (summary.spent, summary.done, summary.pending, summary.cancelled) == (6, 6, 1, 1)


def test_asking_past_the_budget_works_with_a_notice(quick):
    with pytest.warns(StudyWarning, match="past the budget of 3, by 2"):
        assert len(quick(budget=3).ask(5)) == 5


def test_telling_again_corrects_and_keeps_both(quick):
    study = quick()
    (asked,) = study.ask()
    study.tell(asked.id, "gel", note="cloudy")
    study.tell(asked.id, "gel")
    trial = study.tell(asked.id, "liquid", params={"x": 0.25})
    assert (trial.label, trial.note) == ("liquid", "cloudy")
    assert trial.params == asked.params | {"x": 0.25}
    assert [(h.outcome, h.params) for h in trial.history] == [
        ("gel", asked.params),
        ("liquid", trial.params),
    ]
    assert study.classes == ("liquid",)


def test_the_values_really_used_are_learned(quick):
    study = quick({"x": (0, 1)})
    low, high = sorted(study.ask(2), key=lambda trial: trial.params["x"])
    study.tell(low.id, "right", params={"x": 0.99})
    study.tell(high.id, "left", params={"x": 0.01})
    assert list(study.predict([[0.01], [0.99]])) == ["left", "right"]


def test_a_result_for_a_cancelled_trial_is_kept(quick):
    study = quick()
    (trial,) = study.ask()
    study.cancel(trial.id)
    assert study.tell(trial.id, "a").state == "done"
    assert study.summary().spent == 1


def test_only_added_results_can_be_withdrawn(quick):
    study = quick()
    told = study.tell(study.ask()[0].id, "a")
    with pytest.raises(ActiveLearnError, match="tell it again"):
        study.cancel(told.id)
    study.cancel(study.add(MIDDLE, "b").id)
    assert study.classes == ("a",)


@pytest.mark.parametrize("bad", [0, -1, 3, 1.5, True, "1", None, float("nan")])
def test_unknown_ids_are_refused(quick, bad):
    study = quick()
    study.ask(2)
    with pytest.raises(ActiveLearnError, match="Ids run from 1 to 2"):
        study.tell(bad, "a")


@pytest.mark.parametrize("params", [{"x": 0.5}, MIDDLE | {"z": 1}, MIDDLE | {"x": "hot"}, [1, 2]])
def test_bad_params_add_nothing(quick, params):
    study = quick()
    with pytest.raises(ActiveLearnError):
        study.add(params, "a")
    assert study.trials == []


def test_a_result_outside_the_bounds_is_kept(quick):
    study = quick()
    with pytest.warns(StudyWarning, match="is kept. x is 2, outside 0 to 1"):
        study.add({"x": 2, "y": 0.5}, "far")
    assert study.classes == ("far",)


def test_trials_are_copies(quick):
    study = quick(specs=["gain > 1"])
    trial = study.add(MIDDLE, {"gain": 2})
    with pytest.raises(dataclasses.FrozenInstanceError):
        trial.label = "fail"
    trial.params.clear(), trial.value.clear(), trial.history[0].outcome.clear()
    (kept,) = study.trials
    assert (kept.params, kept.value, kept.history[0].outcome) == (MIDDLE, {"gain": 2}, {"gain": 2})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 0}, "budget"),
        ({"seed": -1}, "seed"),
        ({"model": "svn"}, "svm"),
        ({"strategy": "boundry"}, "boundary"),
        ({"design": "minmax"}, "minimax"),
        ({"space": {"State": (0, 1)}}, "cannot be named 'State'"),
        ({"threshold": "high"}, "finite number"),
        ({"threshold": 0, "outcomes": ["a", "b"]}, "cannot be combined"),
        ({"outcomes": "gel"}, "different labels"),
        ({"outcomes": [1, 1.0]}, "different labels"),
        ({"specs": ["gain = 4"]}, "gain = 4"),
        ({"specs": ["1 < gain > 4"]}, "1 < gain > 4"),
        ({"specs": ["gain > 4", "gain < 1"]}, "no range"),
    ],
)
def test_bad_settings_are_refused_before_a_file_is_made(quick, path, options, message):
    with pytest.raises(ActiveLearnError, match=message):
        quick(storage=path, **options)
    assert not path.exists()


def test_the_table_keeps_types(quick):
    study = quick({"n": Integer(1, 9), "kind": Choice(["a", "b"])})
    study.add({"n": 3, "kind": "b"}, 1, note="old")
    study.ask()
    frame = study.to_frame()
    assert " ".join(frame) == "id n kind outcome note state value origin error"
    assert list(frame.iloc[0])[:6] == [1, 3, "b", 1, "old", "done"]
    assert [type(label) for label in frame["outcome"]] == [int, type(None)]


def test_spec_columns_overwrite_no_other(quick):
    study = quick(specs=["error < 1", "x > 0", "gain > 1"])
    study.add(MIDDLE, {"error": 0.1, "x": 7, "gain": 2})
    row = study.to_frame().iloc[0]
    assert list(row[["x", "error", "value_x", "value_error", "gain"]]) == [0.5, None, 7, 0.1, 2]


def test_an_empty_study_says_so(quick):
    study = quick()
    assert "no map yet" in str(study.summary())
    assert study.to_frame().empty
    assert study.classes == ()
    with pytest.raises(ActiveLearnError):
        study.predict([[0.5, 0.5]])


def test_summary_and_predictions_agree_with_a_known_region(quick):
    study = quick()
    summary = study.run(lambda x, y: x > 0.7)
    assert summary.shares[True] == pytest.approx(0.3, abs=0.08)
    assert summary.counts[True] == sum(trial.params["x"] > 0.7 for trial in study.trials)
    assert "40 results. Budget spent: 40 of 40." in str(summary)
    classes = json.loads(json.dumps(summary.to_dict(), allow_nan=False))["classes"]
    assert [entry["label"] for entry in classes] == [False, True] == list(study.classes)
    assert study.predict([[0.1, 0.5], [0.95, 0.5]]).tolist() == [False, True]
    assert study.predict_proba([[0.1, 0.5], [0.95, 0.5]]).argmax(axis=1).tolist() == [0, 1]


def test_plot_names_its_axes(quick):
    study = quick(budget=10)
    study.run(lambda x, y: x > y, calls=8)
    study.ask()
    axes = study.plot(axes=["y", "x"]).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("y", "x")
