"""A study without `storage` gets a file once its answers have taken a minute."""

from types import SimpleNamespace

import pytest

from activelearn import Study, StudyWarning
from activelearn.log import keeping


@pytest.fixture
def state(tmp_path, monkeypatch):
    """A state folder, and a clock that moves only as the oracle works."""
    state = SimpleNamespace(now=0.0, files=lambda: list(tmp_path.glob("activelearn/*.db")))

    def oracle(x, y):
        state.now += 25
        return x > y

    state.oracle = oracle
    monkeypatch.setattr(keeping, "time", lambda: state.now)
    monkeypatch.setattr(keeping, "user_state_path", lambda name, appauthor: tmp_path / name)
    return state


def test_a_run_is_kept_from_its_first_minute_on(quick, state, capsys):
    seen = []

    def oracle(x, y):
        stored = [Study.load(file).summary() for file in state.files()]
        seen.append([(each.done, each.last_run.state) for each in stored])
        return state.oracle(x, y)

    study = quick(budget=5)
    study.run(oracle)
    assert seen == [[], [], [], [(3, "going")], [(4, "going")]]
    (file,) = state.files()
    (line,) = capsys.readouterr().err.splitlines()
    assert str(file) in line and list(file.parent.iterdir()) == [file]
    resumed = quick(budget=6, storage=file)
    assert resumed.trials == study.trials and resumed.run(state.oracle).done == 6


def test_answers_that_are_told_or_added_count_too(quick, state):
    told, added = quick(), quick()
    for trial in told.ask(3):
        assert not state.files()
        told.tell(trial.id, state.oracle(**trial.params))
    added.add({"x": 0, "y": 1}, False)
    assert sorted(len(Study.load(file).trials) for file in state.files()) == [1, 3]


def test_a_batch_waits_only_once_and_thinking_is_no_answer(quick, state):
    study = quick()
    state.now += 1000
    trials = study.ask(10)
    state.now += 30
    for trial in trials:
        study.tell(trial.id, True)
    assert not state.files()


def test_false_keeps_it_in_memory(quick, state):
    assert quick(budget=5, storage=False).run(state.oracle).done == 5
    assert not state.files()


def test_a_folder_that_cannot_be_made_costs_no_result(quick, state, tmp_path):
    (tmp_path / "activelearn").touch()
    with pytest.warns(StudyWarning, match="in memory only"):
        assert quick(budget=5).run(state.oracle).done == 5


def test_a_guess_that_was_kept_is_the_same_guess(quick, state, path):
    for _ in range(2):  # as when a script is run again, which must report no change
        (rough := quick(budget=6)).run(state.oracle)
        quick(storage=path, guess=rough)
    assert len(state.files()) == 2
