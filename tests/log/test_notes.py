"""Notes that come without an answer."""

from activelearn import Study, sheets
from activelearn.log import Mark, telling
from activelearn.study import log_of


def test_a_note_alone_is_stored_whatever_the_state(tmp_path):
    study = Study({"x": (0, 1)}, budget=5, design="sobol", storage=tmp_path / "s.db")
    study.ask(4)
    log = log_of(study)
    telling.annotate(log, 1, "in the oven")
    telling.cancel(log, 2, note="no salt left")
    telling.tell(log, 3, "gel", note="firm")
    telling.tell(log, 4, Mark.SPOILED)
    for trial_id in (3, 4):
        telling.annotate(log, trial_id, "cloudy")
    assert [(t.state, t.note) for t in Study.load(tmp_path / "s.db").trials] == [
        ("pending", "in the oven"),
        ("cancelled", "no salt left"),
        ("done", "cloudy"),
        ("error", "cloudy"),
    ]
    assert log.find(4).spoiled and study.trials[0].history == ()

    export = sheets.export(study).data
    assert b"no salt left" in export and not sheets.tell(study, export).corrected
    assert study.tell(1, "gel").note == "in the oven"
    for trial_id in (2, 3):
        telling.undo(log, trial_id)
    assert [(t.state, t.note) for t in study.trials[1:3]] == [
        ("pending", "no salt left"),
        ("done", "firm"),
    ]
