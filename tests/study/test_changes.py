import warnings

import numpy as np
import pandas as pd
import pytest

from activelearn import ActiveLearnError, Choice, Mixture, Real, Study, StudyWarning

OVEN = {"heat": Real(20, 90, unit="°C"), "salt": (0, 1)}


@pytest.fixture
def reopen(quick, path):
    """Opens the stored study twice, and gives it with what the first opening said."""

    def reopen(space=OVEN, **options):
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            quick(space, storage=path, **options)
            first, stored = len(said), path.read_bytes()
            study = quick(space, storage=path, **options)
        assert (len(said), path.read_bytes()) == (first, stored)
        assert Study.load(path).trials == study.trials
        return study, "\n".join(str(each.message) for each in said)

    return reopen


@pytest.fixture
def begun(reopen):
    study, said = reopen(outcomes=["gel", "soft", "liquid"])
    assert said == ""
    for heat, label in [(25, "gel"), (50, "soft"), (55, "soft"), (85, "liquid")]:
        study.add({"heat": heat, "salt": 0.5}, label)
    return study


def labels(study):
    return [trial.label for trial in study.trials]


def test_fixing_and_freeing(begun, reopen):
    (waiting,) = begun.ask()
    study, said = reopen(OVEN | {"heat": 50}, outcomes=begun.outcomes)
    assert "heat is now fixed at 50 °C. It was from 20 to 90 °C." in said
    assert "still inform the map: trials 1, 3, 4." in said
    assert f"Trial {waiting.id}: heat is" in said
    assert len(study.classes) == 3
    seen = []
    study.run(lambda heat, salt: seen.append(heat) or "soft", calls=3)
    assert seen == [50, 50, 50]
    study, said = reopen(outcomes=begun.outcomes)
    assert said == "heat is now from 20 to 90 °C. It was fixed at 50 °C."
    assert len({trial.params["heat"] for trial in study.ask(3)}) == 3


def test_a_new_parameter_has_its_past_value(begun, reopen):
    wider, same = OVEN | {"time": Real(10, 60, unit="min")}, {"outcomes": begun.outcomes}
    with pytest.raises(ActiveLearnError, match='past = { "time" = VALUE }'):
        reopen(wider, **same)
    study, said = reopen(wider, past={"time": 30}, **same)
    assert said == "time is a new parameter, from 10 to 60 min. Earlier trials had 30 min."
    study.add({"heat": 30, "salt": 0.1, "time": 30}, "gel")
    assert reopen(wider, **same)[1] == ""
    study, said = reopen(wider, past={"time": 40}, **same)
    assert "now have 40 min, not 30 min" in said
    assert study.to_frame()["time"].tolist() == [40, 40, 40, 40, 30]
    with pytest.raises(ActiveLearnError, match="'time' is missing"):
        reopen(**same)


def test_a_past_choice_may_be_removed_later_and_a_slip_taken_back(begun, reopen):
    options = {"past": {"base": "water"}, "outcomes": begun.outcomes}
    with pytest.raises(ActiveLearnError, match="past value of 'base'.*'watre'"):
        reopen(OVEN | {"base": Choice(["watre", "oil"])}, **options)
    reopen(OVEN | {"base": Choice(["water", "oil"])}, **options)
    _, said = reopen(OVEN | {"base": Choice(["ether", "oil"])}, **options)
    assert "left out of the fit: trials 1, 2, 3, 4" in said
    study, said = reopen(outcomes=begun.outcomes)
    assert (said, len(study.classes)) == ("base is no longer a parameter.", 3)


def test_a_new_constraint_names_exactly_the_pending_trials_that_break_it(begun, reopen):
    broken = [t.id for t in begun.ask(8) if t.params["heat"] + 100 * t.params["salt"] > 100]
    study, said = reopen(constraints=["heat + 100 * salt <= 100"], outcomes=begun.outcomes)
    assert "New constraint: heat + 100 * salt <= 100." in said
    assert f"Trials {', '.join(map(str, broken))}: It breaks the constraint" in said
    assert all(t.params["heat"] + 100 * t.params["salt"] <= 100 for t in study.ask(8))
    with pytest.warns(StudyWarning, match="breaks the constraint"):
        assert study.add({"heat": 90, "salt": 1}, "gel").state == "done"
    assert "Constraint lifted" in reopen(outcomes=begun.outcomes)[1]


def test_candidates_are_stored_once_and_may_change(reopen, path):
    rows = pd.DataFrame(np.random.default_rng(0).random((3000, 2)), columns=["x", "y"])
    square = {"x": (0, 1), "y": (0, 1)}
    study, _ = reopen(square, candidates=rows)
    size = path.stat().st_size
    (first,) = study.ask()
    for budget in (41, 42, 43):
        reopen(square, candidates=rows, budget=budget)
    assert path.stat().st_size < 1.5 * size
    assert list(Study.load(path).ask()[0].params.values()) in rows.to_numpy().tolist()
    _, said = reopen(square, candidates=rows[rows.x != first.params["x"]])
    assert "now has 2,999 rows, and had 3,000" in said
    assert "Trial 1: It is not a candidate." in said


def test_a_loaded_study_keeps_its_mixture_and_what_is_shared(reopen, path):
    space = {name: Real(0, 100, step=1) for name in "abc"} | {"heat": (20, 90)}
    reopen(space, mixture=Mixture(list("abc"), 100), shared=["heat"])
    batch = [trial.params for trial in Study.load(path).ask(4)]
    assert [p["a"] + p["b"] + p["c"] for p in batch] == [100] * 4
    assert len({p["heat"] for p in batch}) == 1


def test_a_run_goes_on_when_one_shared_value_runs_out(quick):
    study = quick({"x": Real(0, 2, step=1), "oven": Choice(["a", "b", "c"])}, shared=["oven"])
    with pytest.warns(StudyWarning, match="run out"):
        summary = study.run(lambda x, oven: x > 0, batch_size=5)
    assert (summary.done, summary.stopped) == (9, "exhausted")


def test_merging_keeps_answers_and_accepts_the_old_name(begun, reopen):
    with pytest.raises(ActiveLearnError, match="leaves out 'soft', told for trials 2, 3.*renamed"):
        reopen(outcomes=["gel", "liquid"])
    study, said = reopen(outcomes=["gel", "liquid"], renamed={"soft": "gel"})
    assert "'soft' now counts as 'gel', in 2 results." in said
    assert study.add({"heat": 40, "salt": 0}, "soft").label == "gel"
    study, _ = reopen(outcomes=["set", "liquid"], renamed={"soft": "gel", "gel": "set"})
    assert labels(study) == ["set", "set", "set", "liquid", "set"]
    study, said = reopen(outcomes=["gel", "soft", "liquid"])
    assert "'set' now counts as 'soft', in 3 results." in said
    assert labels(study) == ["gel", "soft", "soft", "liquid", "soft"]


def test_text_names_a_number_or_a_truth_value(reopen):
    study, _ = reopen()
    for label in (2, 2.5, False):
        study.add({"heat": 30, "salt": 0}, label)
    study, said = reopen(renamed={"2": "two", "2.5": "two", "false": "none"})
    assert labels(study) == ["two", "two", "none"]
    assert "2.5 now counts as 'two', in 1 result." in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"renamed": {"a": "b", "b": "a"}}, "circle: 'a' to 'b' to 'a'"),
        ({"renamed": {"a": "b", "b": "c"}, "outcomes": ["b", "c"]}, "'b'.*also in outcomes"),
        ({"renamed": {"a": "gell"}, "outcomes": ["gel", "c"]}, "Did you mean 'gel'"),
        ({"renamed": {"a": "b"}, "threshold": 1}, "cannot be combined with threshold"),
        ({"renamed": {"a": None}}, "each old label its new one"),
        ({"past": {"xx": 1}}, "Did you mean 'x'"),
        ({"constraints": ["x + y < -1"]}, "x \\+ y < -1"),
    ],
)
def test_unclear_settings_are_refused_before_a_file_is_made(quick, path, options, message):
    with pytest.raises(ActiveLearnError, match=message):
        quick(storage=path, **options)
    assert not path.exists()


def test_a_verdict_follows_a_renaming_and_no_other_change(reopen):
    def phase(heat, salt):
        return "gel" if heat < 40 else "soft" if heat < 65 else "liquid"

    study, _ = reopen()
    study.run(phase, calls=12)
    before = study.audit(phase, n=15, within="soft")
    study, _ = reopen(renamed={"soft": "paste"})
    (after,) = study.summary().audits
    assert (after.within, after.right, after.bound) == ("paste", before.right, before.bound)
    for space, options in [
        (OVEN | {"salt": 0.5}, {}),
        (OVEN, {"constraints": ["salt < 0.5"]}),
        (OVEN, {"candidates": [[30, 0.1], [80, 0.2]]}),
        (OVEN | {"time": (0, 1)}, {"past": {"time": 0}}),
    ]:
        assert reopen(space, **options)[0].summary().audits[0].bound is None
    assert reopen()[0].summary().audits == (before,)
    assert reopen(renamed={"soft": "gel"})[0].summary().audits[0].bound is None
