"""The window and the margins on the command line, in the report and on the page."""

import json
from pathlib import Path

import pytest

from activelearn import Study
from activelearn.cli import console
from activelearn.config import StudyFile

FILE = """
budget = 16
specs = ["gain > 3"]
[parameters]
volts = { low = 0, high = 10, unit = "V" }
"<b>" = { choices = ["p", "q"] }
"""


@pytest.fixture
def study(cli):
    Path("s.toml").write_text(FILE)
    study = StudyFile.read(Path("s.toml")).open()
    for trial in study.ask(16):
        study.tell(trial.id, {"gain": trial.params["volts"]})
    return study


def test_the_commands_answer_in_words_and_in_json(cli, study):
    assert " to 10 V" in cli("window s.toml").out
    found = json.loads(cli("window s.toml pass --at volts=4..5 --at <b>=p,q --json").out)
    assert found["window"]["ranges"] == {
        "volts": pytest.approx([3, 10], abs=0.1),
        "<b>": ["p", "q"],
    }
    found = json.loads(cli("window s.toml --at volts=1..5 --json").out)
    assert found["window"] is None and found["missing"].startswith("No window of pass")
    assert "no change as far as 10 V" in cli("margins s.toml --at volts=5 --at <b>=p").out
    down, up = json.loads(cli("margins s.toml --at volts=5 --at <b>=p --json").out)["margins"]
    assert down["low"] <= 3 <= down["high"] and down["outcome"] == "fail" and up["value"] is None
    assert "--at volts=VALUE" in cli("margins s.toml").err


def test_a_key_of_a_distribution_is_given_once(cli, study):
    assert "sd twice" in cli("probability s.toml --at volts=normal(mean=5,sd=1,sd=3)").err


def test_a_picture_outlines_the_window_of_what_is_held(cli, study, monkeypatch):
    drawn = []
    monkeypatch.setattr(console, "save_picture", lambda draw, _: drawn.append(draw.keywords))
    cli("plot s.toml -o m.png --window pass --at <b>=q --at volts=4..5")
    assert drawn[0]["window"] == study.window("pass", at={"<b>": "q", "volts": (4, 5)})


def test_an_audit_of_a_window_is_stored_and_resumed(cli, study):
    assert cli("audit s.toml -n 5 --window pass --at volts=4.25").status == 0
    again = Study.load("s.db")
    audit = again.audit(lambda **params: {"gain": params["volts"]})
    assert audit.ranges["volts"] == (4.25, 4.25) and audit.right == 5
    assert {again.trials[i - 1].params["volts"] for i in audit.ids} == {4.25}
    assert "that window" in str(audit)


def test_the_report_and_the_page_open_with_the_answers(cli, study):
    assert cli("report s.toml -o r.html --point volts=6 --point <b>=q").status == 0
    text = Path("r.html").read_text()
    assert text.index("everywhere in this window") < text.index("At volts 6 V") < text.index("<img")
    assert "<b>" not in text
    pytest.importorskip("flask")
    from activelearn.web.app import create_app
    from activelearn.web.guard import Guard

    client = create_app(study, "s", Guard()).test_client()
    assert "the outcome is pass everywhere" in client.get("/").text
    assert "the outcome is fail everywhere" in client.get('/?window="fail"').text
