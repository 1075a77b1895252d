"""Goals and tolerances without Python: the study file, commands, sheets, report and page."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from activelearn import Goal, Study
from activelearn.config import StudyFile
from activelearn.decisions.margins import Margin
from activelearn.report.decisions import margin_words
from activelearn.study import snapshot_of

BEAM = """
budget = 12
batch_size = 6
specs = ["spare > 0"]
level = { pass = 0.9 }
[parameters]
w = { low = 1, high = 9, step = 0.1, tolerance = { distribution = "normal", sd = 0.03 } }
load = { distribution = "normal", mean = 5, sd = 0.5 }
[oracle]
function = "beam.py:beam"
[goal]
find = "best"
label = "pass"
minimise = "cost"
"""
GEL = """
budget = 9
specs = ["set > 1"]
[parameters]
x = [0, 10]
[goal]
find = "best"
label = "pass"
maximise = "strength"
"""


@pytest.fixture
def beam(cli):
    Path("s.toml").write_text(BEAM)
    Path("beam.py").write_text("def beam(w, load): return {'spare': w - load, 'cost': 2 * w}")
    ran = cli("run s.toml")
    assert ran.out.startswith("The least cost") and "--best -n 29" in ran.err  # 0.9**29 < 0.05


def page(study):
    pytest.importorskip("flask")
    from activelearn.web.app import create_app
    from activelearn.web.guard import Guard

    guard = Guard()
    return create_app(study, "s", guard).test_client(), guard.form_token


def test_the_best_setting_is_found_shown_and_confirmed(cli, beam):
    least = stats.norm(5, np.hypot(0.5, 0.03)).ppf(0.9)
    best = json.loads(cli("best s.db --json").out)["best"]
    assert least <= best["params"]["w"] == 5.7 and best["value"] == pytest.approx(11.4, abs=0.05)
    assert json.loads(cli("best s.toml --maximise w --json").out)["best"]["params"] == {"w": 9}
    assert cli("margins s.toml").out.startswith("At w 5.7, the map says pass")

    study = StudyFile.read(Path("s.toml")).view()
    ax = study.plot().axes[0]
    (line,) = (each for each in ax.collections if getattr(each, "filled", True) is False)
    across = (line.get_transform() - ax.transData).transform(line.get_paths()[0].vertices)[:, 0]
    assert across == pytest.approx(least, abs=0.06) and ax.lines[-1].get_marker() == "*"
    text = page(study)[0].get("/").text
    assert text.index("The least cost") < text.index("Waiting for a result")

    ids = study.audit(n=200, within=study.best("pass", minimise="w")).ids
    made = study.to_frame().set_index("id").loc[list(ids)]
    assert stats.kstest(made["w"], stats.norm(5.7, 0.03).cdf).pvalue > 0.01
    assert stats.kstest(made["load"], stats.norm(5, 0.5).cdf).pvalue > 0.01
    assert "At the set point, 3 of 3" in cli("audit s.toml --best -n 3 --at w=8..9 --at load=2").out
    assert {trial.params["load"] for trial in Study.load("s.db").trials[-3:]} == {2}


def test_an_audit_with_no_goal_names_no_flag_that_it_lacks(cli):
    Path("s.toml").write_text(GEL.partition("[goal]")[0])
    cli("ask s.toml -n 1")
    assert cli("audit s.toml --best -n 3").err.strip().endswith('with find = "best".')
    assert "--minimise" in cli("best s.toml").err


def test_a_margin_is_not_sure_only_to_its_very_end():
    space = Study({"w": (2, 4)}, budget=1).space
    stuck = Margin("w", "down", np.nan, np.nan, 2, None, 2)
    assert margin_words(stuck, space) == "no change as far as 2"
    assert margin_words(stuck._replace(high=3), space).endswith("sure only to 3")


def test_a_run_stops_when_the_goal_has_little_room(cli, beam):
    Path("s.toml").write_text("target_room = 1" + BEAM.replace("budget = 12", "budget = 60"))
    assert cli("run s.toml").status == 0 and len(Study.load("s.db").trials) < 40


def test_a_window_of_settings_is_reported_and_audited(cli, beam):
    Path("s.toml").write_text(BEAM.replace('"best"', '"window"').replace('minimise = "cost"', ""))
    assert cli("report s.toml -o r.html").status == 0
    text = Path("r.html").read_text()
    assert text.count("everywhere in this window") == 1
    assert text.index("in this window") < text.index("<img") < text.index("Where the study stands")
    assert "In the window" in cli("audit s.toml --window pass -n 6").out
    again = Study.load("s.db")
    assert snapshot_of(again).results.goal == Goal("window", "pass")
    assert len({trial.params["load"] for trial in again.trials[-6:]}) == 6


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"best"', '"bets"', "no goal named 'bets'"),
        ('label = "pass"', "", 'label = "pass"'),
        ('label = "pass"', 'label = "past"', "'past'"),
        ('"cost"', '"load"', "cannot be set"),
        ("minimise", "minimize", "'minimise'"),
        ("[goal]", "", "Move it under [goal]"),
        ('{ distribution = "normal", sd = 0.03 }', "-1", "above 0"),
        ('distribution = "normal", sd', "sd", "parameters.w.tolerance"),
        ("sd = 0.5", "sd = 0.5, tolerance = 1", "cannot go with `tolerance`"),
        ('specs = ["spare > 0"]', "", "only under `specs`"),
        (
            'function = "beam.py:beam"',
            "command = ['x']\npattern.spare = '(.)'",
            "goal names 'cost'",
        ),
    ],
)
def test_a_mistake_is_named_before_any_call(cli, old, new, said):
    Path("s.toml").write_text(BEAM.replace(old, new))
    Path("beam.py").write_text("def beam(w, load): raise SystemExit")
    assert said in cli("run s.toml").err and not Path("s.db").exists()


def test_a_number_with_no_limit_comes_by_sheet_and_by_page(cli):
    Path("s.toml").write_text(GEL)
    assert cli("ask s.toml -n 2").out.startswith("id,x,strength,set,outcome")
    Path("a.csv").write_text("x;set;Strength (kPa);pH\n1,5;2;91,30;7,2\n8;0;NA;7\n")
    assert cli("tell s.toml a.csv").status == 0
    Path("b.csv").write_text("id,set,strength\n1,2,firm\n")
    assert "'firm' is not a number" in cli("tell s.toml b.csv").err
    client, token = page(study := Study.load("s.db"))
    assert 'name="1.number.strength"' in client.get("/").text
    press = {"csrf": token, "do": "tell:1:0", "1.number.set": "2", "1.number.strength": "40"}
    client.post("/", data=press)
    others = snapshot_of(study).results.others
    assert others["strength"][1].tolist() == [40, 91.3] and others["pH"][1].tolist() == [7.2, 7]


def test_a_number_of_an_answer_is_exported_and_corrected(cli):
    Path("s.toml").write_text(BEAM)
    study = StudyFile.read(Path("s.toml")).open()
    study.add({"w": 2, "load": 5}, {"spare": -3, "cost": 4.25})
    exported = cli("export s.toml").out
    assert next(csv.DictReader(exported.splitlines()))["cost"] == "4.25"
    Path("a.csv").write_text(exported.replace("4.25", "4.5"))
    assert cli("tell s.toml a.csv").status == 0
    assert snapshot_of(study).results.others["cost"][1].tolist() == [4.5]


def test_a_column_from_before_the_goal_comes_to_serve_it(cli):
    Path("s.toml").write_text(GEL.partition("[goal]")[0])
    Path("a.csv").write_text("x,set,Strength (kPa)\n1,2,91.30\n")
    cli("tell s.toml a.csv")
    Path("s.toml").write_text(GEL)
    for line in ("tell s.toml a.csv", "export s.toml -o b.csv", "tell s.toml b.csv"):
        assert cli(line).status == 0
    assert snapshot_of(Study.load("s.db")).results.others["strength"][1].tolist() == [91.3]


def test_beside_labels_the_terminal_takes_a_number(cli, monkeypatch):
    Path("s.toml").write_text(GEL.replace('specs = ["set > 1"]', 'outcomes = ["pass", "no"]'))
    Path("a.csv").write_text("x,outcome\n1,pass\n2,pass\n8,no\n9,no\n")
    cli("tell s.toml a.csv")
    assert "4 results" in cli("status s.toml").out
    monkeypatch.setattr("sys.stdin", io.StringIO("12.5\npass\nquit\n"))
    cli("run s.toml")
    assert snapshot_of(Study.load("s.db")).results.others["strength"][1].tolist() == [12.5]


def test_a_forecast_is_for_the_budget_that_is_left(cli):
    Path("s.toml").write_text("budget = 1\nthreshold = 3\n[parameters]\nx = [0, 10]")
    study = StudyFile.read(Path("s.toml")).open()
    for x in (0, 2, 5, 7, 10):
        study.add({"x": x}, x)
    assert json.loads(cli("forecast s.toml --json").out)["calls"] == 1
    assert "--minimise" in cli("best s.toml above").err
    assert "[goal]" in cli("run s.toml --target-room 1").err
