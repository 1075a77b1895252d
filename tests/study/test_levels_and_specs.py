"""The options `level` and `optional`, and ranges in `specs`, as users give them."""

import io
import sys

import numpy as np
import pytest

from activelearn import ActiveLearnError, Study, StudyWarning, sheets
from activelearn.config import StudyFile
from activelearn.decisions.history import first_results
from activelearn.study import snapshot_of
from oracles import Person

LINE = {"x": (0, 1)}
TABLET = {"specs": ["80 <= hardness <= 140", "wear < 3"], "optional": ["wear"]}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"level": 0.9}, "one label and its chance"),
        ({"level": {"a": 0.9, "b": 0.1}}, "one label and its chance"),
        *[({"level": {"a": x}}, "strictly between") for x in (0, 1, 90, "0.9", True, np.nan)],
        ({"level": {None: 0.9}}, "no label"),
        ({"level": {"gell": 0.9}, "outcomes": ["gel", "sol"]}, "not an outcome.*'gel'"),
        ({"level": {"pass": 0.9}, "threshold": 1}, "not an outcome.*above"),
        ({"optional": ["wear"]}, "no specs"),
        ({"optional": ["waer"], "specs": ["wear < 1"]}, "in no spec.*'wear'"),
        ({"specs": ["80 <= h >= 140"]}, "same way"),
        ({"specs": ["low <= h <= 140"]}, "between two numbers"),
        ({"specs": ["140 <= h <= 80"]}, "no range that passes"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, words):
    with pytest.raises(ActiveLearnError, match=words):
        Study(LINE, budget=9, **options)


@pytest.mark.parametrize("text", ["-2 < h <= 1e1", "10>=h>-2"])
def test_a_range_means_what_python_means_by_it(text):
    study = Study(LINE, budget=9, specs=[text])
    for h in (-3, -2, 0, 10, 11):
        assert (study.add({"x": 0.5}, {"h": h}).label == "pass") == eval(text)


@pytest.mark.parametrize(
    ("lines", "told", "label"),
    [
        ("level = { true = 0.9 }", True, True),
        ("level = { 1 = 0.9 }\noutcomes = [0, 1]", 1, 1),
        ('level = { jelly = 0.9 }\nrenamed = { jelly = "gel" }', "jelly", "gel"),
    ],
)
def test_a_study_files_level_finds_its_label(tmp_path, lines, told, label):
    (path := tmp_path / "s.toml").write_text(f"budget = 9\n{lines}\n[parameters]\nx = [0, 1]")
    study = StudyFile.read(path).open()
    study.add({"x": 0.5}, told)
    found = snapshot_of(Study.load(tmp_path / "s.db")).results.level
    assert found == (label, 0.9) and type(found.label) is type(label)


def test_a_level_may_change_at_any_time(tmp_path):
    def opened(**options):
        return Study(LINE, budget=9, threshold=0.5, storage=tmp_path / "s.db", **options)

    study, rng = opened(), np.random.default_rng(0)
    for x in np.linspace(0, 1, 150):
        study.add({"x": x}, x + rng.normal(0, 0.1))
    for chance, edge in ((0.9, 0.628), (0.1, 0.372)):  # 0.5 + 0.1 Phi^-1(chance)
        with pytest.warns(StudyWarning, match=f"level is now {{'above': {chance}}}"):
            study = opened(level={"above": chance})
        assert study.summary().shares["below"] == pytest.approx(edge, abs=0.04)


def test_an_audit_and_the_learning_curve_count_results_that_have_no_label():
    study = Study(LINE, budget=9, **TABLET)
    for i in range(12):
        study.add({"x": i / 11}, {"hardness": 45 + 10 * i, "wear": 1 if i % 3 else None})
    assert sum(trial.label is None for trial in study.trials) == 2
    assert study.plot_progress().axes[0].lines[0].get_xdata()[-1] == 12
    assert study.audit(n=2).results == 12


def test_a_result_without_an_optional_number_has_a_label_only_if_it_fails():
    study = Study(LINE, budget=9, **TABLET)
    answers = [{"wear": None}, {"wear": np.nan}, {}, {"wear": 1}, {"hardness": 70}]
    trials = [study.add({"x": i / 5}, {"hardness": 99} | x) for i, x in enumerate(answers)]
    assert [t.label for t in trials] == [None, None, None, "pass", "fail"]
    assert {(t.state, t.error) for t in trials} == {("done", None)}
    assert study.to_frame()["wear"].isna().tolist() == [True, True, True, False, True]
    now = snapshot_of(study)
    assert now.ids == [4, 5, 1, 2, 3] and len(now.results.partial[0]) == 3
    assert len(first_results(now.results, 1).measured) == 2
    assert study.add({"x": 1}, {"hardness": None, "wear": 1}).state == "error"
    with pytest.raises(ActiveLearnError, match="has 'Waer', but no 'wear'"):
        study.add({"x": 1}, {"hardness": 99, "Waer": 1})


def test_a_run_takes_results_without_a_label_as_answers():
    study = Study(LINE, budget=10, **TABLET)
    summary = study.run(lambda x: {"hardness": 90 + x, "wear": None}, batch_size=5, retries=1)
    assert (summary.done, summary.errors, summary.counts) == (10, 0, {})
    assert {trial.attempts for trial in study.trials} == {1}


def test_a_sheet_leaves_a_number_out_and_fills_it_in_later():
    study = Study(LINE, budget=9, **TABLET)
    study.ask(1)

    def tell(cells, **options):
        text = f"id,x,hardness,wear\n1,{study.trials[0].params['x']},{cells}\n"
        return sheets.tell(study, text.encode(), **options), study.trials[0].label

    assert tell("99,")[1] is None and study.trials[0].state == "done"
    assert sheets.tell(study, sheets.export(study).data).unchanged == [1]
    assert tell("99,2")[1] == "pass"
    receipt, label = tell("99,")
    assert (receipt.unchanged, label) == ([1], "pass")
    assert tell("98,")[1] == "pass" and study.trials[0].value == {"hardness": 98, "wear": 2}
    assert tell("98,", revert=True)[1] is None
    with pytest.raises(sheets.SheetError, match="empty"):
        tell(",2")
    assert "no column for wear" in str(sheets.tell(study, b"x,hardness\n0.1,60\n"))


def test_a_person_leaves_a_number_out(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("-\n99\n-\n"))
    study = Study(LINE, budget=1, **TABLET)
    study.run(Person())
    assert (study.trials[0].state, study.trials[0].value) == ("done", {"hardness": 99})


def test_a_program_leaves_a_number_out(tmp_path):
    (tmp_path / "m.py").write_text("""print('{"hardness": 99, "wear": null}')""")
    (path := tmp_path / "s.toml").write_text(
        f"budget = 1\nspecs = {TABLET['specs']}\noptional = ['wear']\n[parameters]\nx = [0, 1]\n"
        f"[oracle]\ncommand = ['{sys.executable}', 'm.py', '{{x}}']\nfiles = ['m.py']"
    )
    file = StudyFile.read(path)
    (study := file.open()).run(file.oracle())
    assert (study.trials[0].state, study.trials[0].value) == ("done", {"hardness": 99})


def test_a_new_optional_spec_keeps_the_old_numbers(tmp_path):
    old = Study(LINE, budget=9, specs=TABLET["specs"][:1], storage=tmp_path / "s.db")
    old.add({"x": 0.2}, {"hardness": 60})
    old.add({"x": 0.8}, {"hardness": 99})
    with pytest.warns(StudyWarning) as said:
        new = Study(LINE, budget=9, **TABLET, storage=tmp_path / "s.db")
    assert "still inform the map: trial 2" in str(said[-1].message)
    assert [(t.state, t.label) for t in new.trials] == [("done", "fail"), ("done", None)]


def test_a_level_for_a_label_that_never_comes_stops_the_run(quick, path):
    def oracle(x, y):
        return "pass" if x > 0.5 else "fail"

    study = quick(level={"pas": 0.9}, storage=path)
    for use in lambda: study.run(oracle), lambda: study.predict([[0, 0]]):
        with pytest.raises(
            ActiveLearnError, match="'pas', which no result has. Did you mean 'pass'"
        ):
            use()
    assert len(study.trials) == 2
    with pytest.warns(StudyWarning, match="The study now has outcomes"):
        study = quick(level={"pas": 0.9}, storage=path, outcomes=["pas", "pass", "fail"])
    assert study.run(oracle, calls=1).done == 3
